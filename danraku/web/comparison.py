"""A record laid out for the before-and-after view, a page of lines at a time. Pure."""

from dataclasses import dataclass, field

from danraku.filters.record import Break, Correction, Record, Zone, zones_by_line
from danraku.knowledge.entries import Runs, runs_of

LINES_PER_PAGE = 400
_LONGEST_LINE = 5_000
_LONGEST_PARAGRAPH = 50_000


@dataclass(slots=True)
class Block:
    """Lines of one zone with no blank line between them."""

    zone: Zone
    corrected: bool
    after_blank: bool
    break_above: Break | None
    break_corrected: bool
    lines: list[tuple[int, str]] = field(default_factory=list)


@dataclass(slots=True)
class Comparison:
    blocks: list[Block]
    paragraphs: list[tuple[str | None, Runs]]
    """The quote that each answers, and its runs of prose and code."""
    has_more: bool


def page_of(line: int) -> int:
    return (line - 1) // LINES_PER_PAGE + 1


def compare(record: Record, correction: Correction, page: int = 1) -> Comparison:
    first, last = (page - 1) * LINES_PER_PAGE + 1, page * LINES_PER_PAGE
    quotes = {segment["lines"][0]: segment["quote"] for segment in record["segments"]}
    paragraphs = [
        (quote and _cut(quote, _LONGEST_LINE), _cut_runs(runs_of(each)))
        for each in record["paragraphs"]
        if each["lines"][0] <= last and each["lines"][1] >= first
        for quote in [quotes.get(each["lines"][0])]
    ]
    has_more = bool(record["zones"]) and record["zones"][-1][1] > last
    return Comparison(blocks(record, correction, first, last), paragraphs, has_more)


def first_page(record: Record) -> tuple[Record, Comparison]:
    """Small enough to send between processes: the record comes without its text."""
    head: Record = {**record, "body": "", "text": "", "zones": [], "breaks": [], "paragraphs": [], "segments": []}
    return head, compare(record, Correction())


def blocks(record: Record, correction: Correction, first: int, last: int) -> list[Block]:
    """Of the lines from `first` to `last`."""
    zones = zones_by_line([(max(start, first), min(end, last), zone) for start, end, zone in record["zones"]])
    breaks = {each["line"]: each for each in record["breaks"]}
    found: list[Block] = []
    after_blank = False
    for number, line in enumerate(record["body"].split("\n", last)[first - 1 : last], first):
        if not line.strip():
            after_blank = bool(found)
            continue
        kind = (zones[number], number in correction.zones)
        if after_blank or not found or (found[-1].zone, found[-1].corrected) != kind:
            found.append(Block(*kind, after_blank, breaks.get(number), number in correction.joined))
        found[-1].lines.append((number, _cut(line, _LONGEST_LINE)))
        after_blank = False
    return found


def _cut_runs(runs: Runs) -> Runs:
    kept, room = [], _LONGEST_PARAGRAPH
    for run in runs:
        kept.append(_cut(run, room))
        if (room := room - len(run)) < 0:
            break
    return kept


def _cut(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most] + " […]"
