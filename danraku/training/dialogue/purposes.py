"""Fits the network that reads a post sentence by sentence. It learns their purposes and the post's act together."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from danraku.filters.key_sentence import sentence_lines
from danraku.filters.record import Record
from danraku.models.arrays import Indices
from danraku.models.dialogue.purposes import PURPOSES, Sentences, sentences_of
from danraku.models.dialogue.turn import ACTS, Turn
from danraku.models.network import Floats, Network, softmax
from danraku.models.units import Hashes
from danraku.training.labels import Label
from danraku.training.learner import Learner, Recipe

UNKNOWN = -1
RECIPE = Recipe(
    table_bits=17,
    vector_size=16,
    width=64,
    outputs=len(PURPOSES) + len(ACTS),
    epochs=4,
    table_rate=0.6,
    table_damping=10,
    feature_dropout=0.45,
)


def labelled_purposes(record: Record, label: Label, turn: Turn) -> Indices:
    """For each sentence of the turn, the purpose of the line on which it ends."""
    lines, changes, found = record["body"].split("\n"), label.get("purposes", {}), {}
    for paragraph in record["paragraphs"] if changes else ():
        for sentence in paragraph["sentences"]:
            last = sentence_lines(lines, paragraph, sentence)[1]
            if start := max((line for line in changes if line <= last), default=None):
                found[sentence] = PURPOSES.index(changes[start])
    return np.array([found.get(sentence, UNKNOWN) for sentence in turn.sentences or [""]])


def fit_purposes(
    turns: Sequence[Turn], roles: Hashes, purposes: Sequence[Indices], acts: Indices, chosen: Indices
) -> Network:
    """Learns from the `chosen` posts."""
    learner, random = Learner(RECIPE), np.random.default_rng(0)
    order = np.concatenate([random.permutation(chosen) for _ in range(RECIPE.epochs)])
    for start in range(0, len(order), RECIPE.batch):
        batch = order[start : start + RECIPE.batch]
        sentences = sentences_of([turns[post] for post in batch], roles[batch])
        gradient = partial(_gradient, sentences, np.concatenate([purposes[post] for post in batch]), acts[batch])
        learner.step(sentences.rows, gradient, pace=1 - start / len(order))
    return learner.network()


def _gradient(sentences: Sentences, purposes: Indices, acts: Indices, scores: Floats) -> Floats:
    by_act = _slope(sentences.act_scores(scores), acts)[sentences.opens_post.cumsum() - 1] * sentences.act_weights
    return np.hstack([_slope(scores[:, : len(PURPOSES)], purposes), by_act])


def _slope(scores: Floats, wanted: Indices) -> Floats:
    slope: Floats = (softmax(scores) - (wanted[:, None] == np.arange(scores.shape[1]))) * (wanted != UNKNOWN)[:, None]
    return slope
