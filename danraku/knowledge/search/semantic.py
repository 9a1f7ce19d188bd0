"""Search by meaning, with a sentence encoder of the `semantic` extra.

Only a process that searches loads the encoder: ingest and the daemon never do. It encodes the entries that have changed
before each search, and keeps their vectors in the knowledge base for the next process. Where it cannot write, it keeps
them in memory alone.
"""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Final, NamedTuple

import numpy as np
from sqlalchemy import Connection, func, select

from danraku.errors import ConfigError, TemporaryError
from danraku.knowledge import reads
from danraku.knowledge.entries import Draft, key_paragraph, text_of
from danraku.knowledge.reads import Filter
from danraku.knowledge.schema import embeddings, entries
from danraku.knowledge.sql import last_cursor, put, rows_in, slices, values_in
from danraku.knowledge.store import Store
from danraku.knowledge.threads import key_of
from danraku.models.terms import normalised
from danraku.models.vectors import Matrix

Encode = Callable[[Sequence[str]], Matrix]

_NEAREST: Final = 50
_LONGEST_TEXT: Final = 600
_SAVED_TOGETHER: Final = 256


class Likeness(NamedTuple):
    """The cosines of one question."""

    ids: Sequence[str]
    places: dict[str, int]
    cosines: Matrix

    def of(self, ids: Sequence[str]) -> Matrix:
        """Zero for an entry that has come since the question was encoded."""
        places = np.array([self.places.get(id, len(self.cosines)) for id in ids])
        cosines: Matrix = np.append(self.cosines, np.float32(0)).take(places, mode="clip")
        return cosines

    def nearest(self, connection: Connection, which: Filter) -> set[str]:
        ids, cosines = self.ids, self.cosines
        if conditions := which.conditions():
            ids = (
                connection.scalar(select(func.aggregate_strings(entries.c.id, " ")).where(*conditions)) or ""
            ).split()
            cosines = self.of(ids) if ids else cosines[:0]
        return {ids[place] for place in np.argsort(cosines)[-_NEAREST:]}


class Meanings:
    def __init__(self, store: Store, encoder: str) -> None:
        self._store = store
        self._key = key_of(encoder)
        self._encode = load_encoder(encoder)
        self._lock = threading.Lock()
        self._cursor = 0
        self._ids: list[str] = []
        self._places: dict[str, int] = {}
        self._vectors: Matrix = np.zeros_like(self._encode([""]))

    def likeness(self, question: str) -> Likeness:
        self.catch_up()
        with self._lock:
            cosines = self._vectors[: len(self._ids)] @ self._encode([question[:_LONGEST_TEXT]])[0]
        return Likeness(self._ids, self._places, cosines)

    def catch_up(self, advance: Callable[[int], object] = lambda count: None) -> None:
        """Every search does this. Call it at start to show progress: the first time takes minutes."""
        current = (embeddings.c.id == entries.c.id) & (embeddings.c.digest == entries.c.digest)
        query = select(entries.c.id, embeddings.c.vector).outerjoin_from(
            entries, embeddings, current & (embeddings.c.encoder == self._key)
        )
        with self._lock:
            with self._store.reading() as connection:
                cursor = last_cursor(connection)
                changed = connection.execute(query.where(entries.c.cursor > self._cursor)).all()
            missing = []
            for id, vector in changed:
                # A folder's model may have been replaced by one of another size.
                if vector and len(vector) == 2 * self._vectors.shape[1]:
                    self._hold(id, np.frombuffer(vector, "<f2").astype(np.float32))
                else:
                    missing.append(id)
            for ids in slices(missing, _SAVED_TOGETHER):
                self._encode_entries(ids)
                advance(len(ids))
            self._cursor = cursor

    def _encode_entries(self, ids: Sequence[str]) -> None:
        with self._store.reading() as connection:
            found = rows_in(connection, reads.STORED_ENTRIES.add_columns(entries.c.digest), entries.c.id, ids)
        vectors = self._encode([_gist(reads.draft_of(row.data, mask=True)) for row in found]).astype("<f2")
        rows = []
        for row, vector in zip(found, vectors, strict=True):
            self._hold(row.id, vector)
            rows.append({"id": row.id, "encoder": self._key, "digest": row.digest, "vector": vector.tobytes()})
        with suppress(TemporaryError, ConfigError), self._store.writing() as connection:
            unforgotten = values_in(connection, entries.c.id, entries.c.id, ids)
            put(connection, embeddings, [row for row in rows if row["id"] in unforgotten])

    def _hold(self, id: str, vector: Matrix) -> None:
        if id not in self._places:
            if len(self._ids) == len(self._vectors):
                self._vectors = np.concatenate([self._vectors, np.zeros_like(self._vectors)])
            self._places[id] = len(self._ids)
            self._ids.append(id)
        self._vectors[self._places[id]] = vector


def load_encoder(name: str) -> Encode:
    """Downloads the model, unless `name` is a folder or the model is cached."""
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError:
        raise ConfigError("search by meaning needs the semantic extra: in a clone, pip install '.[semantic]'") from None
    try:
        try:
            # Or every start would ask the hub, and wait for it where there is no network.
            model = SentenceTransformer(name, local_files_only=True)
        except (OSError, ValueError):
            model = SentenceTransformer(name)
    except (OSError, ValueError) as error:
        raise ConfigError(f"encoder {name}: {str(error).partition(chr(10))[0]}") from error
    return lambda texts: model.encode(list(texts), normalize_embeddings=True, show_progress_bar=False)


def _gist(draft: Draft) -> str:
    """An encoder reads only the first hundred words or so."""
    asked = key_paragraph(draft) or text_of(draft["question"]["sections"])
    text = asked if draft["topic"] in asked else f"{draft['topic']}\n{asked}"
    return normalised(text[:_LONGEST_TEXT])
