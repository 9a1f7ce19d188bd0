"""Fits the zone, break and key sentence networks to labelled mail."""

from collections.abc import Callable, Sequence
from functools import partial
from random import Random

from danraku.filters.pipeline import Normalizer
from danraku.models.network import Network
from danraku.models.text_model import TextModel
from danraku.training.dressing import Wardrobe
from danraku.training.labels import Example
from danraku.training.learner import Learner, Recipe
from danraku.training.tasks import Lesson, break_lesson, key_lesson, zone_lesson

ZONES = Recipe(table_bits=17, vector_size=16, width=96, outputs=9, epochs=8)
BREAKS = Recipe(table_bits=18, vector_size=8, width=64, outputs=1, epochs=6)
KEY = Recipe(table_bits=16, vector_size=8, width=32, outputs=1, epochs=8)
_DRESSED_SHARE = 0.5


def fit_network(
    recipe: Recipe,
    examples: Sequence[Example],
    lesson_of: Callable[[Sequence[Example]], Lesson | None],
    wardrobe: Wardrobe | None = None,
    start: Network | None = None,
    seed: int = 0,
) -> Network:
    random, learner = Random(seed), Learner(recipe, seed, start)
    order = [example for _ in range(recipe.epochs) for example in random.sample(examples, len(examples))]
    for at in range(0, len(order), recipe.batch):
        batch = [
            wardrobe.dress(example, random) if wardrobe and random.random() < _DRESSED_SHARE else example
            for example in order[at : at + recipe.batch]
        ]
        if lesson := lesson_of(batch):
            learner.step(*lesson, pace=1 - at / len(order))
    return learner.network()


def fit_text_model(examples: Sequence[Example], wardrobe: Wardrobe) -> TextModel:
    zones = fit_network(ZONES, [each for each in examples if each.label.get("zones")], zone_lesson, wardrobe)
    with_breaks = [each for each in examples if each.label.get("breaks")]
    breaks = fit_network(BREAKS, with_breaks, partial(break_lesson, zone_network=zones), wardrobe)
    normalizer = Normalizer(model=TextModel(zones, breaks, key=breaks))
    with_key = [each for each in examples if each.label.get("key")]
    return TextModel(zones, breaks, fit_network(KEY, with_key, partial(key_lesson, normalizer=normalizer), wardrobe))
