"""The non-blank lines of a batch of messages as arrays: what the zone and break models look at."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from operator import itemgetter

import numpy as np

from danraku.models.arrays import Flags, Indices, changes, character_set, following, previous, run_bounds
from danraku.models.units import HIRAGANA, TermSets, Units

PROSE, LIST, CODE, GREETING, CLOSING, QUOTE, ATTRIBUTION, SIGNATURE, FOOTER = range(9)
ZONE_COUNT = 9
UNSETTLED = -1

_SHOWN_AT_START, _SHOWN_AT_END = 3, 2
_MOST_HEADER = 200
_QUOTE_MARKS = character_set("|:》≫»")
_ARROW_SHAFTS = character_set("-=")
_LONGEST_NAME = 6
_LEAST_WRAP = 68


@dataclass(slots=True)
class Document:
    lines: list[str]
    characters: int
    topic: str
    sender: str
    """The name and the address's local part, which come back in greetings and signatures."""
    is_reply: bool
    settled: list[tuple[int, int, int]]
    """Slices of `lines` whose zone a rule has settled."""
    start: int = 0
    end: int | None = None
    """The slice of `lines` to look at."""


class Lines:
    """At least one document must have a non-blank line.

    The middle of a long `>` quote or of a settled run tells nothing new. Only the other lines, the *rows*, are cut
    into units; `row` maps each line to the row that stands for it.
    """

    def __init__(self, documents: Sequence[Document]) -> None:
        self.documents = documents
        windows = [document.lines[document.start : document.end] for document in documents]
        every = list(chain.from_iterable(windows))
        stripped = list(map(str.strip, every))
        sizes = np.fromiter(map(len, windows), np.intp)
        offsets = np.cumsum(sizes) - sizes - [document.start for document in documents]
        settled = np.full(len(every), UNSETTLED, np.intp)
        for document, offset, size in zip(documents, offsets.tolist(), sizes.tolist(), strict=True):
            for start, end, zone in document.settled:
                settled[offset + max(start, document.start) : offset + min(end, document.start + size)] = zone
        initials = np.array(stripped, "U1").view(np.uint32)
        filled = np.flatnonzero(initials)

        self.message: Indices = np.repeat(np.arange(len(documents)), sizes)[filled]
        self.number: Indices = filled - offsets[self.message] + 1
        self.starts_message = changes(self.message)
        self.gap: Indices = np.where(self.starts_message, 0, filled - previous(filled) - 1)
        """Blank lines above."""
        self.settled: Indices = settled[filled]
        self.is_marked: Flags = (initials[filled] == ord(">")) | (initials[filled] == ord("＞"))

        is_settled = self.settled != UNSETTLED
        style = np.where(is_settled, self.settled, UNSETTLED - self.is_marked)
        first, last = run_bounds(self.starts_message | changes(style) | ((self.gap > 0) & ~is_settled))
        index = np.arange(len(filled))
        shown = (style == UNSETTLED) | (index - first < _SHOWN_AT_START) | (last - index < _SHOWN_AT_END)
        self.run_length: Indices = last - first + 1
        self.row: Indices = np.cumsum(shown) - 1
        self.shown: Indices = np.flatnonzero(shown)

        pick = itemgetter(*filled[self.shown].tolist(), 0)  # the extra index makes it a tuple even for one row
        self.row_texts: tuple[str, ...] = pick(stripped)[:-1]
        self.row_indent: Indices = np.fromiter(map(str.index, pick(every), self.row_texts), np.intp)
        self.row_length: Indices = np.fromiter(map(len, self.row_texts), np.intp)
        self.row_message: Indices = self.message[self.shown]
        self.units = Units(self.row_texts)

    @cached_property
    def in_topic(self) -> Flags:
        """For each unit, whether it is a term of its message's subject."""
        return terms_in([document.topic for document in self.documents], self.units, self.row_message)

    @cached_property
    def may_be_marked(self) -> Flags:
        """For each row, whether it opens with a quote mark of any kind, `name>` included."""
        units = self.units
        has_mark: Flags = _QUOTE_MARKS.take(units.character[units.start])
        angles = np.flatnonzero(units.character == ord(">"))
        angles = angles[~_ARROW_SHAFTS.take(units.character[angles - 1])]
        line = units.line[angles]
        has_mark[line[angles - units.start[line] <= _LONGEST_NAME]] = True
        return has_mark | self.may_be_remainder

    @cached_property
    def may_be_remainder(self) -> Flags:
        """For each row, whether it could be the end of the quoted line above, wrapped off by a mail program."""
        units = self.units
        is_marked, is_tight = self.is_marked[self.shown], (self.gap[self.shown] == 0) & ~changes(self.row_message)
        between_quotes = ~is_marked & is_tight & previous(is_marked) & following(is_marked & is_tight)
        would_not_fit = previous(self.row_length) + units.length[units.start] >= _LEAST_WRAP
        remainders: Flags = between_quotes & would_not_fit & (self.row_length < _LEAST_WRAP // 2)
        return remainders

    @cached_property
    def is_japanese(self) -> Flags:
        """For each row, whether its message has more than a trace of hiragana."""
        kana = self.units.count_by_line(self.units.kind == HIRAGANA)
        enough: Flags = np.bincount(self.row_message, 50 * kana - self.row_length) > 0
        return enough[self.row_message]

    @cached_property
    def is_reply(self) -> Flags:
        """For each row."""
        return np.array([document.is_reply for document in self.documents])[self.row_message]


def terms_in(headers: Sequence[str], units: Units, header_of_line: Indices) -> Flags:
    """For each unit, whether it is a term that its line's header holds too."""
    header, at = header_units(headers), units.is_term.nonzero()[0]
    sets = TermSets(len(headers), header.line[header.is_term], header.term[header.is_term])
    found = np.zeros_like(units.is_term)
    found[at] = sets.hold(header_of_line[units.line[at]], units.term[at])
    return found


def header_units(headers: Sequence[str]) -> Units:
    return Units([text[:_MOST_HEADER].replace("\n", " ") for text in headers])


def term_uses(units: Units, row_message: Indices) -> tuple[Indices, Indices]:
    """For each unit that is a term, where its message first and last uses that term. For another, itself."""
    at = np.flatnonzero(units.is_term)
    first_use, last_use = np.arange(len(units.kind)), np.arange(len(units.kind))
    if len(at):
        # With the place in its low bits, a plain sort does the work of a stable argsort several times as fast.
        keys = np.sort((units.term[at].astype(np.intp) << 31) + at)
        at = keys & (2**31 - 1)
        first, last = run_bounds(changes(keys >> 31) | changes(row_message[units.line[at]]))
        first_use[at], last_use[at] = at[first], at[last]
    return first_use, last_use
