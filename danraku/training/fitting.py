"""Fits the zone, break and key sentence networks from nothing."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from random import Random
from zlib import crc32

import numpy as np

from danraku.errors import DataError
from danraku.filters.pipeline import Normalizer
from danraku.models.network import Network
from danraku.models.text_model import TextModel
from danraku.training.averaging import averaged
from danraku.training.dressing import Wardrobe
from danraku.training.labels import Example
from danraku.training.learner import Learner, Recipe
from danraku.training.tasks import Lesson, break_lesson, key_lesson, zone_lesson

ZONES = Recipe(table_bits=17, vector_size=16, width=64, outputs=9, epochs=5, table_rate=0.6, table_damping=30)
BREAKS = Recipe(table_bits=18, vector_size=4, width=32, outputs=1, epochs=3, table_rate=0.03)
_STIFF_BREAKS = replace(BREAKS, epochs=2, feature_dropout=0.1, hidden_dropout=0.2, layer_rate=0.002, weight_decay=2)
KEY = Recipe(table_bits=16, vector_size=4, width=16, outputs=1, epochs=4, batch=16, table_rate=0.03)
# Labels for breaks and keys are few and doubtful, and there the mean of several small networks beats one big one.
_BREAK_MEMBERS = (BREAKS, _STIFF_BREAKS) * 2
_KEY_MEMBERS = (KEY,) * 4
_DRESSED_SHARE = 0.5

Teaching = Callable[[Sequence[Example]], Lesson | None]
Courses = Sequence[tuple[Sequence[Example], Teaching]]


def fit_network(
    recipe: Recipe,
    courses: Courses,
    wardrobe: Wardrobe | None = None,
    start: Network | None = None,
    seed: int = 0,
) -> Network:
    """Each course is some examples and the way to make a lesson of a batch of them. Their batches are interleaved."""
    random, learner = Random(seed), Learner(recipe, start, seed)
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
    """`dev` calibrates the break model, which therefore does not learn from it."""
    zones = fit_network(ZONES, [(having("zones", [*train, *dev]), zone_lesson)], wardrobe)

    # Breaks are learnt beside zones that are as doubtful as those of unseen mail: from the other half's network.
    halves = [_half(train, side) for side in (0, 1)]
    others = [fit_network(ZONES, [(having("zones", half), zone_lesson)], wardrobe) for half in reversed(halves)]
    courses = [(having("breaks", half), _with_zones(other)) for half, other in zip(halves, others, strict=True)]
    breaks = _fit_mean(_BREAK_MEMBERS, courses, wardrobe, break_lesson(having("breaks", dev), others[0]))

    normalizer = Normalizer(model=TextModel(zones, breaks, key=breaks))
    teaching = partial(key_lesson, normalizer=normalizer)
    key = _fit_mean(_KEY_MEMBERS, [(having("key", [*train, *dev]), teaching)], wardrobe, teaching(having("key", dev)))
    return TextModel(zones, breaks, key)


def _fit_mean(recipes: Sequence[Recipe], courses: Courses, wardrobe: Wardrobe, check: Lesson | None) -> Network:
    if check is None:
        raise DataError("the dev split needs labelled breaks and key sentences")
    members = [fit_network(recipe, courses, wardrobe, seed=seed) for seed, recipe in enumerate(recipes)]
    return _calibrated(averaged([_calibrated(member, check) for member in members], len(check.rows.bags)), check)


def having(field: str, examples: Sequence[Example]) -> list[Example]:
    return [example for example in examples if example.label.get(field) and example.message.body.strip()]


def _calibrated(network: Network, check: Lesson) -> Network:
    """Scales the scores so that the log loss on `check` is least."""
    scores, factors = network.scores(check.rows), np.geomspace(0.1, 4, 100, dtype=np.float32)
    slopes = np.array([(check.gradient(scores * factor) * scores)[:, 0] for factor in factors])
    is_japanese = np.broadcast_to(check.rows.is_japanese, len(scores))
    languages = [rows if rows.any() else ~rows for rows in (~is_japanese, is_japanese)]
    best = factors[[np.abs(slopes[:, rows].sum(axis=1)).argmin() for rows in languages]]
    return Network(network.arrays | {"sharpness": network.sharpness * best})


def _half(examples: Sequence[Example], side: int) -> list[Example]:
    return [example for example in examples if crc32(example.thread.encode()) % 2 == side]


def _with_zones(zones: Network) -> Teaching:
    return lambda batch: break_lesson(batch, zones)
