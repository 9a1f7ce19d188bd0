"""What lists have taught about words: how much each says about a question, and which ones go together.

The weights are shipped, not counted in the knowledge base, so a question's profile never depends on other mail. A word
that the lexicon lacks counts as rare, and keeps its general vector.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from danraku.models.terms import Keys, Word
from danraku.models.vectors import Matrix, get_vectors, unit_rows
from danraku.models.weights import Arrays


@dataclass(frozen=True)
class Lexicon:
    keys: Keys
    """Sorted. The other arrays have one more row, for unknown words."""
    weights: Matrix
    vectors: Matrix

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        vectors = arrays["word_vectors"] * arrays["word_scales"].astype(np.float32)[:, None]
        return cls(arrays["word_keys"], arrays["word_weights"].astype(np.float32), vectors)

    def to_arrays(self) -> Arrays:
        scales = np.abs(self.vectors).max(axis=1, initial=1e-3) / 31
        return {
            "word_keys": self.keys,
            "word_weights": self.weights.astype(np.float16),
            "word_vectors": np.round(self.vectors / scales[:, None]).astype(np.int8),
            "word_scales": scales.astype(np.float16),
        }

    def rows(self, keys: Keys) -> NDArray[np.intp]:
        rows = self.keys.searchsorted(keys)
        return np.where(self.keys.take(rows, mode="clip") == keys, rows, len(self.keys))

    def describe(self, words: Sequence[Word]) -> tuple[Matrix, Matrix]:
        """The weight and the vector of each word."""
        rows = self.rows(np.array([word.key for word in words], dtype=np.uint32))
        vectors, unknown = self.vectors[rows], np.flatnonzero(rows == len(self.keys))
        vectors[unknown] = unit_rows(get_vectors().of_words(words[place].base for place in unknown.tolist()))
        return self.weights[rows], vectors
