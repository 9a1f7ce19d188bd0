"""What each of the three networks learns from a batch of labelled mail.

Given a `teacher`, a network learns that one's answer wherever there is no label. That keeps an adapted model from
forgetting what the few new labels do not cover.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from danraku.filters.key_sentence import candidates_of, sentence_lines
from danraku.filters.pipeline import Normalizer
from danraku.filters.record import ZONES, Correction, zones_by_line
from danraku.filters.zones import choose_zones, document_of
from danraku.models.arrays import Indices, changes
from danraku.models.break_features import break_features, find_breaks
from danraku.models.key_features import key_rows
from danraku.models.lines import CLOSING, LIST, PROSE, QUOTE, SIGNATURE, UNSETTLED, ZONE_COUNT, Lines
from danraku.models.network import Floats, Network, Rows, sigmoid, softmax
from danraku.models.zone_features import zone_rows
from danraku.training.dressing import split_further
from danraku.training.labels import Example

_ZONE_NUMBERS = {zone: number for number, zone in enumerate(ZONES)}
_MOST_LINES_OF_WEIGHT = 80
"""One pasted log must not outweigh a hundred ordinary mails."""
_JOINED = {"join": 1, "keep": 0}
_JOINED_BY_SHIFT = np.array([1, 0.99, 0.97, 0.9, 0.65, 0.4, 0.2, 0.08, 0.02, 0], np.float32)
_EVEN_SHIFT, _LOG_ODDS_A_GRADE, _GRADE_WEIGHT = 5, 0.9, 0.15
_UNGRADED_WEIGHT = np.float32(0.5)
"""Most such breaks are in written mail, where they are easier than in real mail."""


@dataclass(slots=True)
class Lesson:
    rows: Rows
    gradient: Callable[[Floats], Floats]
    """From the rows' scores to the slope of the log loss at each."""


def zone_lesson(examples: Sequence[Example], teacher: Network | None = None) -> Lesson:
    lines = Lines([document_of(example.message) for example in examples])
    rows, zones = zone_rows(lines), _labelled_zones(lines, examples)[lines.shown]
    allowed = zones[:, None] == np.arange(ZONE_COUNT)
    is_coarse = np.array([example.coarse for example in examples])[lines.row_message]
    allowed[:, LIST] |= is_coarse & (zones == PROSE)
    allowed[:, SIGNATURE] |= is_coarse & (zones == CLOSING)
    allowed[:, CLOSING] |= is_coarse & (zones == SIGNATURE)
    weights = np.minimum(1, _MOST_LINES_OF_WEIGHT / np.bincount(lines.row_message))[lines.row_message]
    # Learning what rules settle would teach the network that plain sentences can be quotes.
    weights = (weights * (lines.settled[lines.shown] != QUOTE)).astype(np.float32)
    taught = softmax(teacher.scores(rows)) if teacher else None

    def gradient(scores: Floats) -> Floats:
        shares = softmax(scores)
        wanted = (shares + np.float32(1e-12)) * (allowed | (zones == UNSETTLED)[:, None])
        slope = _slope(shares, wanted / wanted.sum(axis=1, keepdims=True), zones != UNSETTLED, taught)
        slope *= weights[:, None]
        return slope

    return Lesson(rows, gradient)


class LabelledBreaks(NamedTuple):
    rows: Rows
    joined: Floats
    """A column of 1 for `join`, 0 for `keep`, and NaN where there is no label."""
    shifts: Floats
    """Likewise, of the grades from 0 to 9."""


def labelled_breaks(examples: Sequence[Example], zone_network: Network) -> LabelledBreaks | None:
    lines = Lines([document_of(example.message) for example in examples])
    shares = softmax(zone_network.scores(zone_rows(lines)))
    labelled = _labelled_zones(lines, examples)
    found = find_breaks(lines, np.where(labelled == UNSETTLED, choose_zones(lines, shares), labelled))
    if not len(found.after):
        return None
    labels = [examples[message].label for message in lines.message[found.after].tolist()]
    values = [
        (_JOINED.get(label.get("breaks", {}).get(line, ""), np.nan), label.get("shifts", {}).get(line, np.nan))
        for label, line in zip(labels, lines.number[found.after].tolist(), strict=True)
    ]
    return LabelledBreaks(break_features(lines, found, shares).rows(), *np.hsplit(np.array(values, np.float32), 2))


def break_lesson(examples: Sequence[Example], zone_network: Network, teacher: Network | None = None) -> Lesson | None:
    if not (breaks := labelled_breaks(examples, zone_network)):
        return None
    rows, joined, _ = breaks
    taught = sigmoid(teacher.scores(rows)) if teacher else None
    return Lesson(rows, lambda scores: _slope(sigmoid(scores), joined, ~np.isnan(joined[:, 0]), taught))


def shift_lesson(examples: Sequence[Example], zone_network: Network, random: Random) -> Lesson | None:
    """Learns from the grades too. A verdict alone is soon learnt by heart, and a grade tells how near a call it was."""
    if not (breaks := labelled_breaks([split_further(example, random) for example in examples], zone_network)):
        return None
    rows, joined, shifts = breaks
    is_graded = ~np.isnan(shifts)
    wanted = np.where(is_graded, (joined + _JOINED_BY_SHIFT[np.nan_to_num(shifts).astype(np.intp)]) / 2, joined)
    weights = np.where(is_graded, np.float32(1), _UNGRADED_WEIGHT)

    def gradient(scores: Floats) -> Floats:
        by_verdict = sigmoid(scores) - wanted
        by_grade = (scores - _LOG_ODDS_A_GRADE * (_EVEN_SHIFT - shifts)).clip(-2, 2)
        slope: Floats = weights * (np.nan_to_num(by_verdict) + _GRADE_WEIGHT * np.nan_to_num(by_grade))
        return slope

    return Lesson(rows, gradient)


def key_lesson(examples: Sequence[Example], normalizer: Normalizer) -> Lesson | None:
    corrections = [Correction(zones_by_line(example.label.get("zones", []))) for example in examples]
    records = normalizer.laid_out([example.message for example in examples], corrections)
    messages, hits = [], []
    for example, record in zip(examples, records, strict=True):
        if (key := example.label.get("key")) and (candidates := candidates_of(record)):
            lines = record["body"].split("\n")
            pairs = zip(candidates.paragraphs, candidates.sentences, strict=True)
            spans = [sentence_lines(lines, record["paragraphs"][number], sentence) for number, sentence in pairs]
            exact = [span == tuple(key) for span in spans]
            overlapping = [first <= key[1] and key[0] <= last for first, last in spans]
            if any(overlapping):
                messages.append(candidates)
                hits += exact if any(exact) else overlapping
    if not messages:
        return None
    message = np.repeat(np.arange(len(messages)), [len(each.sentences) for each in messages])
    starts, is_key = np.flatnonzero(changes(message)), np.array(hits)[:, None]

    def gradient(scores: Floats) -> Floats:
        powers = np.exp(scores - np.maximum.reduceat(scores, starts)[message]) + np.float32(1e-12)
        shares, wanted = (values / np.add.reduceat(values, starts)[message] for values in (powers, powers * is_key))
        slope: Floats = shares - wanted
        return slope

    return Lesson(key_rows(messages), gradient)


def _slope(shares: Floats, wanted: Floats, is_labelled: NDArray[np.bool_], taught: Floats | None) -> Floats:
    unlabelled = np.float32(0) if taught is None else shares - taught
    return np.where(is_labelled[:, None], shares - wanted, unlabelled)


def _labelled_zones(lines: Lines, examples: Sequence[Example]) -> Indices:
    zones = [zones_by_line(example.label.get("zones", [])) for example in examples]
    places = zip(lines.message.tolist(), lines.number.tolist(), strict=True)
    return np.array([_ZONE_NUMBERS[zones[at][line]] if line in zones[at] else UNSETTLED for at, line in places])
