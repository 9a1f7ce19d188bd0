"""Finds the entries that best fit a question.

The index names the entries that hold each term, and the likeliest few are then scored in full. A search reads one
snapshot, so it sees every mail that has been analysed. A Searcher may be shared between threads.
"""

from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Final, TypedDict

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Text, cast, func, select

from danraku.knowledge import reads
from danraku.knowledge.entries import Entry
from danraku.knowledge.reads import EVERYTHING, Filter
from danraku.knowledge.schema import documents, entries
from danraku.knowledge.search import postings
from danraku.knowledge.search.document import Document
from danraku.knowledge.search.postings import Numbers
from danraku.knowledge.search.query import Query
from danraku.knowledge.search.semantic import Likeness, Meanings
from danraku.knowledge.sql import AnyRow, rows_in
from danraku.knowledge.store import Store
from danraku.models.vectors import Matrix

_SCORED: Final = 150
_WEAK_SHARE: Final = 0.45
_BY_STATUS: Final = {"solved": 1.02, "answered": 1.0, "open": 0.95}
_ENCODER: Final = 3.0
# An entry fits if it holds enough of the question's words, or fewer and a like meaning.
_FITTING_COVER, _FITTING_SCORE, _FITTING_COSINE = 0.6, 1.4, 0.65
_NEAR_SCORE, _SHARE_OF_BEST = 0.8, 0.3

_DOCUMENTS: Final = select(documents.c.id, documents.c.data, entries.c.status, entries.c.instant).join_from(
    documents, entries, entries.c.id == documents.c.id
)


class Match(TypedDict):
    score: float
    """Higher is better. It compares the hits of one question."""
    fits: bool
    """False if it is only among the nearest that there are."""
    matched: list[str]
    """The question's words that the entry holds. `Query.spans` finds them in its text."""


class Hit(Entry, Match):
    pass


class Searcher:
    def __init__(self, store: Store, encoder: str | None = None) -> None:
        """`encoder` names a sentence-transformers model, or its folder. Without it, none is loaded or downloaded."""
        self._store = store
        self.meanings = Meanings(store, encoder) if encoder else None

    def search(
        self, question: str | Query, which: Filter = EVERYTHING, *, offset: int = 0, limit: int = 10, mask: bool = True
    ) -> list[Hit]:
        """Best first. Empty when nothing comes near."""
        query = question if isinstance(question, Query) else Query(question)
        if not query.words:
            return []
        likeness = self.meanings.likeness(query.text) if self.meanings else None
        most = max(_SCORED, offset + limit)
        with self._store.reading() as connection:
            found = postings.holders(connection, query.terms)
            holders = np.array([len(weak) + len(strong) for weak, strong in found])
            total = connection.execute(select(func.count()).select_from(documents)).scalar_one()
            weights = query.term_weights(holders, total)
            numbers = _likeliest(found, weights, _allowed(connection, which), most)
            rows = {row.id: row for row in rows_in(connection, _DOCUMENTS, documents.c.number, numbers)}
            if likeness:
                nearest = likeness.nearest(connection, which)
                rows |= {row.id: row for row in rows_in(connection, _DOCUMENTS, documents.c.id, nearest - rows.keys())}
            if not rows:
                return []

            ranked = _rank(query, rows.values(), weights, holders, total, likeness)[offset : offset + limit]
            hits = reads.entries_in(connection, (id for id, _ in ranked), mask=mask)
        return [{**entry, **match} for entry, (_, match) in zip(hits, ranked, strict=True)]


def _rank(
    query: Query, rows: Iterable[AnyRow], weights: Matrix, holders: NDArray[np.intp], total: int, likeness: Likeness | None
) -> list[tuple[str, Match]]:
    """Of equal ones, the latest first."""
    candidates = sorted(rows, key=lambda row: (-row.instant, row.id))
    unpacked = [Document.unpack(row.data) for row in candidates]
    strengths = query.strengths(unpacked)
    words = query.found_words(strengths)
    cover = query.cover(words, holders, total)
    scores = query.relevance(unpacked, strengths, weights, cover)
    cosines = likeness.of([row.id for row in candidates]) if likeness else np.zeros_like(scores)
    fits = (cover >= _FITTING_COVER) | (words.any(axis=1) & (scores >= _FITTING_SCORE)) | (cosines >= _FITTING_COSINE)
    near = words.any(axis=1) & (scores >= _NEAR_SCORE)
    if not (fits | near).any():
        return []
    scores = (scores + _ENCODER * cosines) * [_BY_STATUS[row.status] for row in candidates]
    shown = fits | ((words.any(axis=1) | (cosines > 0)) & (scores >= _SHARE_OF_BEST * scores.max()))
    surfaces = [word.surface for word in query.words]
    return [
        (
            candidates[place].id,
            Match(score=round(float(scores[place]), 3), fits=bool(fits[place]), matched=list(compress(surfaces, words[place]))),
        )
        for place in np.argsort(-scores, kind="stable").tolist()
        if shown[place]
    ]


def _allowed(connection: Connection, which: Filter) -> Numbers | None:
    if not (conditions := which.conditions()):
        return None
    query = select(func.aggregate_strings(cast(documents.c.number, Text), " "))
    return postings.numbers_in(
        connection.scalar(query.join_from(documents, entries, entries.c.id == documents.c.id).where(*conditions))
    )


def _likeliest(
    found: Sequence[tuple[Numbers, Numbers]], weights: Matrix, allowed: Numbers | None, most: int
) -> list[int]:
    lists = [numbers for pair in found for numbers in pair]
    gains = np.outer(weights, [_WEAK_SHARE, 1]).ravel().repeat(list(map(len, lists)))
    numbers, places = np.unique(np.concatenate(lists), return_inverse=True)
    scores = np.bincount(places, gains) * np.where(numbers % 2, 1, _BY_STATUS["open"])
    if allowed is not None:
        kept = np.isin(numbers, allowed)
        numbers, scores = numbers[kept], scores[kept]
    likeliest: list[int] = numbers[np.argsort(scores, kind="stable")[-most:]].tolist()
    return likeliest
