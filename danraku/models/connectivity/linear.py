"""Prediction by the SVM and the maximum entropy model: the log-odds of a join are a sum of feature weights.

A model holds hashes of its features and no words. A feature that it does not know weighs nothing.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache
from math import tanh
from pathlib import Path
from typing import Literal
from zlib import crc32

import numpy as np

from danraku.models.connectivity.features import Feature, FeatureSet, features_of, worded
from danraku.models.connectivity.sentence import Gap
from danraku.models.weights import SHIPPED, load_arrays, save_arrays

Learner = Literal["svm", "mem"]
Reason = tuple[str, float]
"""Plain words, and a weight that is positive for a join."""

_MOST_REASONS = 4


def hash_of(feature: Feature) -> int:
    return crc32("\t".join(feature).encode())


@dataclass(frozen=True)
class LinearModel:
    families: FeatureSet
    weights: dict[int, float]
    """By the hash of the feature."""
    bias: float

    @staticmethod
    def load(path: Path) -> "LinearModel":
        arrays = load_arrays(path)
        weights = dict(zip(arrays["hashes"].tolist(), arrays["weights"].tolist(), strict=True))
        return LinearModel(tuple(arrays["families"].tolist()), weights, float(arrays["bias"]))

    def save(self, path: Path) -> None:
        hashes = sorted(self.weights)
        arrays = {
            "families": np.array(self.families),
            "hashes": np.array(hashes, np.uint32),
            "weights": np.array([self.weights[each] for each in hashes], np.float16),
            "bias": np.array(self.bias, np.float16),
        }
        save_arrays(path, arrays)

    def probability(self, gap: Gap) -> float:
        log_odds = self.bias + sum([self.weights.get(hash_of(each), 0) for each in features_of(gap, self.families)])
        return 0.5 + 0.5 * tanh(log_odds / 2)

    def reasons(self, gap: Gap) -> list[Reason]:
        """The strongest first. The lengths of the opening make one reason, and so do a cue and its kind."""
        words: dict[Feature, list[str]] = defaultdict(list)
        totals: dict[Feature, float] = defaultdict(float)
        for kind, word in features_of(gap, self.families):
            weight = self.weights.get(hash_of((kind, word)), 0)
            group = (kind, word if kind.startswith("word") else "")
            totals[group] += weight
            if word and (weight or kind != "opening"):
                words[group].append(word)
        strongest = sorted(filter(totals.get, totals), key=lambda group: -abs(totals[group]))[:_MOST_REASONS]
        return [(worded(group[0], words[group]), totals[group]) for group in strongest]


def shipped_path(learner: Learner) -> Path:
    return SHIPPED / f"connectivity-{learner}.npz"


@cache
def shipped_model(learner: Learner) -> LinearModel:
    return LinearModel.load(shipped_path(learner))
