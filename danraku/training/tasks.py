"""What each of the three networks learns from a batch of labelled mail: its rows, and the slope of its loss."""

from collections.abc import Sequence

import numpy as np

from danraku.filters.key_sentence import candidates_of, sentence_lines
from danraku.filters.pipeline import Normalizer
from danraku.filters.record import ZONES, Correction, zones_by_line
from danraku.filters.zones import choose_zones, document_of
from danraku.models.break_features import break_rows, find_breaks
from danraku.models.key_features import key_rows
from danraku.models.lines import CLOSING, LIST, PROSE, SIGNATURE, UNSETTLED, ZONE_COUNT, Lines, changes
from danraku.models.network import Floats, Network, Rows, sigmoid, softmax
from danraku.models.units import Indices
from danraku.models.zone_features import zone_rows
from danraku.training.labels import Example
from danraku.training.learner import Gradient

Lesson = tuple[Rows, Gradient]

_ZONE_NUMBERS = {zone: number for number, zone in enumerate(ZONES)}


def zone_lesson(examples: Sequence[Example]) -> Lesson:
    lines = Lines([document_of(example.message) for example in examples])
    zones = _labelled_zones(lines, examples)[lines.shown]
    allowed = (zones[:, None] == np.arange(ZONE_COUNT)) | (zones[:, None] == UNSETTLED)
    is_coarse = np.array([example.coarse for example in examples])[lines.row_message]
    allowed[:, LIST] |= is_coarse & (zones == PROSE)
    allowed[:, SIGNATURE] |= is_coarse & (zones == CLOSING)
    allowed[:, CLOSING] |= is_coarse & (zones == SIGNATURE)
    # One pasted log must not outweigh a hundred ordinary mails.
    weights = np.minimum(1, 60 / np.bincount(lines.row_message)[lines.row_message]).astype(np.float32)

    def gradient(scores: Floats) -> Floats:
        shares = softmax(scores)
        wanted = (shares + np.float32(1e-12)) * allowed
        slope: Floats = (shares - wanted / wanted.sum(axis=1, keepdims=True)) * weights[:, None]
        return slope

    return zone_rows(lines), gradient


def break_lesson(examples: Sequence[Example], zone_network: Network) -> Lesson | None:
    lines = Lines([document_of(example.message) for example in examples])
    shares = softmax(zone_network.scores(zone_rows(lines)))
    labelled = _labelled_zones(lines, examples)
    found = find_breaks(lines, np.where(labelled == UNSETTLED, choose_zones(lines, shares), labelled))
    places = zip(lines.message[found.after].tolist(), lines.number[found.after].tolist(), strict=True)
    verdicts = np.array([examples[message].label.get("breaks", {}).get(line, "") for message, line in places], "U4")
    if not np.any(verdicts != ""):
        return None

    def gradient(scores: Floats) -> Floats:
        slope: Floats = (sigmoid(scores) - (verdicts == "join")[:, None]) * (verdicts != "")[:, None]
        return slope

    return break_rows(lines, found, shares), gradient


def key_lesson(examples: Sequence[Example], normalizer: Normalizer) -> Lesson | None:
    corrections = [Correction(zones_by_line(example.label.get("zones", []))) for example in examples]
    records = normalizer.laid_out([example.message for example in examples], corrections)
    messages, is_key = [], []
    for example, record in zip(examples, records, strict=True):
        if (key := example.label.get("key")) and (candidates := candidates_of(record)):
            lines = record["body"].split("\n")
            pairs = zip(candidates.paragraphs, candidates.sentences, strict=True)
            spans = [sentence_lines(lines, record["paragraphs"][number], sentence) for number, sentence in pairs]
            hits = [(first, last) == tuple(key) for first, last in spans]
            hits = hits if any(hits) else [first <= key[1] and key[0] <= last for first, last in spans]
            if any(hits):
                messages.append(candidates)
                is_key += hits
    if not messages:
        return None
    message = np.repeat(np.arange(len(messages)), [len(each.sentences) for each in messages])
    starts = np.flatnonzero(changes(message))

    def gradient(scores: Floats) -> Floats:
        powers = np.exp(scores - np.maximum.reduceat(scores, starts)[message]) + np.float32(1e-12)
        wanted = powers * np.array(is_key)[:, None]
        slope: Floats = (
            powers / np.add.reduceat(powers, starts)[message] - wanted / np.add.reduceat(wanted, starts)[message]
        )
        return slope

    return key_rows(messages), gradient


def _labelled_zones(lines: Lines, examples: Sequence[Example]) -> Indices:
    zones = [zones_by_line(example.label.get("zones", [])) for example in examples]
    places = zip(lines.message.tolist(), lines.number.tolist(), strict=True)
    return np.array([_ZONE_NUMBERS[zones[at][line]] if line in zones[at] else UNSETTLED for at, line in places])
