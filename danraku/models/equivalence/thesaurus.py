"""What is known of a word: its standard spelling, its synonyms, how rare it is, and its semantic category.

Spellings and synonyms come from SudachiDict, frequencies from wordfreq, and categories are clusters of the shipped
vectors. The file holds checksums of the words, not the words.
"""

import re
from functools import cache, lru_cache
from typing import Final, NamedTuple

import numpy as np

from danraku.models.vectors import fold, get_vectors, key_of
from danraku.models.weights import SHIPPED, Arrays, load_arrays

PATH: Final = SHIPPED / "thesaurus.npz"

RAREST: Final = 7.0
_ENGLISH_ENDING = re.compile(r"(?<=[a-z]{3})(?:(?<=([bdgmnprt]))\1(?:ing|ed)|i?e[sd]|ing|(?<![su])s|e|y)$")


class Entry(NamedTuple):
    key: int
    """The same for all spellings of a word."""
    groups: frozenset[int]
    """Words that share a group are synonyms."""
    rarity: float
    """The negative common logarithm of its frequency in general text."""


@cache
def _arrays() -> Arrays:
    return load_arrays(PATH)


def look_up(word: str) -> Entry:
    word, arrays = fold(word), _arrays()
    key = key_of(word)
    stem = key_of(_ENGLISH_ENDING.sub("", word)) if word.isascii() else None
    row = int(arrays["keys"].searchsorted(np.uint32(key)))
    if row == len(arrays["keys"]) or arrays["keys"][row] != key:
        return Entry(stem or key, frozenset(), RAREST)
    groups = frozenset(filter(None, arrays["groups"][row].tolist()))
    return Entry(stem or int(arrays["standard"][row]) or key, groups, int(arrays["rarity"][row]) / 10)


@lru_cache(maxsize=1 << 14)
def category(word: str, *, noun: bool) -> int:
    """The nearest cluster of nouns, or of verbs and adjectives."""
    return int((_arrays()["nouns" if noun else "predicates"] @ get_vectors().of_words([word])[0]).argmax())
