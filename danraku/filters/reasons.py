"""Says why the model judged each break as it did, by taking one piece of evidence away at a time."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from danraku.filters.judge import LINES_AT_ONCE
from danraku.filters.pipeline import Normalizer
from danraku.filters.record import ZONES, Record
from danraku.filters.zones import choose_zones, document_of
from danraku.mail.message import Message
from danraku.models.break_features import Evidence, break_features, find_breaks
from danraku.models.lines import Lines

_MOST_REASONS = 3
_LEAST_WEIGHT = 0.1
_EXCERPT = 12


class Reason(NamedTuple):
    text: str
    weight: float
    """What it adds to the log-odds of joining."""


def break_reasons(normalizer: Normalizer, message: Message, record: Record) -> list[list[Reason]]:
    """The strongest reasons for each of the record's breaks. Only the first few thousand lines get any."""
    if not record["breaks"] or record["breaks"][0]["line"] > LINES_AT_ONCE:
        return [[] for _ in record["breaks"]]
    document = document_of(message)
    if normalizer.method != "default":
        from danraku.filters.paper_breaks import paper_reasons

        (judgement,) = normalizer.judge.judge([(document, None)])
        places = [(0, each["line"]) for each in record["breaks"]]
        found = paper_reasons(normalizer.method, [document.lines], [judgement.blocks], places)
        return [[Reason(*reason) for reason in reasons] for reasons in found]

    lines = Lines([replace(document, end=LINES_AT_ONCE)])
    shares = normalizer.judge.zone_shares(lines)
    zones = choose_zones(lines, shares)
    breaks, network = find_breaks(lines, zones), normalizer.model.breaks
    features = break_features(lines, breaks, shares)
    rows = features.rows()
    inputs = network.inputs(rows)
    full = network.scores_from(inputs, rows)[:, 0]
    sources = features.evidence_by_input(network.table.shape[1])
    weights = {}
    for evidence in Evidence:
        without = np.where([source is evidence for source in sources], network.arrays["usual"], inputs)
        weights[evidence] = (full - network.scores_from(without, rows)[:, 0]).tolist()

    explained = []
    for index, after in enumerate(breaks.after.tolist()):
        above, below = lines.row_texts[lines.row[after - 1]], lines.row_texts[lines.row[after]]
        details = {
            "ending": above[-_EXCERPT * (1 + above.isascii()) :],
            "opening": below[: _EXCERPT * (1 + below.isascii())],
            "above": ZONES[zones[after - 1]],
            "below": ZONES[zones[after]],
        }
        reasons = [Reason(evidence.value.format_map(details), weights[evidence][index]) for evidence in Evidence]
        reasons.sort(key=lambda reason: -abs(reason.weight))
        explained.append([reason for reason in reasons[:_MOST_REASONS] if abs(reason.weight) >= _LEAST_WEIGHT])
    return explained + [[] for _ in record["breaks"][len(explained) :]]
