"""Messages, entries and chunks in the order in which they last changed, from the start or since a cursor.

Every row has a `cursor`, and they rise. Whoever applies the rows in order, keeps the last cursor and asks again with
the same options, has an exact copy: nothing is skipped, whatever is written meanwhile. A row that is gone, or no longer
passes the filter, comes as a `Deletion`, at times for an id that the reader never saw. From the start, only what goes
during the export comes as one.

The iterators are lazy and hold no transaction between pages, so they may be read slowly or dropped.
"""

import heapq
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Literal, TypedDict, TypeVar

from sqlalchemy import ColumnElement, Connection, or_, select

from danraku.errors import UsageError
from danraku.knowledge import reads, schema
from danraku.knowledge.chunks import DEFAULT_MAX_CHARS, LEAST_MAX_CHARS, Chunk, chunk_id, chunks_of, count_chunks
from danraku.knowledge.dialogue import Status
from danraku.knowledge.entries import Entry
from danraku.knowledge.packing import unpack
from danraku.knowledge.reads import StoredMessage
from danraku.knowledge.schema import cursors, deletions
from danraku.knowledge.sql import AnyRow, Query, last_cursor, put
from danraku.knowledge.store import Store

_PAGE = 200


class Deletion(TypedDict):
    id: str
    deleted: Literal[True]
    cursor: int


class ChangedEntry(Entry):
    cursor: int


class ChangedChunk(Chunk):
    cursor: int


Change = TypeVar("Change", StoredMessage | Deletion, ChangedEntry | Deletion, ChangedChunk | Deletion)
Rows = Sequence[AnyRow]


def messages(
    store: Store, since: int | None = None, *, lists: Collection[str] = ()
) -> Iterator[StoredMessage | Deletion]:
    """A message changes when its record, thread, parent, act, quote sources or lists do."""
    query = reads.STORED_MESSAGES.where(reads.in_lists(schema.messages.c.id, lists)) if lists else reads.STORED_MESSAGES

    def changes(connection: Connection, rows: Rows, gone: Rows, start: int) -> Iterable[StoredMessage | Deletion]:
        return [*map(reads.stored_message, rows), *(_deletion(row.id, row.cursor) for row in gone)]

    return _follow(store, since, query, schema.messages.c.cursor, "message", changes)


def entries(
    store: Store,
    since: int | None = None,
    *,
    statuses: Collection[Status] = (),
    lists: Collection[str] = (),
    mask: bool = True,
) -> Iterator[ChangedEntry | Deletion]:
    def changes(connection: Connection, rows: Rows, gone: Rows, start: int) -> Iterable[ChangedEntry | Deletion]:
        wanted, withdrawn = _by_status(rows, statuses, start)
        for row, entry in zip(wanted, reads.stored_entries(connection, wanted, mask), strict=True):
            yield {**entry, "cursor": row.cursor}
        yield from (_deletion(row.id, row.cursor) for row in (*withdrawn, *gone))

    return _follow(store, since, _entry_query(statuses, lists), schema.entries.c.cursor, "entry", changes)


def chunks(
    store: Store,
    since: int | None = None,
    *,
    statuses: Collection[Status] = (),
    lists: Collection[str] = (),
    mask: bool = True,
    max_chars: int = DEFAULT_MAX_CHARS,
) -> Iterator[ChangedChunk | Deletion]:
    """When an entry changes, all of its chunks come again."""
    if max_chars < LEAST_MAX_CHARS:
        raise UsageError(f"chunks need at least {LEAST_MAX_CHARS} characters")

    def current(data: bytes) -> list[Chunk]:
        return chunks_of(reads.draft_of(data, mask), max_chars)

    def changes(connection: Connection, rows: Rows, gone: Rows, start: int) -> Iterable[ChangedChunk | Deletion]:
        wanted, withdrawn = _by_status(rows, statuses, start)
        for row in wanted:
            found = current(row.data)
            yield from (
                ChangedChunk(**chunk, cursor=cursor) for cursor, chunk in enumerate(found, row.cursor - len(found) + 1)
            )
        for row in withdrawn:
            yield from _deletions([chunk["id"] for chunk in current(row.data)], row.cursor, ())
        for row in gone:
            shapes = unpack(row.data)["masked" if mask else "plain"].items()
            ids = [chunk_id(row.id, id, n) for id, shape in shapes for n in range(count_chunks(shape, max_chars))]
            data = connection.scalar(select(schema.entries.c.data).where(schema.entries.c.id == row.id))
            yield from _deletions(ids, row.cursor, {chunk["id"] for chunk in current(data)} if data else ())

    return _follow(store, since, _entry_query(statuses, lists), schema.entries.c.cursor, "chunks", changes)


def _entry_query(statuses: Collection[Status], lists: Collection[str]) -> Query:
    table = schema.entries
    query = reads.STORED_ENTRIES.add_columns(table.c.status, table.c.cursor).where(
        *reads.Filter(lists=lists).conditions()
    )
    return query.where(or_(*(table.c.statuses.contains(status) for status in statuses))) if statuses else query


def _by_status(rows: Rows, statuses: Collection[Status], start: int) -> tuple[Rows, Rows]:
    """The entries that pass the filter, and those that a reader may have got while they did."""
    if not statuses:
        return rows, ()
    return [row for row in rows if row.status in statuses], [
        row for row in rows if row.status not in statuses and row.cursor > start
    ]


def _deletion(id: str, cursor: int) -> Deletion:
    return {"id": id, "deleted": True, "cursor": cursor}


def _deletions(ids: Sequence[str], last: int, alive: Collection[str]) -> Iterator[Deletion]:
    return (_deletion(id, cursor) for cursor, id in enumerate(ids, last - len(ids) + 1) if id not in alive)


def _follow(
    store: Store,
    since: int | None,
    query: Query,
    cursor: ColumnElement[int],
    kind: str,
    changes: Callable[[Connection, Rows, Rows, int], Iterable[Change]],
) -> Iterator[Change]:
    start = head(store)
    if since is not None:
        if not 0 <= since <= start:
            raise UsageError(f"cursor {since} is not of {store.name}, whose last is {start}: export from the start")
        start = since
    position = since or 0
    while True:
        removed = select(deletions).where(deletions.c.kind == kind, deletions.c.cursor > max(position, start))
        with store.reading() as connection:
            rows: Rows = connection.execute(query.where(cursor > position).order_by(cursor).limit(_PAGE)).all()
            gone: Rows = connection.execute(removed.order_by(deletions.c.cursor).limit(_PAGE)).all()
            page = heapq.nsmallest(_PAGE, (row.cursor for row in (*rows, *gone)))
            if not page:
                return
            rows = [row for row in rows if row.cursor <= page[-1]]
            gone = [row for row in gone if row.cursor <= page[-1]]
            found = sorted(changes(connection, rows, gone, start), key=lambda change: change["cursor"])
        yield from (change for change in found if change["cursor"] > position)
        if len(page) < _PAGE:
            return
        position = page[-1]


def head(store: Store) -> int:
    """The last cursor so far. It is cheap to poll."""
    with store.reading() as connection:
        return last_cursor(connection)


def saved_cursor(store: Store, name: str) -> int | None:
    """Where a named reader, such as an outbox or a webhook, has got to. None if it has never saved a cursor."""
    with store.reading() as connection:
        position: int | None = connection.scalar(
            select(cursors.c.position).where(cursors.c.name == reads.storable(name))
        )
    return position


def save_cursor(store: Store, name: str, position: int) -> None:
    with store.bookkeeping() as connection:
        put(connection, cursors, [{"name": reads.storable(name), "position": position}])
