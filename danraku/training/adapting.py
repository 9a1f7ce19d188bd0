"""Adapts a model to one list from a few labels or corrections, with no need of the training corpus.

A quarter of the labelled threads is held back. Each network is tuned at a few paces, and the old one stays unless a
new one is clearly better there: where a list has no habits of its own, so few labels only add noise. Habits of layout
are found apart, before the break network is tuned.

People correct what is wrong and pass over what is right, so by corrections alone any change would look like a gain.
What they left as it was in a corrected message therefore counts as confirmed.
"""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import NamedTuple

import numpy as np

from danraku.errors import DataError
from danraku.filters.pipeline import Normalizer
from danraku.filters.record import Record, zones_by_line
from danraku.models.text_model import TextModel
from danraku.training import fitting
from danraku.training.corpus import records_of
from danraku.training.labels import Example
from danraku.training.layout_habits import SILENT_WEIGHT, with_layout_habits
from danraku.training.learner import Recipe
from danraku.training.scoring import Score, hits_of, score_records
from danraku.training.tasks import break_lesson, key_lesson, zone_lesson

LEAST_THREADS = 8
_HELD_BACK_SHARE = 0.25
_CLEAR_GAIN = {"zones": 1, "breaks": 2, "key": 1}
"""In standard errors. Tuning breaks on a few labels does harm more often than good."""
_UNLABELLED_PER_LABELLED = 4
_MEASURES = {"zones": ("zone_accuracy", "content_kept"), "breaks": ("break_accuracy",), "key": ("key_accuracy",)}
"""By network, what must not fall. The names of the networks are those of their labels."""


class _Pace(NamedTuple):
    """Learning rates, as shares of those that fit a network from nothing."""

    words: float
    layers: float


_PACES = (_Pace(0.15, 0.01), _Pace(1.5, 0.1))
"""For small shifts, and for habits."""


@dataclass(slots=True)
class Adaptation:
    model: TextModel
    old: dict[str, Score]
    new: dict[str, Score]
    """Of the adapted networks on the held-back labels, before any was thrown away."""
    adopted: dict[str, bool]
    """For each network that had labels to learn from."""


def adapt(model: TextModel, examples: Sequence[Example]) -> Adaptation:
    """Examples with no label are welcome: they show the model what not to change."""
    random = Random(0)
    threads = sorted({example.thread for part in _MEASURES for example in fitting.having(part, examples)})
    if len(threads) < LEAST_THREADS:
        raise DataError(f"{len(threads)} threads have labels or corrections; at least {LEAST_THREADS} are needed")
    held_back = set(random.sample(threads, round(len(threads) * _HELD_BACK_SHARE)))
    check = [example for example in examples if example.thread in held_back]
    learn = [example for example in examples if example.thread not in held_back and example.message.body.strip()]

    start, old = model, score_records(check, _records(model, check))
    new, adopted = dict(old), {}
    for part, measures in _MEASURES.items():
        if labelled := _confirmed(start, part, learn):
            others = [example for example in learn if not example.label.get(part)]
            anchors = random.sample(others, min(len(others), _UNLABELLED_PER_LABELLED * len(labelled)))
            habits = with_layout_habits(model, fitting.having(part, learn)) if part == "breaks" else None
            if habits:
                model = dataclasses.replace(model, breaks=habits)
            candidates = [_tuned(model, part, labelled, anchors, pace) for pace in _PACES]
            said, whole = fitting.having(part, check), _confirmed(start, part, check)
            before = _records(model, said)
            gains = [_gain(before, _records(candidate, said), said, whole, measures) for candidate in candidates]
            best = candidates[gains.index(max(gains))]
            if is_clear := max(gains) >= _CLEAR_GAIN[part]:
                model = best
            adopted[part] = is_clear or bool(habits)
            scores = score_records(check, _records(model if adopted[part] else best, check))
            new |= {measure: scores[measure] for measure in measures if measure in scores}
    return Adaptation(model, old, new, adopted)


def _records(model: TextModel, examples: Sequence[Example]) -> list[Record]:
    return records_of(examples, Normalizer(model=model))


def _confirmed(model: TextModel, part: str, examples: Sequence[Example]) -> list[Example]:
    """Those with labels of this kind. The model's own verdict stands wherever their labels are silent."""
    labelled, confirmed = fitting.having(part, examples), []
    for example, record in zip(labelled, _records(model, labelled), strict=True):
        label = example.label.copy()
        if part == "zones":
            zones = zones_by_line(record["zones"]) | zones_by_line(label["zones"])
            label["zones"] = [(line, line, zone) for line, zone in zones.items()]
        elif part == "breaks":
            label["breaks"] = {each["line"]: "join" if each["joined"] else "keep" for each in record["breaks"]}
            label["breaks"] |= example.label["breaks"]
        confirmed.append(dataclasses.replace(example, label=label))
    return confirmed


def _gain(
    before: list[Record],
    after: list[Record],
    labelled: list[Example],
    confirmed: list[Example],
    measures: Sequence[str],
) -> float:
    """Of the first measure, in standard errors over messages; none if any measure falls."""
    changes = []
    for measure in measures:
        said, whole = (
            np.subtract(hits_of(each, after, measure), hits_of(each, before, measure)) for each in (labelled, confirmed)
        )
        changes.append(said + SILENT_WEIGHT * (whole - said))
    if not changes[0].any() or any(change.sum() < 0 for change in changes):
        return 0
    return float(changes[0].sum() / np.linalg.norm(changes[0]))


def _tuned(model: TextModel, part: str, labelled: list[Example], anchors: list[Example], pace: _Pace) -> TextModel:
    normalizer = Normalizer(model=model)
    courses: dict[str, tuple[Recipe, list[Example], fitting.Teaching]] = {
        "zones": (fitting.ZONES, labelled + anchors, lambda batch: zone_lesson(batch, model.zones)),
        "breaks": (fitting.BREAKS, labelled + anchors, lambda batch: break_lesson(batch, model.zones, model.breaks)),
        "key": (fitting.KEY, labelled, lambda batch: key_lesson(batch, normalizer)),
    }
    recipe, examples, teaching = courses[part]
    table_rate, layer_rate = recipe.table_rate * pace.words, recipe.layer_rate * pace.layers
    recipe = dataclasses.replace(
        recipe, epochs=6, batch=16, weight_decay=0, table_rate=table_rate, layer_rate=layer_rate
    )
    network = fitting.fit_network(recipe, [(examples, teaching)], start=getattr(model, part))
    return dataclasses.replace(model, **{part: network})
