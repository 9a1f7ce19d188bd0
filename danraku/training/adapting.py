"""Adapts a model to one list from a few labels or corrections, with no need of the training corpus.

A quarter of the labelled threads is held back. A network that does worse there than the one it started from is
thrown away, so the result is never measurably worse than the model that was given.
"""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from danraku.errors import DataError
from danraku.filters.pipeline import Normalizer
from danraku.models.text_model import TextModel
from danraku.training import fitting
from danraku.training.corpus import records_of
from danraku.training.labels import Example
from danraku.training.learner import Recipe
from danraku.training.scoring import Score, score_records
from danraku.training.tasks import break_lesson, key_lesson, zone_lesson

LEAST_THREADS = 8
_HELD_BACK_SHARE = 0.25
_UNLABELLED_PER_LABELLED = 4
_MEASURES = {"zones": ("zone_accuracy", "content_kept"), "breaks": ("break_accuracy",), "key": ("key_accuracy",)}
"""By network, what must not fall. The names of the networks are those of their labels."""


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

    old = best = _scores(model, check)
    new, adopted = dict(old), {}
    for part, measures in _MEASURES.items():
        if labelled := fitting.having(part, learn):
            others = [example for example in learn if not example.label.get(part)]
            anchors = random.sample(others, min(len(others), _UNLABELLED_PER_LABELLED * len(labelled)))
            candidate = _tuned(model, part, labelled, anchors)
            scores = _scores(candidate, check)
            measured = [measure for measure in measures if measure in scores]
            new |= {measure: scores[measure] for measure in measured}
            adopted[part] = bool(measured) and all(scores[each].value >= best[each].value for each in measured)
            if adopted[part]:
                model, best = candidate, scores
    return Adaptation(model, old, new, adopted)


def _scores(model: TextModel, examples: Sequence[Example]) -> dict[str, Score]:
    return score_records(examples, records_of(examples, Normalizer(model=model)))


def _gentle(recipe: Recipe) -> Recipe:
    return dataclasses.replace(recipe, epochs=6, batch=16, layer_rate=recipe.layer_rate / 15, weight_decay=0)


def _tuned(model: TextModel, part: str, labelled: list[Example], anchors: list[Example]) -> TextModel:
    normalizer = Normalizer(model=model)
    courses: dict[str, tuple[Recipe, list[Example], fitting.Teaching]] = {
        "zones": (fitting.ZONES, labelled + anchors, lambda batch: zone_lesson(batch, model.zones)),
        "breaks": (fitting.BREAKS, labelled + anchors, lambda batch: break_lesson(batch, model.zones, model.breaks)),
        "key": (fitting.KEY, labelled, lambda batch: key_lesson(batch, normalizer)),
    }
    recipe, examples, teaching = courses[part]
    network = fitting.fit_network(_gentle(recipe), [(examples, teaching)], start=getattr(model, part))
    return dataclasses.replace(model, **{part: network})
