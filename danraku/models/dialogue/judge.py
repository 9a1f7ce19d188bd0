"""Classifiers over rows of measures. A row gets exactly the same probabilities alone and in a batch."""

from dataclasses import dataclass

import numpy as np

from danraku.models.network import Floats, softmax
from danraku.models.trees import Trees

_STEPS = 1024


def on_grid(values: Floats) -> Floats:
    """Products and sums of such values are exact in float64, whatever the order in which a BLAS adds."""
    rounded: Floats = (np.rint(values * _STEPS) / _STEPS).astype(np.float32)
    return rounded


@dataclass(frozen=True)
class Linear:
    weights: Floats
    """On the grid. A column for each class, or one for two classes; the last row is the bias."""

    def scores(self, rows: Floats) -> Floats:
        scores: Floats = (on_grid(rows).astype(np.float64) @ self.weights[:-1] + self.weights[-1]).astype(np.float32)
        return scores

    def probabilities(self, rows: Floats) -> Floats:
        return _shares(self.scores(rows))


@dataclass(frozen=True)
class Judge:
    """A linear model and boosted trees, averaged: they err in different places."""

    linear: Linear
    trees: Trees

    def probabilities(self, rows: Floats) -> Floats:
        return _shares(((self.linear.scores(rows) + self.trees.scores(on_grid(rows))) / 2).astype(np.float32))


def _shares(scores: Floats) -> Floats:
    """Of each class; with two classes, only of the second."""
    return softmax(scores) if scores.shape[1] > 1 else softmax(np.hstack([np.zeros_like(scores), scores]))[:, 1]
