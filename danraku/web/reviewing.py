"""The review page, and the one address to which every page sends its corrections.

A correction is a form with the `id` of a message or an entry, and a `change` written KIND:TARGET:VALUE. An empty value
gives the decision back to the model.

    break:LINE:yes|no     best_answer::ANSWER_ID|none     duplicate:OTHER_ID:yes|no     zone::ZONE, for each `line`
"""

import re
from typing import Annotated, Any, cast
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from fastapi.responses import RedirectResponse
from starlette.concurrency import run_in_threadpool

from danraku.errors import UsageError
from danraku.filters.record import Zone
from danraku.knowledge import outline, reads, review
from danraku.knowledge.reads import StoredMessage
from danraku.mail.limits import Limit
from danraku.web.comparison import LINES_PER_PAGE, blocks, page_of
from danraku.web.reasons import reasons_for
from danraku.web.rendering import language_of, render
from danraku.web.site import Here, Site, required
from danraku.web.uploads import limited
from danraku.web.wording import Language

_FORM_SIZE = Limit("form size", 64_000, "64 kB")
_MOST_SKIPPED = 10_000
_LINES_AROUND, _BLOCKS_AROUND = 6, 2
_LINE_NUMBER = re.compile("[0-9]{1,9}")
_OWN_ADDRESS = re.compile(r"/(?![/\\])[!-\"$-~]*")
_VERDICTS = {"yes": True, "no": False, "": None}


async def _may_correct(site: Here) -> None:
    if site.read_only:
        raise HTTPException(403, "this server runs with --read-only")


router = APIRouter(dependencies=[Depends(_may_correct)])


@router.get("/review")
def next_doubt(
    request: Request,
    site: Here,
    kind: review.Kind | None = None,
    skip: Annotated[int, Query(ge=0, le=_MOST_SKIPPED)] = 0,
) -> Response:
    doubt = next(iter(review.doubts(site.store, kind, offset=skip, limit=1)), None)
    shown: dict[str, Any] = {}
    if doubt and doubt.line:
        record = required(reads.message(site.store, doubt.id), "message", doubt.id)
        shown = _break_in_context(site, record, doubt.line, language_of(request))
    elif doubt:
        ids = [id for id in (doubt.earlier, doubt.id) if id]
        found = outline.drafts(site.store, ids)
        shown = {"drafts": [required(found.get(id), "entry", id) for id in ids]}
    return render(request, "review", kind=kind, skip=skip, doubt=doubt, **shown)


def _break_in_context(site: Site, record: StoredMessage, line: int, language: Language) -> dict[str, Any]:
    decided = review.decisions(site.store, record["id"]).lines
    last_above = "\n".join(record["body"].split("\n", line)[: line - 1]).rstrip().count("\n") + 1
    return {
        "record": record,
        "judged": next(each for each in record["breaks"] if each["line"] == line),
        "above": blocks(record, decided, max(last_above - _LINES_AROUND + 1, 1), last_above)[-_BLOCKS_AROUND:],
        "below": blocks(record, decided, line, line + _LINES_AROUND - 1)[:_BLOCKS_AROUND],
        "page": page_of(line),
        "reasons": reasons_for(site.normalizer, record, decided, line, language),
    }


@router.post("/correct")
async def correct(request: Request, site: Here) -> Response:
    async with limited(request, _FORM_SIZE).form(max_files=0, max_fields=LINES_PER_PAGE + 10) as form:
        id, change, back = (str(form.get(name, "")) for name in ("id", "change", "back"))
        lines = [_line_number(str(line)) for line in form.getlist("line")]
    if not _OWN_ADDRESS.fullmatch(back := back or "/review"):
        raise UsageError("back must be a path on this server")
    if change.count(":") != 2:
        raise UsageError("change must be written KIND:TARGET:VALUE")
    kind, target, value = change.split(":")
    await run_in_threadpool(_apply, site, id, kind, target, value, lines)
    if back.startswith("/message/"):
        back += f"#line-{min(lines) if kind == 'zone' else target}"
    elif value:
        back += ("&" if "?" in back else "?") + urlencode({"undo": f"{kind}:{target}:", "undo_id": id})
    return RedirectResponse(back, 303)


def _apply(site: Site, id: str, kind: str, target: str, value: str, lines: list[int]) -> None:
    match kind:
        case "break" if value in _VERDICTS:
            review.correct_message(site.store, site.normalizer, id, joined={_line_number(target): _VERDICTS[value]})
        case "zone" if lines:
            zones = dict.fromkeys(lines, cast(Zone, value) if value else None)
            review.correct_message(site.store, site.normalizer, id, zones=zones)
        case "zone":
            raise UsageError("no line is selected")
        case "best_answer" if value:
            review.choose_best_answer(site.store, id, None if value == "none" else value)
        case "best_answer":
            review.reset_best_answer(site.store, id)
        case "duplicate" if value in _VERDICTS:
            review.judge_duplicate(site.store, id, target, _VERDICTS[value])
        case _:
            raise UsageError(f"unknown change {kind}:{target}:{value}")


def _line_number(text: str) -> int:
    if not _LINE_NUMBER.fullmatch(text):
        raise UsageError(f"{text!r} is no line number")
    return int(text)
