"""Traces a quote to the message and lines that it came from. Pure.

Text is compared without white space, quote marks and differences of width, so a quote may be wrapped anew, indented
or cut short. Each message has a search budget in proportion to its size; past it, only whole lines are matched.
"""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import TypedDict

from danraku.filters.record import CONTENT, OWN_TEXT, Record, Span, Zone

_MARKS = re.compile(r"(?:[ \t\u3000]*+(?:[>＞|｜]|^[\w.-]{1,20}>(?= |$)))*+")
# Where an unmarked history goes on to a still older message.
_OLDER_HISTORY = re.compile(r"\s*(?:\*?(?:From|Von|De|差出人|送信者)\s?[:：]|-{2,}\s?(?:Original|元のメ|Forwarded))")
_RULE = re.compile(r"--\s*$|\s*[-=_*~+#/━─＝＊―☆★■□◆◇]{4}")
# Archives put `?` for what they cannot encode, and HTML mail comes back with `*` around bold text.
_IGNORED = " \t>|?*"
_WRITTEN = OWN_TEXT | {"signature"}

# Lengths are UTF-8 bytes, which weigh a Japanese character as three letters.
_TELLING_LINE = 9
_TELLING_QUOTE = 60
_UNMARKED_LINE = 24
_UNMARKED_QUOTE = 45
_SHORTEST_HALF = 8
_LINES_COMPARED = 24
_LEVELS_COMPARED = 3
_HEADER_LINES = 2
_UNTRACED_LINES = 3


class Source(TypedDict):
    id: str
    message_id: str | None
    lines: Span


def fold(text: str) -> str:
    text = unicodedata.normalize("NFKC", text)
    for ignored in _IGNORED:
        text = text.replace(ignored, "")
    return text


class Wording:
    """What a message's author wrote, folded into one string for searching."""

    def __init__(self, record: Record) -> None:
        self.record = record
        lines = record["body"].split("\n")
        self._numbers: list[int] = []
        self._zones: list[Zone] = []
        written: list[str] = []
        for first, last, zone in record["zones"]:
            if zone in _WRITTEN:
                written += lines[first - 1 : last]
                self._numbers += range(first, last + 1)
                self._zones += [zone] * (last - first + 1)
        self._lines = fold("\n".join(written)).split("\n")
        self._starts = [0, *accumulate(map(len, self._lines))]
        self.text = "".join(self._lines)

    @cached_property
    def whole_lines(self) -> dict[str, int]:
        return dict(zip(reversed(self._lines), reversed(self._starts[:-1]), strict=True))

    def line_at(self, offset: int) -> int:
        return self._numbers[bisect_right(self._starts, offset) - 1]

    def zone_at(self, offset: int) -> Zone:
        return self._zones[bisect_right(self._starts, offset) - 1]


@dataclass(slots=True)
class Trace:
    source: Source | None
    excerpt: str | None
    """The quote without the greetings, signatures and older quotes that it took along."""


class Tracer:
    """Looks for the quotes of one message in other messages."""

    def __init__(self, record: Record) -> None:
        self._record = record
        self._lines = record["body"].split("\n")
        self._budget = 3_000_000 + 300 * len(record["body"])

    def trace(self, span: Span, candidates: Callable[[], Iterable[Wording]]) -> Trace:
        """The source of the quote on lines `span`: the first candidate to hold most of it, else the closest."""
        quoted = self._quoted([span])
        for needles in map(_needles, _levels(quoted)):
            total = _size(needles)
            best, most = None, 0
            for candidate in candidates():
                found = sum(self._shared(needles, candidate, _WRITTEN))
                if found > most:
                    best, most = candidate, found
                if 4 * found >= 3 * total:
                    break
            if best and most >= min(total / 4, _TELLING_QUOTE):
                return self._locate([text for _, text in quoted], best)
        return Trace(None, _opening(next(_levels(quoted), [])))

    def replied_to(self, candidates: Sequence[Wording], *, same_subject: bool) -> Wording | None:
        """The candidate that this message quotes as its parent. They are given latest first."""
        spans = [(first, last) for first, last, zone in self._record["zones"] if zone == "quote"]
        for needles in map(_needles, _levels(self._quoted(spans)) if candidates else ()):
            shares = [self._shared(needles, each, OWN_TEXT if same_subject else CONTENT) for each in candidates]
            best = max(range(len(shares)), key=lambda index: sum(shares[index]))
            if sum(shares[best]) < (_TELLING_LINE if same_subject else max(_UNMARKED_QUOTE, _size(needles) / 2)):
                continue
            # A short reply that is quoted along with the long message above it is the nearer of the two.
            for later, its_shares in zip(candidates[:best], shares, strict=False):
                if sum(own for own, old in zip(its_shares, shares[best], strict=True) if not old) >= _UNMARKED_LINE:
                    return later
            return candidates[best]
        return None

    def _shared(self, needles: Sequence[str], wording: Wording, zones: Container[str]) -> list[int]:
        """How many bytes of each needle stand in the given zones of `wording`."""
        shares = []
        position = 0
        for needle in needles:
            start, end = self._match(needle, wording, position)
            shares.append(len(wording.text[start:end].encode()) if end > 0 and wording.zone_at(start) in zones else 0)
            position = end if end > 0 else position
        return shares

    def unmarked(self, originals: Sequence[Wording]) -> set[int]:
        """The lines that pass for the author's prose, but repeat the prose of an original and are then replied to."""
        copied: set[int] = set()
        paragraphs = self._record["paragraphs"]
        for first, last, zone in self._record["zones"]:
            if zone == "prose":
                folded = fold("\n".join(self._lines[first - 1 : last])).split("\n")
                for original in originals:
                    copied.update(self._copied(folded, first, original))
        if copied:
            end = max(
                (
                    number
                    for paragraph in paragraphs
                    for number in range(paragraph["lines"][0], paragraph["lines"][1] + 1)
                    if number not in copied and self._lines[number - 1].strip()
                ),
                default=0,
            )
            copied = {number for number in copied if number < end}
        return copied

    def _copied(self, folded: list[str], first: int, original: Wording) -> Iterable[int]:
        index = 0
        while index < len(folded):
            line, begin = folded[index], index
            index += 1
            if len(line.encode()) < _UNMARKED_LINE or "://" in line or (start := self._find(line, original, 0)) < 0:
                continue
            end = start + len(line)
            while index < len(folded) and original.text.startswith(folded[index], end):
                end += len(folded[index])
                index += 1
            if original.zone_at(start) == "prose" and _size(folded[begin:index]) >= _UNMARKED_QUOTE:
                yield from range(first + begin, first + index)

    def _quoted(self, spans: Iterable[Span]) -> list[tuple[int, str]]:
        """Each line's depth, and its text without marks."""
        quoted = []
        for first, last in spans:
            for line in self._lines[first - 1 : last]:
                marks = match[0] if (match := _MARKS.match(line)) else ""
                if text := line[len(marks) :].removeprefix(" ").rstrip():
                    quoted.append((sum(map(marks.count, ">＞|｜")), text))
        return quoted

    def _locate(self, texts: list[str], wording: Wording) -> Trace:
        needles = fold("\n".join(texts)).split("\n")
        shortest = min(_TELLING_LINE, max(len(needle.encode()) for needle in needles))
        excerpt: list[str] = []
        low, high, position = len(wording.text), 0, 0
        for text, needle in zip(texts, needles, strict=True):
            if needle and wording.text.startswith(needle, position):
                start, end = position, position + len(needle)
            elif needle and len(needle.encode()) >= shortest:
                start, end = self._match(needle, wording, position)
            else:
                continue
            if start >= 0:
                low, high, position = min(low, start), max(high, end), end
                zones = wording.zone_at(start), wording.zone_at(end - 1)
                if "signature" not in zones and not CONTENT.isdisjoint(zones):
                    excerpt.append(text)
        if not high:
            return Trace(None, None)
        lines = wording.line_at(low), wording.line_at(high - 1)
        source = Source(id=wording.record["id"], message_id=wording.record["message_id"], lines=lines)
        return Trace(source, "\n".join(excerpt) or None)

    def _match(self, needle: str, wording: Wording, position: int) -> tuple[int, int]:
        """Where the line stands, or else one half of it: people cut and annotate what they quote."""
        half = len(needle) // 2
        for part in (needle, needle[:half], needle[half:]) if half >= _SHORTEST_HALF else (needle,):
            if (start := self._find(part, wording, position)) >= 0:
                return start, start + len(part)
        return -1, -1

    def _find(self, needle: str, wording: Wording, position: int) -> int:
        if self._budget <= 0:
            return wording.whole_lines.get(needle, -1)
        start = wording.text.find(needle, position)
        self._budget -= start - position if start >= 0 else len(wording.text)
        return start if start >= 0 or not position else wording.text.find(needle, 0, position + len(needle))


def _levels(quoted: list[tuple[int, str]]) -> Iterator[list[str]]:
    """The lines of each depth, outermost first. That one may be a mere attribution, or quote a missing message."""
    for depth in sorted({depth for depth, _ in quoted})[:_LEVELS_COMPARED]:
        texts: list[str] = []
        for text in (text for line_depth, text in quoted if line_depth == depth):
            if len(texts) > _HEADER_LINES and _OLDER_HISTORY.match(text):
                break
            texts.append(text)
        yield texts


def _needles(texts: list[str]) -> list[str]:
    folded = [needle for needle in fold("\n".join(texts)).split("\n") if needle]
    return ([needle for needle in folded if len(needle.encode()) >= _TELLING_LINE] or folded)[:_LINES_COMPARED]


def _size(texts: Iterable[str]) -> int:
    return len("".join(texts).encode())


def _opening(texts: list[str]) -> str | None:
    """With no source to tell its signature from its content, only the start of a quote is safe to show."""
    opening = texts[:_UNTRACED_LINES]
    end = next((index for index, text in enumerate(opening) if _RULE.match(text)), len(opening))
    return "\n".join(opening[:end]) or None
