"""The pages that only read: an entry, a thread and the overview."""

from datetime import date
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from danraku.errors import MissingInputError
from danraku.knowledge import backlog, outline, overview, reads, review
from danraku.knowledge.outline import ThreadPost
from danraku.web import chart
from danraku.web.excerpts import repeats_by_answer
from danraku.web.qa_page import qa_page
from danraku.web.rendering import render
from danraku.web.site import LAST_OFFSET, Here, PageNumber, required

_PER_PAGE = 30
_DUPLICATES_SHOWN = 10

router = APIRouter()


@router.get("/entry/{id}")
def entry(request: Request, site: Here, id: str, page: PageNumber = 1) -> Response:
    store = site.store
    draft = required(outline.drafts(store, [id]).get(id), "entry", id)
    earlier = outline.repeated(store, id, _DUPLICATES_SHOWN)
    later = reads.repeats(store, id, limit=_DUPLICATES_SHOWN)
    decided = review.decisions(store, id)
    duplicates = [(each, decided.duplicates.get(each["id"])) for each in earlier]
    duplicates += [(each, review.decisions(store, each["id"]).duplicates.get(id)) for each in later]
    first = (page - 1) * _PER_PAGE
    answers = draft["answers"][first : first + _PER_PAGE]
    return render(
        request,
        "entry",
        id=id,
        draft=draft,
        answers=answers,
        numbers={each["origin"]["id"]: number for number, each in enumerate(draft["answers"], 1)},
        page=page,
        per_page=_PER_PAGE,
        repeats=repeats_by_answer(draft),
        duplicates=duplicates,
        chosen=decided.best_answer,
        qa_page=qa_page(draft, answers, request.url.path),
    )


@router.get("/thread/{id}")
def thread(
    request: Request, site: Here, id: str, page: Annotated[int | None, Query(ge=1, le=LAST_OFFSET)] = None
) -> Response:
    """Without `page`, the one that holds the message `id`."""
    if page is None:
        page = (outline.position_in_thread(site.store, id) or 0) // _PER_PAGE + 1
    messages = reads.thread(site.store, id, offset=(page - 1) * _PER_PAGE, limit=_PER_PAGE + 1)
    if not messages:
        raise MissingInputError(f"no thread has the id {id[:100]}" + (f" and a page {page}" if page > 1 else ""))
    posts = outline.thread_posts(messages[:_PER_PAGE])
    entry_ids = outline.entry_ids(site.store, messages[0]["thread_id"])
    return render(
        request,
        "thread",
        posts={post["id"]: post for post in posts},
        asked=_nearest_questions(posts, entry_ids),
        page=page,
        has_more=len(messages) > _PER_PAGE,
    )


def _nearest_questions(posts: list[ThreadPost], entry_ids: list[str]) -> dict[str | None, str | None]:
    """For each post, the entry that it is or belongs to, where this page can tell."""
    nearest: dict[str | None, str | None] = {id: id for id in entry_ids}
    only = entry_ids[0] if len(entry_ids) == 1 else None
    for post in posts:
        nearest.setdefault(post["id"], nearest.get(post["parent"], only) if post["parent"] else None)
    return nearest


@router.get("/overview")
def figures(request: Request, site: Here, until: date | None = None) -> Response:
    by_day, by_list = site.summaries.mail_by_day_and_list()
    days = chart.plausible(by_day)
    return render(
        request,
        "overview",
        counts=overview.counts(site.store),
        days=chart.by_day(days, until),
        months=chart.by_month(days),
        lists=by_list,
        set_aside=backlog.set_aside(site.store),
    )
