"""Fits the zone, break and key sentence networks from nothing."""

from collections.abc import Callable, Sequence
from random import Random
from zlib import crc32

import numpy as np
from scipy.optimize import brentq

from danraku.filters.pipeline import Normalizer
from danraku.models.network import Network
from danraku.models.text_model import TextModel
from danraku.training.dressing import Wardrobe
from danraku.training.labels import Example
from danraku.training.learner import Learner, Recipe
from danraku.training.tasks import Lesson, break_lesson, key_lesson, zone_lesson

ZONES = Recipe(table_bits=17, vector_size=16, width=96, outputs=9, epochs=5, table_rate=0.3)
BREAKS = Recipe(table_bits=18, vector_size=8, width=64, outputs=1, epochs=3, table_rate=0.03)
KEY = Recipe(table_bits=16, vector_size=8, width=32, outputs=1, epochs=5, table_rate=0.1)
_DRESSED_SHARE = 0.5

Teaching = Callable[[Sequence[Example]], Lesson | None]


def fit_network(
    recipe: Recipe,
    courses: Sequence[tuple[Sequence[Example], Teaching]],
    wardrobe: Wardrobe | None = None,
    start: Network | None = None,
) -> Network:
    """Each course is some examples and the way to make a lesson of a batch of them. Their batches are interleaved."""
    random, learner = Random(0), Learner(recipe, start)
    steps: list[tuple[Sequence[Example], Teaching]] = []
    for _ in range(recipe.epochs):
        epoch = []
        for examples, teaching in courses:
            order = random.sample(examples, len(examples))
            epoch += [(order[at : at + recipe.batch], teaching) for at in range(0, len(order), recipe.batch)]
        steps += random.sample(epoch, len(epoch))
    for done, (batch, teaching) in enumerate(steps):
        if wardrobe:
            batch = [wardrobe.dress(each, random) if random.random() < _DRESSED_SHARE else each for each in batch]
        if lesson := teaching(batch):
            learner.step(lesson.rows, lesson.gradient, pace=1 - done / len(steps))
    return learner.network()


def fit_text_model(train: Sequence[Example], dev: Sequence[Example], wardrobe: Wardrobe) -> TextModel:
    """The break network never learns from `dev`, which calibrates it."""
    zones = fit_network(ZONES, [(having("zones", [*train, *dev]), zone_lesson)], wardrobe)

    # Breaks are learnt beside zones that are as doubtful as those of unseen mail: from the other half's network.
    halves = [_half(train, side) for side in (0, 1)]
    others = [fit_network(ZONES, [(having("zones", half), zone_lesson)], wardrobe) for half in reversed(halves)]
    courses = [(having("breaks", half), _with_zones(other)) for half, other in zip(halves, others, strict=True)]
    breaks = fit_network(BREAKS, courses, wardrobe)
    breaks = calibrated(breaks, break_lesson(having("breaks", dev), others[0]))

    normalizer = Normalizer(model=TextModel(zones, breaks, key=breaks))
    key = fit_network(KEY, [(having("key", [*train, *dev]), lambda batch: key_lesson(batch, normalizer))], wardrobe)
    return TextModel(zones, breaks, key)


def having(field: str, examples: Sequence[Example]) -> list[Example]:
    return [example for example in examples if example.label.get(field) and example.message.body.strip()]


def calibrated(network: Network, unseen: Lesson | None) -> Network:
    """Scales the scores so that the log loss on mail that was not learnt from is least."""
    if unseen is None:
        return network
    scores = network.scores(unseen.rows)
    factor = brentq(lambda factor: float(np.vdot(unseen.gradient(scores * factor), scores)), 0.05, 5)
    return Network(network.arrays | {"sharpness": np.array(network.sharpness * factor, np.float32)})


def _half(examples: Sequence[Example], side: int) -> list[Example]:
    return [example for example in examples if crc32(example.thread.encode()) % 2 == side]


def _with_zones(zones: Network) -> Teaching:
    return lambda batch: break_lesson(batch, zones)
