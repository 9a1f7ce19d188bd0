"""Finds the earlier questions that a question repeats. `danraku.training.duplicates` fits the model.

The result depends only on the question and its candidates: for each of its topics, the WINDOW latest earlier questions
that have that topic too.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice
from typing import Final, NamedTuple, Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from danraku.models.duplicates.features import nearness, pair_features
from danraku.models.duplicates.lexicon import Lexicon
from danraku.models.duplicates.profile import Profiles
from danraku.models.trees import Trees
from danraku.models.vectors import Matrix
from danraku.models.weights import SHIPPED, Arrays, load_arrays

PATH: Final = SHIPPED / "duplicates.npz"

WINDOW: Final = 32
MOST_LINKS: Final = 12

_LEAST_NEARNESS: Final = 0.3
_CROWD: Final = slice(2, 10)
# Within these bounds, a nearly empty archive does not make any two questions alike, nor a crowd of copies unlike.
_THINNEST_CROWD, _DENSEST_CROWD = 0.2, 0.5
# The labels hold few copies, and none in a crowd of copies.
_COPY_NEARNESS, _COPY_PROBABILITY = 0.97, 0.95
_PAIRS_AT_ONCE: Final = 256


class Pair(NamedTuple):
    """Two places in an array of profiles."""

    earlier: int
    later: int
    near: float
    crowd: float


def shortlist(profiles: Profiles, later: int, candidates: Sequence[int]) -> tuple[list[Pair], float]:
    """The candidates worth a closer look, and the crowd. Of equally near ones, the first win."""
    near = nearness(profiles[list(candidates)], profiles[later])
    order = np.argsort(-near, kind="stable")
    others = np.full(_CROWD.stop, _THINNEST_CROWD)
    others[: len(order)] = near[order[: _CROWD.stop]].clip(_THINNEST_CROWD, _DENSEST_CROWD)
    crowd = float(others[_CROWD].mean())
    nearest = (place for place in order[:MOST_LINKS] if near[place] >= _LEAST_NEARNESS)
    return [Pair(candidates[place], later, float(near[place]), crowd) for place in nearest], crowd


def features_of(profiles: Profiles, pairs: Sequence[Pair], lexicon: Lexicon) -> Matrix:
    earlier, later, near, crowd = map(np.array, zip(*pairs, strict=True))
    return pair_features(profiles[earlier], profiles[later], near, crowd, lexicon)


@dataclass(frozen=True)
class Model:
    lexicon: Lexicon
    trees: Trees
    linear: NDArray[np.float64]
    """A weight for each feature, then the intercept. Its log odds are averaged with the trees'."""
    threshold: float

    @cached_property
    def version(self) -> int:
        return crc32(self.linear.tobytes() + np.float64(self.threshold).tobytes())

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(Lexicon.from_arrays(arrays), Trees.from_arrays(arrays), arrays["linear"], float(arrays["cut"]))

    def to_arrays(self) -> Arrays:
        return (
            self.lexicon.to_arrays() | self.trees.to_arrays() | {"linear": self.linear, "cut": np.array(self.threshold)}
        )

    def probabilities(self, features: Matrix) -> NDArray[np.float64]:
        odds = (features * self.linear[:-1]).sum(axis=1) + self.linear[-1] + self.trees.scores(features)[:, 0]
        probabilities: NDArray[np.float64] = 1 / (1 + np.exp(-odds / 2))
        return probabilities

    def links(
        self, profiles: Profiles, candidates: Iterable[tuple[int, Sequence[int]]]
    ) -> Iterator[tuple[Pair, float]]:
        """The duplicates among each question's candidates, with their probabilities."""
        pairs = (pair for later, earlier in candidates for pair in shortlist(profiles, later, earlier)[0])
        while some := list(islice(pairs, _PAIRS_AT_ONCE)):
            least = [_COPY_PROBABILITY * (pair.near >= _COPY_NEARNESS) for pair in some]
            probabilities = self.probabilities(features_of(profiles, some, self.lexicon)).clip(least).round(4).tolist()
            yield from (link for link in zip(some, probabilities, strict=True) if link[1] >= self.threshold)


@cache
def get_model() -> Model:
    return Model.from_arrays(load_arrays(PATH))
