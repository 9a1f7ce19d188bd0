"""A question as search sees it. Pure. Any string is plain text: there are no operators, quotes or wildcards."""

import re
from collections.abc import Iterable, Sequence
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from danraku.knowledge.search.document import FULL, Document
from danraku.models.terms import (
    Word,
    letter_groups,
    located,
    normalised,
    topic_vector,
    word_pairs,
    wording_vector,
    words_in,
)
from danraku.models.vectors import Matrix, get_vectors

LONGEST_QUERY: Final = 2000
"""The characters that are read."""

_MOST_WORDS, _MOST_PAIRS, _TELLING_PAIRS = 32, 40, 5
_PARTS, _WORD_PAIRS, _COVER, _VERBATIM = 0.8, 0.5, 1.1, 0.8
_KATAKANA = re.compile("[ァ-ヺーｦ-ﾟ]+")
_LONGEST_LOANWORD: Final = 16


class Weights(NamedTuple):
    terms: Matrix
    words: Matrix


class Comparison(NamedTuple):
    """Of the question with each of some documents."""

    words: NDArray[np.bool_]
    """Which of its words the document holds."""
    cover: Matrix
    """Their share of the question, rare words counting most."""
    scores: Matrix


class Query:
    def __init__(self, question: str) -> None:
        self.text = normalised(question[:LONGEST_QUERY])[:LONGEST_QUERY]
        words = words_in(self.text)
        chosen = {word.key: word for word in words if word.content} or {word.key: word for word in words}
        worth = np.linalg.norm(get_vectors().of_words(word.base for word in chosen.values()), axis=1)
        heaviest = np.sort(np.argsort(-worth, kind="stable")[:_MOST_WORDS])
        self.words: list[Word] = [word for place, word in enumerate(chosen.values()) if place in heaviest]
        """Its content words; all of its words if it has none."""
        self._worth = worth[heaviest]
        self.vectors = np.concatenate([topic_vector(words), wording_vector(words)])
        """As a document's."""

        # The dictionary cuts a loanword that it lacks, アップロード, into pieces that mean little inside another.
        runs = {word.key: _katakana_around(self.text, start, end) for start, end, word in located(self.text)}
        self._loanwords = {word.key: runs[word.key] for word in self.words if len(runs[word.key]) > len(word.surface)}
        self._pieces = [
            [*word.parts, *letter_groups(self._loanwords.get(word.key, word.surface))] for word in self.words
        ]
        pieces = _first([*(key for each in self._pieces for key in each), *letter_groups(self.text)], 2 * _MOST_PAIRS)
        families = [[word.key for word in self.words], pieces, _first(word_pairs(words), _MOST_PAIRS)]
        self.terms = np.unique(np.array([key for family in families for key in family], dtype=np.uint32))
        self._families = [self.terms.searchsorted(np.array(family, dtype=np.uint32)) for family in families]

    def weights(self, holders: NDArray[np.intp], total: int) -> Weights:
        """`holders` of the `total` entries have each of `terms`."""
        rarities = np.log1p((total - holders + 0.5) / (holders + 0.5)).astype(np.float32)
        words, pieces, pairs = self._families
        weights = Weights(np.zeros(len(self.terms), dtype=np.float32), _shares(rarities[words] * self._worth))
        weights.terms[words] = weights.words
        weights.terms[pieces] += _PARTS * _shares(rarities[pieces])
        weights.terms[pairs] += _WORD_PAIRS * _shares(rarities[pairs])
        return weights

    def compare(self, documents: Sequence[Document], weights: Weights) -> Comparison:
        strengths, pairs = self._strengths(documents), self._families[2]
        words = self._found_words(strengths)
        cover = (words * weights.words).sum(axis=1)
        # All the pairs together are the very message or name that was asked for, however long the text around it.
        verbatim = ((strengths[:, pairs] > 0) * _shares(weights.terms[pairs])).sum(axis=1) ** 2
        verbatim *= min(len(pairs), _TELLING_PAIRS) ** 0.5
        return Comparison(words, cover, (strengths * weights.terms).sum(axis=1) + _COVER * cover + _VERBATIM * verbatim)

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where any text has the question's words, in any spelling or inflection: starts and ends, to mark."""
        keys = {word.key for word in self.words}
        compounds = [set(pieces) for pieces in self._pieces if pieces]
        spans: list[tuple[int, int]] = []
        for start, end, word in located(text):
            pieces = {*word.parts, *letter_groups(word.surface)}
            if word.key in self._loanwords:
                run = normalised(_katakana_around(text, start, end))
                if len(run) > len(word.surface) and _short(self._loanwords[word.key]) not in _short(run):
                    continue
            if word.key in keys or not keys.isdisjoint(word.parts) or any(each <= pieces for each in compounds):
                touches = spans and spans[-1][1] >= start
                spans.append((spans.pop()[0] if touches else start, end))
        return spans

    def _strengths(self, documents: Sequence[Document]) -> Matrix:
        """Of each term in each document, from 0 to 1."""
        table = np.zeros((len(documents), len(self.terms)), dtype=np.float32)
        for row, document in zip(table, documents, strict=True):
            if len(document.terms):
                places = document.terms.searchsorted(self.terms).clip(max=len(document.terms) - 1)
                row[:] = (document.terms[places] == self.terms) * document.strengths[places]
        table /= FULL
        return table

    def _found_words(self, strengths: Matrix) -> NDArray[np.bool_]:
        """As a word, or in all of its pieces, as 会議室 holds 会議."""
        found: NDArray[np.bool_] = strengths[:, self._families[0]] > 0
        terms = set(self.terms.tolist())
        for column, pieces in enumerate(self._pieces):
            if pieces and terms.issuperset(pieces):
                found[:, column] |= strengths[:, self.terms.searchsorted(pieces)].all(axis=1)
        return found


def _katakana_around(text: str, start: int, end: int) -> str:
    """The run that a word is part of, as far as a loanword reaches. Empty if the word is not in katakana."""
    runs = _KATAKANA.finditer(text, max(start - _LONGEST_LOANWORD, 0), end + _LONGEST_LOANWORD)
    return next((run[0] for run in runs if run.start() <= start and end <= run.end()), "")


def _short(katakana: str) -> str:
    return katakana.replace("ー", "")


def _first(keys: Iterable[int], most: int) -> list[int]:
    return list(dict.fromkeys(keys))[:most]


def _shares(weights: Matrix) -> Matrix:
    return weights / max(float(weights.sum()), 1e-9)
