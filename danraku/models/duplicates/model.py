"""Finds the earlier questions that a question repeats. `danraku.training.duplicates` fits the model.

The result depends only on the question and its candidates: for each of its topics, the WINDOW latest earlier questions
that have that topic too.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice
from typing import Final, Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from danraku.models.duplicates.features import features_of
from danraku.models.duplicates.lexicon import Lexicon
from danraku.models.duplicates.profile import Profiles
from danraku.models.duplicates.shortlist import Pair, shortlist
from danraku.models.vectors import Matrix
from danraku.models.weights import SHIPPED, Arrays, load_arrays

PATH: Final = SHIPPED / "duplicates.npz"

WINDOW: Final = 32

# The labels hold few copies, and none in a crowd of copies.
_COPY_NEARNESS, _COPY_PROBABILITY = 0.97, 0.95
_PAIRS_AT_ONCE: Final = 256


@dataclass(frozen=True)
class Model:
    lexicon: Lexicon
    linear: NDArray[np.float64]
    """A weight for each feature, then the intercept."""
    threshold: float

    @cached_property
    def version(self) -> int:
        return crc32(self.linear.tobytes() + np.float64(self.threshold).tobytes())

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(Lexicon.from_arrays(arrays), arrays["linear"], float(arrays["cut"]))

    def to_arrays(self) -> Arrays:
        return self.lexicon.to_arrays() | {"linear": self.linear, "cut": np.array(self.threshold)}

    def links(
        self, profiles: Profiles, candidates: Iterable[tuple[int, Sequence[int]]]
    ) -> Iterator[tuple[Pair, float]]:
        """The duplicates among each question's candidates, with their probabilities."""
        pairs = (pair for later, earlier in candidates for pair in shortlist(profiles, later, earlier))
        while some := list(islice(pairs, _PAIRS_AT_ONCE)):
            least = [_COPY_PROBABILITY * (pair.near >= _COPY_NEARNESS) for pair in some]
            found = probabilities(self.linear, features_of(profiles, some)).clip(least).round(4).tolist()
            yield from (link for link in zip(some, found, strict=True) if link[1] >= self.threshold)


def probabilities(linear: NDArray[np.float64], features: Matrix) -> NDArray[np.float64]:
    found: NDArray[np.float64] = 1 / (1 + np.exp(-(features * linear[:-1]).sum(axis=-1) - linear[-1]))
    return found


@cache
def get_model() -> Model:
    return Model.from_arrays(load_arrays(PATH))
