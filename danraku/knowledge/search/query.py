"""A question as search sees it. Pure. Any string is plain text: there are no operators, quotes or wildcards."""

from collections.abc import Iterable, Sequence
from typing import Final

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

_MOST_WORDS, _MOST_PAIRS = 32, 40
_PARTS, _WORD_PAIRS, _COVER, _VERBATIM, _TOPIC, _WORDING = 0.8, 0.6, 0.8, 1.2, 1.6, 1.0


class Query:
    def __init__(self, question: str) -> None:
        self.text = normalised(question[:LONGEST_QUERY])
        words = words_in(self.text)
        chosen = {word.key: word for word in words if word.content} or {word.key: word for word in words}
        worth = np.linalg.norm(get_vectors().of_words(word.base for word in chosen.values()), axis=1)
        heaviest = np.sort(np.argsort(-worth, kind="stable")[:_MOST_WORDS])
        self.words: list[Word] = [word for place, word in enumerate(chosen.values()) if place in heaviest]
        """Its content words; all of its words if it has none."""
        self._worth = worth[heaviest]
        self._vectors = np.concatenate([_TOPIC * topic_vector(words), _WORDING * wording_vector(words)])

        self._pieces = [[*word.parts, *letter_groups(word.surface)] for word in self.words]
        pieces = _first([*(key for each in self._pieces for key in each), *letter_groups(self.text)], 2 * _MOST_PAIRS)
        families = [[word.key for word in self.words], pieces, _first(word_pairs(words), _MOST_PAIRS)]
        self.terms = np.unique(np.array([key for family in families for key in family], dtype=np.uint32))
        self._families = [self.terms.searchsorted(np.array(family, dtype=np.uint32)) for family in families]

    def term_weights(self, holders: NDArray[np.intp], total: int) -> Matrix:
        """For each of `terms`, which `holders` of the `total` entries have."""
        rarities = _rarities(holders, total)
        words, pieces, pairs = self._families
        weights = np.zeros(len(self.terms), dtype=np.float32)
        weights[words] = _shares(rarities[words] * self._worth)
        weights[pieces] += _PARTS * _shares(rarities[pieces])
        weights[pairs] += _WORD_PAIRS * _shares(rarities[pairs])
        return weights

    def strengths(self, documents: Sequence[Document]) -> Matrix:
        """Of each term in each document, from 0 to 1."""
        table = np.zeros((len(documents), len(self.terms)), dtype=np.float32)
        for row, document in zip(table, documents, strict=True):
            if len(document.terms):
                places = document.terms.searchsorted(self.terms).clip(max=len(document.terms) - 1)
                row[:] = (document.terms[places] == self.terms) * document.strengths[places]
        table /= FULL
        return table

    def found_words(self, strengths: Matrix) -> NDArray[np.bool_]:
        """Which of `words` each document holds: as a word, or in all of its pieces, as 会議室 holds 会議."""
        found: NDArray[np.bool_] = strengths[:, self._families[0]] > 0
        for column, pieces in enumerate(self._pieces):
            if pieces and np.isin(pieces, self.terms).all():
                found[:, column] |= strengths[:, self.terms.searchsorted(pieces)].all(axis=1)
        return found

    def cover(self, found: NDArray[np.bool_], holders: NDArray[np.intp], total: int) -> Matrix:
        """The share of the question that each document holds, its rare words counting most."""
        cover: Matrix = (found * _shares(_rarities(holders, total)[self._families[0]] * self._worth)).sum(axis=1)
        return cover

    def relevance(self, documents: Sequence[Document], strengths: Matrix, weights: Matrix, cover: Matrix) -> Matrix:
        pairs = self._families[2]
        # All the pairs together are the very message or name that was asked for, however long the text around it.
        verbatim = ((strengths[:, pairs] > 0) * _shares(weights[pairs])).sum(axis=1) ** 2
        closeness = (np.array([document.vectors for document in documents]) * self._vectors).sum(axis=1) / 127
        scores: Matrix = (strengths * weights).sum(axis=1) + _COVER * cover + _VERBATIM * verbatim + closeness
        return scores

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where any text has the question's words, in any spelling or inflection: starts and ends, to mark."""
        keys = {word.key for word in self.words}
        compounds = [set(pieces) for pieces in self._pieces if pieces]
        spans: list[tuple[int, int]] = []
        for start, end, word in located(text):
            pieces = {*word.parts, *letter_groups(word.surface)}
            if word.key in keys or not keys.isdisjoint(word.parts) or any(each <= pieces for each in compounds):
                touches = spans and spans[-1][1] >= start
                spans.append((spans.pop()[0] if touches else start, end))
        return spans


def _first(keys: Iterable[int], most: int) -> list[int]:
    return list(dict.fromkeys(keys))[:most]


def _rarities(holders: NDArray[np.intp], total: int) -> Matrix:
    rarities: Matrix = np.log1p((total - holders + 0.5) / (holders + 0.5)).astype(np.float32)
    return rarities


def _shares(weights: Matrix) -> Matrix:
    return weights / max(float(weights.sum()), 1e-9)
