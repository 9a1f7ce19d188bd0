"""The JSON API. It only reads, and its rows are those that the commands print."""

from collections.abc import Iterator
from datetime import date, datetime, time
from itertools import islice
from typing import Annotated, Any, Literal, TypedDict

import orjson
from fastapi import APIRouter, Query, Request, Response

from danraku.errors import UsageError
from danraku.filters.formats import as_jsonl
from danraku.filters.record import Record
from danraku.knowledge import changes, reads
from danraku.knowledge.changes import ChangedChunk, ChangedEntry, Deletion
from danraku.knowledge.chunks import DEFAULT_MAX_CHARS, LEAST_MAX_CHARS
from danraku.knowledge.dialogue import Status
from danraku.knowledge.entries import Entry
from danraku.knowledge.reads import StoredMessage
from danraku.knowledge.search.searcher import Hit
from danraku.mail import limits
from danraku.web.schemas import described
from danraku.web.site import LAST_OFFSET, Here, required
from danraku.web.uploads import limited

_JSON = "application/json"
_MAIL_BODY = {"required": True, "content": {"message/rfc822": {"schema": {"type": "string", "format": "binary"}}}}

Statuses = Annotated[tuple[Status, ...], Query(alias="status", max_length=3, description="Only these. Repeatable.")]
Lists = Annotated[tuple[str, ...], Query(alias="list", max_length=100, description="Only these lists. Repeatable.")]
Day = Annotated[date | None, Query(ge=date(1900, 1, 1), le=date(9000, 1, 1), description="Its start, in local time.")]
PageSize = Annotated[int, Query(ge=1, le=1000)]


class Answer(TypedDict):
    query: str
    hits: list[Hit]


class Thread(TypedDict):
    thread_id: str
    messages: list[StoredMessage]
    more: bool


class Changes(TypedDict):
    changes: list[StoredMessage | ChangedEntry | ChangedChunk | Deletion]
    cursor: int
    more: bool


class Failure(TypedDict):
    detail: str


router = APIRouter(
    prefix="/api",
    generate_unique_id_function=lambda route: route.name,
    responses={"4XX": {"model": described(Failure), "description": "The request's fault, with its cause."}},
)


def _json(value: object) -> Response:
    return Response(orjson.dumps(value), media_type=_JSON)


@router.post("/normalize", response_model=described(Record), openapi_extra={"requestBody": _MAIL_BODY})
async def normalize(request: Request, site: Here) -> Response:
    """The record of the one mail, or the plain text, that is the request's body. Nothing is stored."""
    with site.pasting.place():
        data = await limited(request, limits.MESSAGE_SIZE).body()
        return Response(await site.pasting.analyse(data, as_jsonl), media_type=_JSON)


@router.get("/ask", response_model=described(Answer))
def ask(
    site: Here,
    q: Annotated[str, Query(description="A question in plain words, keywords or an error message.")],
    limit: PageSize = 10,
    statuses: Statuses = (),
    lists: Lists = (),
    after: Day = None,
    before: Day = None,
) -> Response:
    """The entries that best fit a question, as `danraku ask --format jsonl` gives them."""
    start, end = (datetime.combine(day, time()).astimezone() if day else None for day in (after, before))
    hits = site.searcher.search(q, reads.Filter(statuses, lists, start, end), limit=limit)
    return _json(Answer(query=q, hits=hits))


@router.get("/entry/{id}", response_model=described(Entry))
def entry(site: Here, id: str) -> Response:
    """One Q&A entry, masked."""
    return _json(required(reads.entry(site.store, id), "entry", id))


@router.get("/thread/{id:path}", response_model=described(Thread))
def thread(
    site: Here, id: str, offset: Annotated[int, Query(ge=0, le=LAST_OFFSET)] = 0, limit: PageSize = 100
) -> Response:
    """The whole records of a thread, oldest first, by the id or Message-ID of any of its messages."""
    thread_id = required(reads.find_messages(site.store, id), "message", id)[0]["thread_id"]
    found = reads.thread(site.store, thread_id, offset=offset, limit=limit + 1)
    return _json(Thread(thread_id=thread_id, messages=found[:limit], more=len(found) > limit))


@router.get("/changes", response_model=described(Changes))
def changes_since(
    site: Here,
    kind: Literal["messages", "qa", "chunks"] = "qa",
    since: Annotated[int | None, Query(ge=0, description="The `cursor` of the last answer.")] = None,
    statuses: Statuses = (),
    lists: Lists = (),
    max_chars: Annotated[int, Query(ge=LEAST_MAX_CHARS, description="The longest chunk.")] = DEFAULT_MAX_CHARS,
    limit: PageSize = 100,
) -> Response:
    """The rows of `danraku export`, a page at a time: what has changed or gone since a cursor."""
    rows: Iterator[Any]
    if kind == "qa":
        rows = changes.entries(site.store, since, statuses=statuses, lists=lists)
    elif kind == "chunks":
        rows = changes.chunks(site.store, since, statuses=statuses, lists=lists, max_chars=max_chars)
    elif statuses:
        raise UsageError("status selects qa or chunks; a message has none")
    else:
        rows = changes.messages(site.store, since, lists=lists)
    found = list(islice(rows, limit + 1))
    page = found[:limit]
    return _json(Changes(changes=page, cursor=page[-1]["cursor"] if page else since or 0, more=len(found) > limit))
