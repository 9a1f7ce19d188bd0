"""Static word vectors for Japanese and English, distilled from a multilingual encoder by `danraku.training.vectors`.

A text's vector is the sum of its words' vectors, scaled to length 1, so a dot product is a cosine. A word's length
is its weight: particles count for little. Word order, and so the scope of a negation, is lost. A word outside the
vocabulary is made of the known words inside it, plus a direction of its own, so that it matches itself best. The
file holds checksums of the words, not the words.
"""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from hashlib import shake_128
from typing import Final
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from danraku.models.tokenizer import Token, get_tokenizer
from danraku.models.weights import SHIPPED, Arrays, load_arrays

PATH: Final = SHIPPED / "vectors.npz"

Matrix = NDArray[np.float32]

_LONGEST_PART: Final = 12
_LONGEST_COMPOUND: Final = 48
_OWN_SHARE: Final = 0.6
_WORDS_AT_ONCE: Final = 4096


class Vectors:
    def __init__(self, arrays: Arrays) -> None:
        self._keys: NDArray[np.uint32] = arrays["keys"]
        self._table: NDArray[np.int8] = arrays["table"]
        self._scales: Matrix = arrays["scales"].astype(np.float32)
        self._unknown_length = float(arrays["unknown_length"])
        self.dimensions: int = self._table.shape[1]
        self.version = f"{crc32(self._scales.tobytes()):08x}"
        """Differs between builds. Stored vectors of another version must be computed again."""
        self._vector = lru_cache(maxsize=1 << 14)(self._find_vector)

    def __contains__(self, word: str) -> bool:
        return self._row(fold(word)) is not None

    def encode(self, texts: Iterable[str]) -> Matrix:
        """One row of length 1 for each text; zeros for a text without words."""
        tokenizer = get_tokenizer()
        return self.encode_words(words_of(tokenizer.tokens(unicodedata.normalize("NFKC", text))) for text in texts)

    def encode_words(self, texts: Iterable[Sequence[str]]) -> Matrix:
        """As `encode`, for texts that are already dictionary forms: `words_of(tokens)`, or only content words."""
        return unit_rows(self._stack([self._sum(words) for words in texts]))

    def of_words(self, words: Iterable[str]) -> Matrix:
        """One row for each dictionary form, with its weight as its length. `unit_rows` takes the weights out."""
        return self._stack(list(map(self._vector, words)))

    def _stack(self, rows: list[Matrix]) -> Matrix:
        return np.array(rows, dtype=np.float32).reshape(len(rows), self.dimensions)

    def _sum(self, words: Sequence[str]) -> Matrix:
        total = np.zeros(self.dimensions, dtype=np.float32)
        for start in range(0, len(words), _WORDS_AT_ONCE):
            total += self.of_words(words[start : start + _WORDS_AT_ONCE]).sum(axis=0)
        return total

    def _row(self, word: str) -> int | None:
        key = np.uint32(key_of(word))
        row = int(self._keys.searchsorted(key))
        return row if row < len(self._keys) and self._keys[row] == key else None

    def _find_vector(self, word: str) -> Matrix:
        word = fold(word)
        if (row := self._row(word)) is not None:
            known: Matrix = self._table[row] * self._scales[row]
            return known
        noise = np.frombuffer(shake_128(word.encode(errors="replace")).digest(self.dimensions), dtype=np.int8)
        parts = self._parts(word) if len(word) <= _LONGEST_COMPOUND else []
        own, inherited = unit_rows(self._stack([noise + np.float32(0.5), self._scales[parts] @ self._table[parts]]))
        vector: Matrix = unit_rows(_OWN_SHARE * own + inherited) * np.float32(self._unknown_length)
        return vector

    def _parts(self, word: str) -> list[int]:
        """Rows of the longest known words from left to right. A kanji means something alone; two letters do not."""
        rows, start = [], 0
        while start < len(word):
            shortest = 1 if word[start] >= "\u4e00" else 3
            for end in range(min(len(word), start + _LONGEST_PART), start + shortest - 1, -1):
                if (row := self._row(word[start:end])) is not None:
                    rows.append(row)
                    start = end
                    break
            else:
                start += 1
        return rows


@cache
def get_vectors() -> Vectors:
    """The shipped vectors, read once."""
    return Vectors(load_arrays(PATH))


def words_of(tokens: Iterable[Token]) -> list[str]:
    """The words that make up a text's vector."""
    return [token.base for token in tokens if token.pos != "記号"]


def fold(word: str) -> str:
    """One spelling for width, case, and a katakana word's last long vowel (サーバ, サーバー)."""
    word = unicodedata.normalize("NFKC", word).lower()
    return word[:-1] if len(word) > 3 and word[-1] == "ー" else word


def key_of(folded_word: str) -> int:
    return crc32(folded_word.encode(errors="replace"))


def unit_rows(matrix: Matrix) -> Matrix:
    """Each row scaled to length 1. A row of zeros stays so."""
    units: Matrix = matrix / np.maximum(np.linalg.norm(matrix, axis=-1, keepdims=True), np.float32(1e-12))
    return units
