"""What the store calls so that the search index follows the entries.

Whenever a thread is read, `prepare` and then `update` get all of its entries, changed or not. `reprocess` and `copy`
rebuild the index in just that way. The index's tables are not copied, and `forget` runs VACUUM, which renumbers a
SQLite table that has no INTEGER PRIMARY KEY.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection

from danraku.knowledge.entries import Entry, Statement

POSTGRESQL_TABLES: tuple[str, ...] = ()
"""The index's tables there, which `forget` writes anew."""


@dataclass(slots=True)
class Prepared:
    """All of an entry's indexing that needs no database. It must pickle."""

    id: str
    statements: list[Statement] = field(default_factory=list)
    """Becomes the entry's `statements`."""


def prepare(entries: Sequence[Entry]) -> list[Prepared]:
    """One for each entry. Pure: bulk work calls it in worker processes. The entries are masked."""
    return [Prepared(entry["id"]) for entry in entries]


def update(connection: Connection, written: Sequence[Prepared], removed: Sequence[str]) -> None:
    """Runs in the transaction that has just written and removed these entries, in the writer's turn.

    It gives entries their `duplicate_of` through `danraku.knowledge.duplicates.replace_links`. The links of removed
    entries are gone already.
    """


def purge(connection: Connection) -> None:
    """Runs in `forget`, in the writer's turn: the index must keep no trace of the text that it no longer indexes."""
