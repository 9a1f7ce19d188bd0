"""Checks that a knowledge base is whole: its file, every blob, and that the derived rows agree with each other."""

from collections.abc import Iterator

from sqlalchemy import Connection, exists, func, select, union_all

from danraku.errors import DataError
from danraku.knowledge.linking import MEMBERS, anchors_of, link_of, links_of, node_of
from danraku.knowledge.packing import decompress
from danraku.knowledge.schema import (
    anchors,
    backlog,
    corrections,
    deletions,
    documents,
    duplicates,
    embeddings,
    entries,
    mails,
    memberships,
    messages,
    profiles,
    records,
    topics,
    unread_threads,
)
from danraku.knowledge.search import index
from danraku.knowledge.sql import all_rows, last_cursor
from danraku.knowledge.store import Store
from danraku.knowledge.threads import Forest

_REFERENCES = (
    *((table.c.id, mails.c.id) for table in (memberships, corrections, backlog, records)),
    (records.c.id, messages.c.id),
    (messages.c.id, records.c.id),
    (messages.c.guess, messages.c.id),
    (duplicates.c.id, entries.c.id),
    (duplicates.c.earlier, entries.c.id),
    *((table.c.id, entries.c.id) for table in (documents, profiles, embeddings)),
    (topics.c.id, profiles.c.id),
)


def faults(store: Store) -> Iterator[str]:
    """One line for each, from one snapshot. Mail that waits or is set aside, and unread threads, are no faults."""
    with store.reading() as connection:
        if store.path:
            found = connection.exec_driver_sql("PRAGMA integrity_check").scalars().all()
            if found != ["ok"]:
                yield from (f"SQLite: {line}" for line in found)
                return
        yield from _damaged_blobs(connection)
        yield from _loose_rows(connection)
        yield from _wrong_threads(connection)
        yield from _wrong_cursors(connection)
        yield from index.faults(connection)


def _damaged_blobs(connection: Connection) -> Iterator[str]:
    for table, column in ((mails, "raw"), (records, "data"), (messages, "context"), (entries, "data")):
        for row in all_rows(connection, table):
            try:
                if row[column] is not None:
                    decompress(row[column])
            except DataError:
                yield f"{table.name}: the {column} of {row['id']} is damaged"


def _loose_rows(connection: Connection) -> Iterator[str]:
    for column, target in _REFERENCES:
        other = target.table.alias().c[target.name]
        query = select(column).distinct().where(column.is_not(None), ~select(other).where(other == column).exists())
        yield from (f"{column}: {id} is not in {target.table}" for id in connection.scalars(query))
    lost = select(mails.c.id).except_(select(records.c.id), select(backlog.c.id))
    yield from (f"mails: {id} has no record and is not in the backlog" for id in connection.scalars(lost))
    unread = select(messages.c.id).where(
        messages.c.cursor.is_(None), ~exists().where(unread_threads.c.id == messages.c.thread_id)
    )
    yield from (f"messages: {id} was never read" for id in connection.scalars(unread))
    asked = select(messages.c.id).where(messages.c.id == entries.c.id, messages.c.thread_id == entries.c.thread_id)
    stray = select(entries.c.id).where(~asked.exists(), ~exists().where(unread_threads.c.id == entries.c.thread_id))
    yield from (f"entries: the question of {id} is not in its thread" for id in connection.scalars(stray))


def _wrong_threads(connection: Connection) -> Iterator[str]:
    rows = connection.execute(MEMBERS).all()
    nodes, stored = {row.id: node_of(row) for row in rows}, {row.id: link_of(row) for row in rows}
    forest = Forest(nodes.values())
    guesses = {node.id: guess if (guess := stored[node.id].guess) in nodes else None for node in forest.seekers()}
    yield from (f"messages: {id} is misplaced" for id, link in links_of(forest, guesses).items() if link != stored[id])
    wrong = anchors_of(nodes, stored).symmetric_difference(map(tuple, connection.execute(select(anchors))))
    yield from (f"anchors: those of thread {id} are wrong" for id in sorted({id for _, id in wrong}))


def _wrong_cursors(connection: Connection) -> Iterator[str]:
    given = union_all(*(select(table.c.cursor) for table in (messages, entries, deletions))).subquery().c.cursor
    count, distinct, last = connection.execute(
        select(func.count(given), func.count(given.distinct()), func.max(given))
    ).one()
    if count != distinct:
        yield "cursors: two rows share one"
    if count and last > last_cursor(connection):
        yield "cursors: a row is ahead of the clock"
