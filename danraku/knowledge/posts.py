"""A thread as the dialogue reader sees it: records in order, each with its parent and its quotes' sources. Pure."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import groupby

from danraku.filters.layout import lay_out
from danraku.filters.record import Paragraph, Record, Segment, ZoneRun, zones_by_line
from danraku.knowledge.quotes import Source, Trace, Tracer, Wording
from danraku.knowledge.threads import Node, author_of, place_records, reading_order

_ANCESTORS_SEARCHED = 60
_OTHERS_SEARCHED = 30


class TracedSegment(Segment):
    source: Source | None
    """The message and lines that the quote came from. It is always an earlier post of the same thread."""


@dataclass(slots=True)
class Post:
    record: Record
    parent: int | None
    """The position in the thread of the post that this one replies to. It is always lower than this one's."""
    segments: list[TracedSegment]
    """The record's segments with their sources, split further where the author copied text without marking it."""
    paragraphs: list[Paragraph]
    """The record's paragraphs, less such copied text."""
    excerpts: list[str | None]
    """For each segment, its quote without greetings, signatures and older quotes."""

    @property
    def author(self) -> str:
        return author_of(self.record)


def build_threads(records: Iterable[Record]) -> list[list[Post]]:
    """Every thread of the records, oldest first, as a store would read them. Records with one id count once."""
    by_id = {record["id"]: record for record in records}
    threads: dict[str, dict[str, str | None]] = defaultdict(dict)
    for id, place in place_records(by_id.values()).items():
        threads[place.thread_id][id] = place.parent
    return [
        build_posts([by_id[id] for id in reading_order((Node.of(by_id[id]).order for id in parents), parents)], parents)
        for parents in threads.values()
    ]


def build_posts(
    records: Sequence[Record],
    parents: Mapping[str, str | None],
    corrected_lines: Mapping[str, Collection[int]] | None = None,
) -> list[Post]:
    """`records` are one thread in reading order. Lines whose zone a person has set are never taken for quotes."""
    positions: dict[str | None, int] = {record["id"]: position for position, record in enumerate(records)}
    wording: Callable[[int], Wording] = cache(lambda position: Wording(records[position]))
    posts: list[Post] = []
    for record in records:
        parent = positions.get(parents[record["id"]])
        tracer = Tracer(record)
        segments, paragraphs = record["segments"], record["paragraphs"]
        if parent is not None:
            author = author_of(record)
            copied = tracer.unmarked([wording(each) for each in sorted({0, parent}) if posts[each].author != author])
            if copied := copied.difference((corrected_lines or {}).get(record["id"], ())):
                segments, paragraphs = _with_quotes(record, copied)
        candidates = partial(_likely_sources, posts, parent, wording)
        traces = [
            tracer.trace(span, candidates) if span else Trace(None, None)
            for span in (segment["quote_lines"] for segment in segments)
        ]
        traced: list[TracedSegment] = [
            {**segment, "source": trace.source} for segment, trace in zip(segments, traces, strict=True)
        ]
        posts.append(Post(record, parent, traced, paragraphs, [trace.excerpt for trace in traces]))
    return posts


def _likely_sources(
    earlier: Sequence[Post], parent: int | None, wording: Callable[[int], Wording]
) -> Iterator[Wording]:
    seen: set[int] = set()
    while parent is not None and len(seen) < _ANCESTORS_SEARCHED:
        seen.add(parent)
        yield wording(parent)
        parent = earlier[parent].parent
    if earlier:
        others = [*range(len(earlier) - 1, max(len(earlier) - 1 - _OTHERS_SEARCHED, 0), -1), 0]
        yield from (wording(position) for position in others if position not in seen)


def _with_quotes(record: Record, quoted: set[int]) -> tuple[list[Segment], list[Paragraph]]:
    lines = record["body"].split("\n")
    zones = {line: "quote" if line in quoted else zone for line, zone in zones_by_line(record["zones"]).items()}
    blocks: list[ZoneRun] = []
    for zone, run in groupby(
        range(1, len(lines) + 1), lambda line: zones.get(line) if lines[line - 1].strip() else None
    ):
        if zone:
            numbers = list(run)
            blocks.append((numbers[0], numbers[-1], zone))
    layout = lay_out(lines, blocks, {each["line"] for each in record["breaks"] if each["joined"]})
    return layout.segments, layout.paragraphs
