"""What the break model sees: the wording and zones of the paragraphs on both sides, and the terms that they share."""

from dataclasses import dataclass
from enum import Enum

import numpy as np
from numpy.typing import NDArray

from danraku.models.arrays import Flags, Indices, changes, neighbours_in, previous, ranges, run_bounds
from danraku.models.lines import CLOSING, CODE, PROSE, QUOTE, Lines, term_uses
from danraku.models.network import Bag, Context, Floats, Rows, around, stack_measures
from danraku.models.units import ASCII_SIGN, END, KANJI, TermSets, Units
from danraku.models.zone_features import closeness, size

_NEAR, _FAR = 32, 160
"""Units read on each side of a break: closely, and as a whole."""


@dataclass(slots=True)
class Breaks:
    """Indices into a `Lines`. The paragraph above is `first:after`, the one below `after:end`."""

    first: Indices
    after: Indices
    end: Indices


def find_breaks(lines: Lines, zones: Indices) -> Breaks:
    """The gaps with own text on both sides, unless both sides are code."""
    is_own = zones <= CLOSING
    above = previous(zones)
    after = np.flatnonzero((lines.gap > 0) & is_own & (above <= CLOSING) & ((zones != CODE) | (above != CODE)))
    starts = lines.starts_message | changes(is_own)
    starts[after] = True
    first, last = run_bounds(starts)
    return Breaks(first[after - 1], after, last[after] + 1)


class Evidence(Enum):
    """The groups of features, each with the words that `explain` shows for it."""

    OPENING = "the text below opens with “{opening}”"
    ENDING = "the text above ends with “{ending}”"
    ABOVE = "the wording of the paragraph above"
    BELOW = "the wording of the paragraph below"
    ZONES = "{above} is followed by {below}"
    LENGTH = "the lengths of the two paragraphs"
    PLACE = "the place in the message"
    LAYOUT = "spacing, indents, numbering and like openings"
    TERMS = "how far the paragraphs share terms"


@dataclass(slots=True)
class BreakFeatures:
    message: Indices
    is_japanese: Flags
    bags: list[tuple[Evidence, Bag]]
    measures: dict[Evidence, Floats]

    def rows(self) -> Rows:
        measures = stack_measures(list(self.measures.values()))
        return Rows(
            [bag for _, bag in self.bags], measures, [Context(self.message, around(self.message))], self.is_japanese
        )

    def evidence_by_input(self, vector_size: int) -> list[Evidence]:
        widths = [(evidence, vector_size) for evidence, _ in self.bags]
        widths += [(evidence, values.shape[1]) for evidence, values in self.measures.items()]
        return [evidence for evidence, width in widths for _ in range(width)]


def break_features(lines: Lines, breaks: Breaks, zone_shares: Floats) -> BreakFeatures:
    """`zone_shares` has the probability of each zone for each row of `lines`."""
    units = lines.units
    top, above = lines.row[breaks.first], lines.row[breaks.after - 1]
    below, bottom = lines.row[breaks.after], lines.row[breaks.end - 1]
    start, middle, resume, end = units.start[top], units.end[above], units.start[below], units.end[bottom]
    first_stop = np.minimum(units.stops[np.searchsorted(units.stops, resume)] + 2, end)
    last_stop = np.searchsorted(units.stops, middle - 4) - 1
    last_sentence = np.maximum(np.where(last_stop < 0, 0, units.stops[last_stop] + 1), start)
    last_sentence += (units.kind[last_sentence] == END) & (last_sentence < middle - 1)
    far_above, far_below = np.maximum(middle - _FAR, start), np.minimum(resume + _FAR, end)
    bags = [
        (Evidence.OPENING, Bag(units.edge(resume, end, 6, 3))),
        (Evidence.OPENING, Bag(units.edge(resume, end, 3, 0))),
        (Evidence.ENDING, Bag(units.edge(start, middle, 7, 3, backwards=True))),
        (Evidence.ABOVE, Bag(units.edge(start, middle, 4, 3))),
        (Evidence.ABOVE, Bag(units.edge(last_sentence, middle, 4, 0))),
        (Evidence.ABOVE, _grams(units, np.maximum(middle - _NEAR, start), middle)),
        (Evidence.ABOVE, _grams(units, far_above, middle)),
        (Evidence.BELOW, Bag(units.edge(resume, end, 7, 2, backwards=True))),
        (Evidence.BELOW, Bag(units.edge(resume, first_stop, 7, 0, backwards=True))),
        (Evidence.BELOW, _grams(units, resume, np.minimum(resume + _NEAR // 3, end))),
        (Evidence.BELOW, _grams(units, resume, np.minimum(resume + _NEAR, end))),
        (Evidence.BELOW, _grams(units, resume, far_below)),
    ]
    message = lines.row_message[below]
    # Rounded first, so that these running sums are exact wherever the message stands in the batch.
    sums = np.cumsum(np.vstack((np.zeros(zone_shares.shape[1]), np.rint(zone_shares * 64))), axis=0) / 64
    own_rows = sums[:, :QUOTE].sum(axis=1)
    first_row, last_row = (bound[below] for bound in run_bounds(changes(lines.row_message)))
    starts_message = changes(message)
    first_break, last_break = run_bounds(starts_message)
    index = np.arange(len(below))
    gap = lines.gap[breaks.after]
    narrowest_gap = np.minimum.reduceat(gap, np.flatnonzero(starts_message))[np.cumsum(starts_message) - 1]
    message_units = units.end[last_row] - units.start[first_row]
    measures: dict[Evidence, list[NDArray[np.generic]]] = {
        Evidence.ZONES: [
            *(zone_shares[row, :QUOTE] for row in (top, above, below, bottom)),
            (sums[above + 1] - sums[top])[:, : CODE + 1] / (above + 1 - top)[:, None],
            (sums[bottom + 1] - sums[below])[:, : CODE + 1] / (bottom + 1 - below)[:, None],
            3 * (zone_shares[above, :QUOTE, None] * zone_shares[below, None, :QUOTE]).reshape(len(below), -1),
        ],
        Evidence.LENGTH: [
            *map(size, (middle - start, end - resume, above - top, bottom - below)),
            *map(size, (units.count[above], units.count[below], message_units / (last_break - first_break + 2))),
        ],
        Evidence.PLACE: [
            zone_shares[top - 1] * (top > first_row)[:, None],
            zone_shares.take(bottom + 1, axis=0, mode="clip") * (bottom < last_row)[:, None],
            size(last_break - first_break),
            closeness(index - first_break),
            closeness(last_break - index),
            closeness(own_rows[top] - own_rows[first_row]),
            closeness(own_rows[last_row + 1] - own_rows[bottom + 1]),
            closeness(sums[below, PROSE] - sums[first_row, PROSE]),
            closeness(sums[last_row + 1, PROSE] - sums[below, PROSE]),
            lines.is_reply[below],
            lines.is_japanese[below],
        ],
        Evidence.LAYOUT: [
            gap > 1,
            gap > narrowest_gap,
            units.token[start] == units.token[resume],
            units.shape[start] == units.shape[resume],
            units.token[units.start[above]] == units.token[resume],
            *(lines.row_indent[row] > 0 for row in (top, above, below)),
            *_series(lines, top, below),
        ],
        Evidence.TERMS: _cohesion(lines, (far_above, middle), (resume, far_below), (last_sentence, first_stop)),
    }
    stacked = {evidence: stack_measures(columns) for evidence, columns in measures.items()}
    return BreakFeatures(message, lines.is_japanese[below], bags, stacked)


def _series(lines: Lines, top: Indices, below: Indices) -> list[NDArray[np.generic]]:
    """Lines that open with the same mark, such as numbered items or headings, form a series.

    Tells for each side whether it opens an item, how long the items around it are, and whether gaps part those too.
    """
    units, gap = lines.units, lines.gap[lines.shown]
    is_marked = units.is_numbered | (units.kind[units.start] >= ASCII_SIGN)
    mark = units.token[units.start + units.is_numbered] + units.is_numbered
    series = np.where(is_marked, (lines.row_message << 32) + mark, -1 - np.arange(len(mark)))
    earlier, later = neighbours_in(series)
    paragraph = ((gap > 0) | changes(lines.row_message)).cumsum()
    stops = np.searchsorted(units.stops, units.start)
    columns: list[NDArray[np.generic]] = []
    for row in (top, below):
        before, after = earlier[row], later[row]
        has_before, has_after = before >= 0, after >= 0
        is_tight = has_after & (paragraph[after] == paragraph[row])
        columns += [
            is_marked[row],
            is_marked[row] & ~has_before & has_after,
            has_before & (paragraph[before] != paragraph[before - 1]),
            has_before & (paragraph[before] == paragraph[before - 1]),
            has_before * size(row - before - 1),
            has_before * size(stops[row] - stops[before]),
            has_before & (paragraph[row] - paragraph[before] > 1),
            is_tight,
            has_after & ~is_tight,
            has_after * size(after - row - 1),
        ]
    # How far down the items that are open at a row reach.
    opened = np.maximum.accumulate(np.where((later >= 0) & (paragraph != previous(paragraph)), later, 0))
    return [*columns, opened[below - 1] > below, opened[below - 1] == below]


def _grams(units: Units, start: Indices, end: Indices) -> Bag:
    return Bag(units.grams[:3].take(ranges(start, end - start), axis=1), end - start)


def _cohesion(
    lines: Lines, above: tuple[Indices, Indices], below: tuple[Indices, Indices], sentences: tuple[Indices, Indices]
) -> list[NDArray[np.generic]]:
    """How the terms of each side recur on the other, further off in the message, and in the subject."""
    units, count = lines.units, len(above[0])

    def chosen(wanted: Flags, start: Indices, end: Indices) -> tuple[Indices, Indices]:
        at = np.flatnonzero(wanted)
        first, after = np.searchsorted(at, (start, end))
        return np.repeat(np.arange(count), after - first), at[ranges(first, after - first)]

    def share(group: Indices, found: Flags) -> list[NDArray[np.generic]]:
        hits = np.bincount(group, found, count)
        return [np.sqrt(hits / (np.bincount(group, minlength=count) + 1)), 1 - closeness(hits)]

    (above_group, above_at), (below_group, below_at) = chosen(units.is_term, *above), chosen(units.is_term, *below)
    first_use, last_use = term_uses(units, lines.row_message)
    in_above = TermSets(count, above_group, units.term[above_at]).hold(below_group, units.term[below_at])
    in_below = TermSets(count, below_group, units.term[below_at]).hold(above_group, units.term[above_at])
    in_first_sentence = below_at < sentences[1][below_group]
    in_last_sentence = above_at >= sentences[0][above_group]
    is_kanji = units.kind == KANJI
    (kanji_group, kanji_at), (next_group, next_at) = chosen(is_kanji, *above), chosen(is_kanji, *below)
    return [
        *share(below_group, in_above),
        *share(above_group, in_below),
        *share(next_group, TermSets(count, kanji_group, units.token[kanji_at]).hold(next_group, units.token[next_at])),
        *share(below_group[in_first_sentence], in_above[in_first_sentence]),
        *share(above_group[in_last_sentence], in_below[in_last_sentence]),
        *share(below_group, first_use[below_at] < above[0][below_group]),
        *share(below_group, first_use[below_at] < below[0][below_group]),
        *share(above_group, last_use[above_at] >= below[1][above_group]),
        *share(below_group, last_use[below_at] >= below[1][below_group]),
        *share(below_group, lines.in_topic[below_at]),
        *share(above_group, lines.in_topic[above_at]),
        size(np.bincount(below_group, minlength=count)),
        size(np.bincount(above_group, minlength=count)),
    ]
