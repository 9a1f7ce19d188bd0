"""Finds the entries that best fit a question.

The index names the entries that hold each term, and the likeliest few are then scored in full. A search reads one
snapshot, so it sees every mail that has been analysed. A Searcher may be shared between threads.
"""

from collections.abc import Sequence
from typing import Final

import numpy as np
from sqlalchemy import Connection, Text, cast, exists, func, select

from danraku.knowledge import reads
from danraku.knowledge.entries import Entry
from danraku.knowledge.reads import EVERYTHING, Filter
from danraku.knowledge.schema import documents, entries
from danraku.knowledge.search import postings
from danraku.knowledge.search.document import Document
from danraku.knowledge.search.postings import Numbers
from danraku.knowledge.search.query import Query
from danraku.knowledge.search.ranking import BY_STATUS, Candidate, Match, rank
from danraku.knowledge.search.semantic import Meanings
from danraku.knowledge.sql import rows_in
from danraku.knowledge.store import Store
from danraku.models.vectors import Matrix

_SCORED: Final = 150
_WEAK_SHARE: Final = 0.45
_FILTERED_FIRST: Final = 8

_DOCUMENTS: Final = select(documents.c.id, documents.c.data, entries.c.status, entries.c.instant).join_from(
    documents, entries, entries.c.id == documents.c.id
)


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
            weights = query.weights(holders, total)
            numbers = _allowed(connection, which, _likeliest(found, weights.terms), most)
            rows = {row.id: row for row in rows_in(connection, _DOCUMENTS, documents.c.number, numbers)}
            if likeness:
                nearest = likeness.nearest(connection, which)
                rows |= {row.id: row for row in rows_in(connection, _DOCUMENTS, documents.c.id, nearest - rows.keys())}
            if not rows:
                return []
            latest_first = sorted(rows.values(), key=lambda row: (-row.instant, row.id))
            candidates = [Candidate(row.id, row.status, Document.unpack(row.data)) for row in latest_first]
            cosines = likeness.of([row.id for row in latest_first]) if likeness else None
            ranked = rank(query, weights, candidates, cosines)[offset : offset + limit]
            hits = reads.entries_in(connection, (id for id, _ in ranked), mask=mask)
        return [{**entry, **match} for entry, (_, match) in zip(hits, ranked, strict=True)]


def _likeliest(found: Sequence[tuple[Numbers, Numbers]], weights: Matrix) -> Numbers:
    """All entries that hold a term, the likeliest first."""
    lists = [numbers for pair in found for numbers in pair]
    gains = np.outer(weights, [_WEAK_SHARE, 1]).ravel().repeat(list(map(len, lists)))
    numbers, places = np.unique(np.concatenate(lists), return_inverse=True)
    scores = np.bincount(places, gains) * np.where(numbers % 2, 1, BY_STATUS["open"])
    likeliest: Numbers = numbers[np.argsort(scores, kind="stable")[::-1]]
    return likeliest


def _allowed(connection: Connection, which: Filter, numbers: Numbers, most: int) -> list[int]:
    """The first `most` that pass the filter."""
    if conditions := which.conditions():
        # Listing all that pass is quick only where few do. Where many do, enough of them are among the first.
        first = numbers[: _FILTERED_FIRST * most]
        query = select(documents.c.number).where(exists().where(entries.c.id == documents.c.id, *conditions))
        passed = np.array([number for (number,) in rows_in(connection, query, documents.c.number, first.tolist())])
        if len(passed) < most and len(first) < len(numbers):
            listed = select(func.aggregate_strings(cast(documents.c.number, Text), " "))
            listed = listed.join_from(documents, entries, entries.c.id == documents.c.id).where(*conditions)
            passed = postings.numbers_in(connection.scalar(listed))
        numbers = numbers[np.isin(numbers, passed)]
    allowed: list[int] = numbers[:most].tolist()
    return allowed
