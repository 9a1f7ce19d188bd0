"""Fits the zone, break and key sentence networks from nothing."""

from collections.abc import Callable, Container, Sequence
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
from danraku.training.dressing import Wardrobe, pare
from danraku.training.labels import Example
from danraku.training.learner import Learner, Recipe
from danraku.training.tasks import Lesson, break_lesson, key_lesson, shift_lesson, zone_lesson

ZONES = Recipe(table_bits=17, vector_size=16, width=64, outputs=9, epochs=7, table_rate=0.6, table_damping=30)
BREAKS = Recipe(table_bits=18, vector_size=4, width=32, outputs=1, epochs=3, table_rate=0.03)
_SLOW_BREAKS = replace(BREAKS, table_rate=0.012, layer_rate=0.004, feature_dropout=0.15, input_dropout=0.05)
KEY = Recipe(table_bits=16, vector_size=4, width=16, outputs=1, epochs=4, batch=16, table_rate=0.03)
# Labels for breaks and keys are few and doubtful, and there the mean of several small networks beats one big one.
_BREAK_MEMBERS = (_SLOW_BREAKS, replace(_SLOW_BREAKS, epochs=4, table_rate=0.02, feature_dropout=0.5))
_SHIFTS = replace(BREAKS, epochs=4, table_rate=0.08, layer_rate=0.004, input_dropout=0, hidden_dropout=0.05)
_SHIFT_MEMBERS = (_SHIFTS, replace(_SHIFTS, epochs=7, table_rate=0.05, feature_dropout=0.55))
_KEY_MEMBERS = (KEY, replace(KEY, epochs=3, table_rate=0.1), *[replace(KEY, epochs=6, feature_dropout=0.55)] * 2)
_SLICES = 8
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


def fit_text_model(real: Sequence[Example], others: Sequence[Example], wardrobe: Wardrobe) -> TextModel:
    """Only `real` mail calibrates: `others` may be tidier than what the model will meet."""
    everything = [*real, *others]
    paring = Random(0)
    course = (having("zones", everything), lambda batch: zone_lesson([pare(each, paring) for each in batch]))
    zones = fit_network(ZONES, [course], wardrobe)

    # Breaks are learnt beside zones that are as doubtful as those of unseen mail: from the other half's network.
    halves = [[example for example in everything if _slice(example) % 2 == side] for side in (0, 1)]
    doubtful = [fit_network(ZONES, [(having("zones", half), zone_lesson)], wardrobe) for half in reversed(halves)]
    courses, shift_courses = [], []
    for half, other in zip(halves, doubtful, strict=True):
        courses.append((having("breaks", half), partial(break_lesson, zone_network=other)))
        with_places = [each for each in half if each.label.get("breaks") or each.label.get("shifts")]
        shift_courses.append((with_places, partial(shift_lesson, zone_network=other, random=Random(0))))
    # The grades keep these members' probabilities true, so they need no threads held back.
    graded = [fit_network(each, shift_courses, wardrobe, seed=_SLICES + at) for at, each in enumerate(_SHIFT_MEMBERS)]
    calibrating = {example.thread for example in real}
    breaks = _fit_mean(_BREAK_MEMBERS, courses, wardrobe, calibrating, graded)

    teaching = partial(key_lesson, normalizer=Normalizer(model=TextModel(zones, breaks, key=breaks)))
    key = _fit_mean(_KEY_MEMBERS, [(having("key", everything), teaching)], wardrobe, calibrating)
    return TextModel(zones, breaks, key)


def _fit_mean(
    recipes: Sequence[Recipe],
    courses: Courses,
    wardrobe: Wardrobe,
    calibrating: Container[str],
    ready: Sequence[Network] = (),
) -> Network:
    """Each member leaves out another slice of the `calibrating` threads and is calibrated there, so none is wasted.

    Those that are `ready` join the mean as they are.
    """
    members = list(ready)
    for number, recipe in enumerate(recipes):
        seen, check = [], None
        for examples, teaching in courses:
            held = [each for each in examples if _slice(each) == number and each.thread in calibrating]
            threads = {each.thread for each in held}
            seen.append(([each for each in examples if each.thread not in threads], teaching))
            check = teaching(held) if held else check
        if check is None:
            raise DataError("too few threads have labelled breaks and key sentences")
        members.append(_calibrated(fit_network(recipe, seen, wardrobe, seed=number), check))
        bags = len(check.rows.bags)
    return averaged(members, bags)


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


def _slice(example: Example) -> int:
    return crc32(example.thread.encode()) % _SLICES
