"""What the zone model sees of each line: its n-grams, its two ends, its shape and its place in the message."""

import numpy as np
from numpy.typing import NDArray

from danraku.models.lines import UNSETTLED, ZONE_COUNT, Lines, changes, run_bounds
from danraku.models.network import Bag, GroupMean, Pick, Rows, neighbours, stack_measures
from danraku.models.units import ASCII_SIGN, DIGIT, HIRAGANA, LOWER, Indices, TermSets, Units

_BULLETS = [ord(mark) for mark in "・･-*+•■□●○◎◆◇★☆▼▽【[(①②③④⑤⑥⑦⑧⑨"]
_STOPS = [ord(mark) for mark in "。.?!"]
_WROTE = Units(["wrote writes schrieb écrit escribió scritto escreveu schreef skrev"]).token[:-1]


def closeness(distance: NDArray[np.generic]) -> NDArray[np.float64]:
    """1 at no distance, falling towards 0."""
    return 1 / (1 + distance.astype(np.float64))


def size(count: NDArray[np.generic]) -> NDArray[np.float64]:
    return np.log1p(np.minimum(count.astype(np.float64), 1000)) / 3


def zone_rows(lines: Lines) -> Rows:
    units, message = lines.units, lines.row_message
    gap = lines.gap[lines.shown]
    is_marked = lines.is_marked[lines.shown]
    paragraph = np.cumsum(changes(message) | (gap > 0) | changes(is_marked), dtype=np.intp)
    stretch = np.cumsum(changes(message) | changes(is_marked), dtype=np.intp)
    first = run_bounds(changes(paragraph))[0]
    bags = [
        Bag(units.grams, units.count),
        Bag(units.edge(units.start, units.end, 4, 5)),
        Bag(units.edge(units.start, units.end, 5, 3, backwards=True)),
    ]
    measures = [*_shape(lines), *_place(lines, paragraph), *_likeness(lines), *_items(lines, paragraph)]
    contexts = [
        neighbours(message),
        (GroupMean(paragraph), GroupMean(stretch), Pick(message, first)),
        (*neighbours(message, 2), Pick(message, first - 1)),
        neighbours(message),
    ]
    return Rows(bags, stack_measures(measures), contexts)


def _shape(lines: Lines) -> list[NDArray[np.generic]]:
    length, indent = lines.row_length, lines.row_indent
    kinds = lines.units.characters_by_kind()
    visible = kinds.sum(axis=1)
    message = lines.row_message
    kana = np.bincount(message, kinds[:, HIRAGANA - LOWER]) / (np.bincount(message, visible) + 1)
    above, below = _beside(indent, message)
    return [
        size(length),
        closeness(length / 4),
        size(indent),
        indent > 0,
        np.sign(indent - above),
        np.sign(indent - below),
        kinds / (visible[:, None] + 1),
        np.minimum(visible / length, 1),
        kana[message] > 0.02,
        lines.settled[lines.shown, None] == np.arange(ZONE_COUNT),
    ]


def _place(lines: Lines, paragraph: Indices) -> list[NDArray[np.generic]]:
    message, units = lines.row_message, lines.units
    index = np.arange(len(message))
    gap = lines.gap[lines.shown]
    is_marked = lines.is_marked[lines.shown]
    starts_message = changes(message)
    gap_below = _beside(gap, message)[1]
    columns: list[NDArray[np.generic]] = [gap > 0, gap > 1, gap_below > 0, gap_below > 1, lines.is_reply, is_marked]
    columns += (lines.may_be_marked, lines.may_be_remainder, is_marked & ~lines.is_reply)
    for first, last in (run_bounds(starts_message), run_bounds(changes(paragraph))):
        columns += (closeness(index - first), closeness(last - index), size(index - first), size(last - index))
    first, last = run_bounds(starts_message)
    columns += (closeness(paragraph - paragraph[first]), closeness(paragraph[last] - paragraph))
    columns.append(size(lines.run_length[lines.shown]) * is_marked)

    is_alone = (units.count == 2) & (units.length[units.start] > 1) & (units.kind[units.start] > HIRAGANA + 1)
    is_delimiter = is_alone & (units.length[units.start] == 2) & (units.character[units.start] == ord("-"))
    is_other = is_marked | (lines.settled[lines.shown] != UNSETTLED)
    is_attribution = np.bincount(units.line, np.isin(units.token, _WROTE)) > 0
    is_bare_mark = is_marked & (units.count == 2)
    for landmark in (is_delimiter, is_alone, is_attribution, is_bare_mark, is_other, ~is_other):
        count = np.cumsum(landmark)
        above = count - landmark - (count[first] - landmark[first])
        below = count[last] - count
        since = index - run_bounds(landmark | starts_message)[0]
        columns += (closeness(above), closeness(below), size(below), (above > 0) * closeness(since / 4))
    return columns


def _likeness(lines: Lines) -> list[NDArray[np.generic]]:
    """What a line shares with the sender's name, the subject and the lines beside it."""
    units, message = lines.units, lines.row_message
    sender = Units([document.sender[:200].replace("\n", " ") for document in lines.documents])
    names = TermSets(len(lines.documents), sender.line, _name_parts(sender))
    is_word = (units.kind >= LOWER) & (units.kind <= HIRAGANA + 1) & (units.kind != DIGIT)
    is_name = is_word & names.hold(message[units.line], _name_parts(units))
    name_length = np.bincount(units.line, is_name * units.length)
    terms = np.bincount(units.line, units.is_term)
    columns: list[NDArray[np.generic]] = [
        np.minimum(name_length, 8) / 8,
        name_length / np.bincount(units.line, units.length),
        is_name[units.start],
        np.bincount(units.line, lines.in_topic) / (terms + 1),
    ]
    for value in (units.token[units.start], units.grams[3][np.minimum(units.start + 2, units.end - 1)]):
        columns += (neighbour == value for neighbour in _beside(value.astype(np.intp), message))
    return columns


def _items(lines: Lines, paragraph: Indices) -> list[NDArray[np.generic]]:
    """Signs of a list: the nearest bullet above, and lines that open alike."""
    units, message = lines.units, lines.row_message
    index = np.arange(len(message))
    second = np.minimum(units.start + 1, units.end - 1)
    is_numbered = (units.kind[units.start] == DIGIT) & (units.kind[second] >= ASCII_SIGN)
    is_item = np.isin(units.character[units.start], _BULLETS) | is_numbered
    item = run_bounds(is_item | changes(paragraph))[0]
    earlier_item = run_bounds(is_item | changes(message))[0]
    is_stopped = np.isin(units.character[units.end - 2], _STOPS)
    stopped = np.cumsum(is_stopped, dtype=np.intp) - is_stopped
    _, opening, alike = np.unique((message << 32) + units.token[units.start], return_inverse=True, return_counts=True)
    return [
        is_item,
        is_item[item],
        is_item[item] * closeness(index - item),
        is_item[item] & (stopped == stopped[item]),
        is_item[earlier_item] * closeness(paragraph - paragraph[earlier_item]),
        is_item[earlier_item] * np.sign(lines.row_indent - lines.row_indent[earlier_item]),
        is_stopped,
        np.bincount(units.line, units.character == ord(":")) > 0,
        closeness(alike[opening] - 1),
        np.bincount(paragraph, is_stopped)[paragraph] / np.bincount(paragraph)[paragraph],
    ]


def _name_parts(units: Units) -> NDArray[np.uint32]:
    """One hiragana says nothing about a name, so these count in pairs."""
    parts: NDArray[np.uint32] = np.where(units.kind == HIRAGANA, units.grams[1], units.grams[0])
    return parts


def _beside(values: Indices, message: Indices) -> tuple[Indices, Indices]:
    """The value of the row above and of the row below, or 0 at the ends of a message."""
    starts = changes(message)
    return np.where(starts, 0, np.roll(values, 1)), np.where(np.roll(starts, -1), 0, np.roll(values, -1))
