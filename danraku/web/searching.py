"""The pages that find and list entries."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response

from danraku.knowledge import outline, reads
from danraku.knowledge.dialogue import Status
from danraku.knowledge.entries import Entry
from danraku.knowledge.reads import Filter
from danraku.knowledge.search import query
from danraku.knowledge.search.searcher import Hit
from danraku.web.excerpts import marked
from danraku.web.rendering import render
from danraku.web.site import Here, PageNumber, Site

_PER_PAGE = 30
_HITS_PER_PAGE = 10
_LAST_PAGE_OF_HITS = 15
_ON_A_SHELF = 5

ListId = Annotated[str, Query(alias="list")]
AnyStatus = Status | Literal[""]

router = APIRouter()


def _filter(status: AnyStatus, list_id: str) -> Filter:
    return Filter([status] if status else (), [list_id] if list_id else ())


@router.get("/")
def search(
    request: Request,
    site: Here,
    q: str = "",
    status: AnyStatus = "",
    list_id: ListId = "",
    page: Annotated[int, Query(ge=1, le=_LAST_PAGE_OF_HITS)] = 1,
) -> Response:
    if not q.strip():
        return questions(request, site, status, list_id, page) if status or list_id else _home(request, site)
    asked, offset = query.Query(q), (page - 1) * _HITS_PER_PAGE
    hits = site.searcher.search(asked, _filter(status, list_id), offset=offset, limit=_HITS_PER_PAGE + 1)
    return render(
        request,
        "results",
        q=q,
        lists=outline.list_ids(site.store),
        results=[_result(asked, hit) for hit in hits[:_HITS_PER_PAGE]],
        page=page,
        has_more=len(hits) > _HITS_PER_PAGE and page < _LAST_PAGE_OF_HITS,
    )


def _result(asked: query.Query, hit: Hit) -> dict[str, object]:
    # An answer that was corrected must not be shown without its correction.
    answer = hit["answers"][0] if hit["best_answer"] and not hit["answers"][0]["superseded_by"] else None
    return {
        "entry": hit,
        "topic": marked(asked, hit["topic"]),
        "question": marked(asked, hit["question"]),
        "answer": answer and marked(asked, answer["text"]),
    }


def _home(request: Request, site: Site) -> Response:
    return render(
        request,
        "home",
        q="",
        lists=outline.list_ids(site.store),
        most_asked=_most_asked(site, "", 0, _ON_A_SHELF),
        answered=reads.entries(site.store, Filter(["solved", "answered"]), limit=_ON_A_SHELF),
        unanswered=reads.entries(site.store, Filter(["open"]), limit=_ON_A_SHELF),
    )


@router.get("/questions")
def questions(
    request: Request, site: Here, status: AnyStatus = "", list_id: ListId = "", page: PageNumber = 1
) -> Response:
    found = reads.entries(site.store, _filter(status, list_id), offset=(page - 1) * _PER_PAGE, limit=_PER_PAGE + 1)
    return _listing(request, status, list_id, page, [(entry, 0) for entry in found])


@router.get("/faq")
def faq(request: Request, site: Here, list_id: ListId = "", page: PageNumber = 1) -> Response:
    return _listing(request, "faq", list_id, page, _most_asked(site, list_id, (page - 1) * _PER_PAGE, _PER_PAGE + 1))


def _most_asked(site: Site, list_id: str, offset: int, limit: int) -> list[tuple[Entry, int]]:
    if list_id and list_id not in outline.list_ids(site.store):
        return []
    times = site.summaries.most_asked(list_id)
    with site.store.reading() as connection:
        return [(entry, times[entry["id"]]) for entry in reads.entries_in(connection, list(times)[offset:][:limit])]


def _listing(request: Request, shown: str, list_id: str, page: int, rows: list[tuple[Entry, int]]) -> Response:
    more = len(rows) > _PER_PAGE
    return render(request, "questions", shown=shown, list=list_id, page=page, rows=rows[:_PER_PAGE], has_more=more)
