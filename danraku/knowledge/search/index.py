"""What the store calls so that the search index, `duplicate_of` and `statements` follow the entries.

Whenever a thread is read, `prepare` and then `update` get all of its entries, changed or not. `reprocess` and `copy`
rebuild the index in just that way. Only masked text is indexed.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Final

from sqlalchemy import Connection, exists, func, select

from danraku.knowledge.entries import Draft, Statement, present
from danraku.knowledge.schema import documents, embeddings, entries, profiles, topics, unread_threads
from danraku.knowledge.search import postings, repeats
from danraku.knowledge.search.document import Document, document_of
from danraku.knowledge.sql import all_rows, delete_in, put, rows_in
from danraku.knowledge.statements import repeated_statements
from danraku.knowledge.threads import key_of
from danraku.models.duplicates.profile import PROFILE

POSTGRESQL_TABLES: Final = ("postings", documents.name, profiles.name, topics.name)
"""The index's tables there, which `forget` writes anew."""


@dataclass(slots=True)
class Prepared:
    """All of an entry's indexing that needs no database. It must pickle."""

    id: str
    statements: list[Statement]
    """Becomes the entry's `statements`."""
    answered: bool
    document: bytes
    question: repeats.Question


def prepare(drafts: Sequence[Draft]) -> list[Prepared]:
    """One for each masked draft. Pure: bulk work calls it in worker processes."""
    entries = (present(draft, {}) for draft in drafts)
    return [
        Prepared(
            entry["id"], statements, bool(entry["best_answer"]), document_of(entry).pack(), repeats.question_of(entry)
        )
        for entry, statements in zip(entries, repeated_statements(drafts), strict=True)
    ]


def update(connection: Connection, written: Sequence[Prepared], removed: Sequence[str]) -> None:
    """Runs in the transaction that has just written and removed these entries, in the writer's turn.

    The links of removed entries are gone already.
    """
    _update_documents(connection, written, removed)
    repeats.update(connection, {each.id: each.question for each in written}, removed)
    delete_in(connection, embeddings, "id", removed)


def purge(connection: Connection) -> None:
    """Runs in `forget`, in the writer's turn: the index must keep no trace of the text that it no longer indexes."""
    postings.compact(connection)


def faults(connection: Connection) -> Iterator[str]:
    """Entries of threads that wait to be read need no rows yet."""
    read = select(entries.c.id).where(~exists().where(unread_threads.c.id == entries.c.thread_id))
    for table in (documents, profiles):
        yield from (f"{table.name}: {id} is missing" for id in connection.scalars(read.except_(select(table.c.id))))
    for row in all_rows(connection, profiles):
        if len(row["data"]) != PROFILE.itemsize:
            yield f"profiles: the data of {row['id']} is damaged"
    for row in all_rows(connection, documents):
        if row["digest"] != _digest(bool(row["number"] % 2), row["data"]):
            yield f"documents: the data of {row['id']} is damaged"
        elif not postings.has(connection, row["number"], Document.unpack(row["data"])):
            yield f"postings: those of {row['id']} are missing"


def _digest(answered: bool, document: bytes) -> int:
    return key_of(bytes([answered]) + document)


def _update_documents(connection: Connection, written: Sequence[Prepared], removed: Collection[str]) -> None:
    digests = {each.id: _digest(each.answered, each.document) for each in written}
    stored = rows_in(connection, select(documents.c.id, documents.c.digest), documents.c.id, digests)
    unchanged = {id for id, digest in stored if digest == digests[id]}
    changed = [each for each in written if each.id not in unchanged]
    outdated = [*removed, *(id for id, _ in stored if id not in unchanged)]
    old = rows_in(connection, select(documents.c.number, documents.c.data), documents.c.id, outdated)
    last = connection.scalar(select(func.max(documents.c.number))) or 0
    postings.remove(connection, {number: Document.unpack(data) for number, data in old})
    delete_in(connection, documents, "id", outdated)
    # An odd number has an answer. Search sees only numbers at first, and must not lose that one among many copies.
    numbered = {2 * serial + each.answered: each for serial, each in enumerate(changed, last // 2 + 1)}
    rows = [
        {"number": number, "id": each.id, "digest": digests[each.id], "data": each.document}
        for number, each in numbered.items()
    ]
    put(connection, documents, rows)
    postings.add(connection, {number: Document.unpack(each.document) for number, each in numbered.items()})
