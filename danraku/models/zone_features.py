"""What the zone model sees of each line: its n-grams, its two ends, its shape and its place in the message."""

import numpy as np
from numpy.typing import NDArray

from danraku.models.arrays import Indices, changes, character_set, following, previous, run_bounds
from danraku.models.lines import UNSETTLED, ZONE_COUNT, Lines, header_units
from danraku.models.network import Bag, Context, Floats, Rows, around, stack_measures
from danraku.models.units import ASCII_SIGN, DIGIT, HIRAGANA, KANJI, LOWER, TermSets, Units

Columns = list[NDArray[np.generic]]

_BULLETS = character_set("・･-*+•■□●○◎◆◇★☆▼▽【[(①②③④⑤⑥⑦⑧⑨")
_STOPS = character_set("。.?!")
_WROTE = Units(["wrote writes schrieb écrit escribió scritto escreveu schreef skrev"]).token[:-1, None]
_LARGEST = 1000
_SIZES = (np.log1p(np.arange(_LARGEST + 1)) / 3).astype(np.float32)


def closeness(distance: NDArray[np.generic]) -> Floats:
    """1 at no distance, falling towards 0."""
    values: Floats = np.reciprocal(1 + distance.astype(np.float32))
    return values


def size(count: NDArray[np.generic]) -> Floats:
    """A count on a logarithmic scale."""
    return _SIZES.take(count.astype(np.intp, copy=False), mode="clip")


def zone_rows(lines: Lines) -> Rows:
    units, message, rows = lines.units, lines.row_message, _Places(lines)
    bags = [
        Bag(units.grams, units.count),
        Bag(units.edge(units.start, units.end, 4, 5)),
        Bag(units.edge(units.start, units.end, 5, 3, backwards=True)),
    ]
    measures = [*_shape(lines, rows), *_place(lines, rows), *_landmarks(lines, rows)]
    measures += [*_likeness(lines, rows), *_items(lines, rows)]
    beside = Context(message, around(message))
    contexts = [
        beside,
        Context(message, [rows.paragraph_first], [rows.starts_paragraph, rows.starts_stretch]),
        Context(message, [*around(message, 2), rows.paragraph_first - 1]),
        beside,
    ]
    return Rows(bags, stack_measures(measures), contexts)


class _Places:
    """Where each row stands. A stretch is all marked as quoted or all not; a paragraph also ends at a blank line."""

    def __init__(self, lines: Lines) -> None:
        self.index = np.arange(len(lines.shown))
        self.gap, self.is_marked = lines.gap[lines.shown], lines.is_marked[lines.shown]
        self.starts_message = changes(lines.row_message)
        self.starts_stretch = self.starts_message | changes(self.is_marked)
        self.starts_paragraph = self.starts_stretch | (self.gap > 0)
        self.paragraph = self.starts_paragraph.cumsum(dtype=np.intp)
        self.first, self.last = run_bounds(self.starts_message)
        self.paragraph_first, self.paragraph_last = run_bounds(self.starts_paragraph)

    def beside(self, values: Indices) -> tuple[Indices, Indices]:
        """The value of the row above and of the row below, or 0 at the ends of a message."""
        return previous(values) * ~self.starts_message, following(values * ~self.starts_message)


def _shape(lines: Lines, rows: _Places) -> Columns:
    length, indent = lines.row_length, lines.row_indent
    kinds = lines.units.characters_by_kind()
    visible = kinds.sum(axis=1)
    return [
        size(length),
        closeness(length / 4),
        size(indent),
        indent > 0,
        *(np.sign(indent - other) for other in rows.beside(indent)),
        kinds / (visible[:, None] + 1),
        np.minimum(visible / length, 1),
        lines.is_japanese,
        (lines.settled[lines.shown] == np.arange(ZONE_COUNT)[:, None]).T,
    ]


def _place(lines: Lines, rows: _Places) -> Columns:
    index, gap, paragraph = rows.index, rows.gap, rows.paragraph
    gap_below = following(gap)
    distances = np.array(
        [index - rows.first, rows.last - index, index - rows.paragraph_first, rows.paragraph_last - index]
    )
    return [
        *(gap > 0, gap > 1, gap_below > 0, gap_below > 1),
        *(
            lines.is_reply,
            rows.is_marked,
            rows.is_marked & ~lines.is_reply,
            lines.may_be_marked,
            lines.may_be_remainder,
        ),
        closeness(distances).T,
        size(distances).T,
        closeness(paragraph - paragraph[rows.first]),
        closeness(paragraph[rows.last] - paragraph),
        size(lines.run_length[lines.shown]) * rows.is_marked,
    ]


def _landmarks(lines: Lines, rows: _Places) -> Columns:
    """How many rows of some telling sorts stand above and below, and how near the last one is."""
    units = lines.units
    first_length = units.length[units.start]
    is_rule = (units.count == 2) & (first_length > 1) & (units.kind[units.start] >= ASCII_SIGN)
    is_delimiter = is_rule & (first_length == 2) & (units.character[units.start] == ord("-"))
    is_attribution = units.count_by_line((units.token == _WROTE).any(axis=0)) > 0
    is_other = rows.is_marked | (lines.settled[lines.shown] != UNSETTLED)
    is_bare_mark = rows.is_marked & (units.count == 2)
    marks = np.array([is_delimiter, is_rule, is_attribution, is_bare_mark, is_other, ~is_other])
    count = marks.cumsum(axis=1)
    above = count - marks - (count - marks).take(rows.first, axis=1)
    below = count.take(rows.last, axis=1) - count
    since = rows.index - np.maximum.accumulate(marks * rows.index, axis=1)
    return [closeness(above).T, closeness(below).T, size(below).T, ((above > 0) * closeness(since / 4)).T]


def _likeness(lines: Lines, rows: _Places) -> Columns:
    """What a line shares with the sender's name, the subject and the lines beside it."""
    units = lines.units
    sender = header_units([document.sender for document in lines.documents])
    # One hiragana says nothing about a name, so these count in pairs.
    names = TermSets(len(lines.documents), sender.line, sender.paired(HIRAGANA))
    is_word = (units.kind >= LOWER) & (units.kind <= KANJI) & (units.kind != DIGIT)
    is_name = is_word & names.hold(lines.row_message.repeat(units.count), units.paired(HIRAGANA))
    name_length = np.add.reduceat(is_name * units.length, units.start)
    columns: Columns = [
        np.minimum(name_length, 8) / 8,
        name_length / lines.row_length,
        is_name[units.start],
        units.count_by_line(lines.in_topic) / (units.count_by_line(units.is_term) + 1),
    ]
    for value in (units.token[units.start], units.grams[3][np.minimum(units.start + 2, units.end - 1)]):
        columns += (other == value for other in rows.beside(value.astype(np.intp)))
    return columns


def _items(lines: Lines, rows: _Places) -> Columns:
    """Signs of a list: the nearest bullet above, and lines that open alike."""
    units, index = lines.units, rows.index
    is_item = _BULLETS.take(units.character[units.start]) | units.is_numbered
    item = run_bounds(is_item | rows.starts_paragraph)[0]
    earlier_item = run_bounds(is_item | rows.starts_message)[0]
    is_stopped = _STOPS.take(units.character[units.end - 2])
    stopped = is_stopped.cumsum(dtype=np.intp) - is_stopped
    paragraph_stops = stopped[rows.paragraph_last] + is_stopped[rows.paragraph_last] - stopped[rows.paragraph_first]
    openings = (lines.row_message << 32) + units.token[units.start]
    ordered = np.sort(openings)
    return [
        is_item,
        is_item[item],
        is_item[item] * closeness(index - item),
        is_item[item] & (stopped == stopped[item]),
        is_item[earlier_item] * closeness(rows.paragraph - rows.paragraph[earlier_item]),
        is_item[earlier_item] * np.sign(lines.row_indent - lines.row_indent[earlier_item]),
        is_stopped,
        units.count_by_line(units.character == ord(":")) > 0,
        closeness(ordered.searchsorted(openings, "right") - ordered.searchsorted(openings) - 1),
        paragraph_stops / (rows.paragraph_last - rows.paragraph_first + 1),
    ]
