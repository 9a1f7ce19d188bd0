"""A small network that weighs each word by what it is, its neighbours, and whether the other sentence has it.

The words of each sentence pass through a dense layer and a window of three, and are summed twice: weighted by how
well they are matched, and by how badly. The four sums and the pair's features decide the relation.
`danraku.training.equivalence.network` fits the same layers with PyTorch.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from danraku.models.vectors import Matrix
from danraku.models.weights import Arrays


class Batch(NamedTuple):
    words: Matrix
    """A row for each word of each sentence in turn. The first column is how well the word is matched."""
    lengths: NDArray[np.intp]
    """Words in each sentence, at least one; two sentences for each pair."""
    features: Matrix


def squash(features: Matrix) -> Matrix:
    """Evens out counts, and makes a missing value unlike any other."""
    squashed: Matrix = np.nan_to_num(np.sign(features) * np.log1p(np.abs(features)), nan=-0.3)
    return squashed


def network_scores(members: Sequence[Arrays], batch: Batch) -> Matrix:
    """The mean over the members of the four relations' raw scores."""
    ends = np.cumsum(batch.lengths)
    starts = ends - batch.lengths
    matched, features = batch.words[:, :1], squash(batch.features)
    total = np.zeros((len(features), 4), dtype=np.float32)
    for weights in members:

        def layer(name: str, inputs: Matrix, weights: Arrays = weights) -> Matrix:
            outputs: Matrix = inputs @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]
            return outputs

        hidden = np.maximum(layer("word", batch.words), 0)
        before, after = np.roll(hidden, 1, axis=0), np.roll(hidden, -1, axis=0)
        before[starts] = after[ends - 1] = 0
        hidden += np.maximum(layer("window", np.hstack([before, hidden, after])), 0)
        sums = np.log1p(np.add.reduceat(np.hstack([hidden * (1 - matched), hidden * matched]), starts))
        standard = (features - weights["mean"]) / weights["spread"]
        total += layer("out", np.maximum(layer("pair", np.hstack([sums.reshape(len(features), -1), standard])), 0))
    total /= len(members)
    return total
