"""What a page shows: messages, threads and entries, each read from one snapshot and by an index.

Entries come masked unless `mask=False`. Messages are records, and are never masked. An id that is unknown, or whose
mail still waits for analysis, gives None or is left out.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Final, cast

from sqlalchemy import ColumnElement, Connection, exists, func, select

from danraku.filters.record import Record
from danraku.knowledge import duplicates, schema
from danraku.knowledge.dialogue import Act, Status
from danraku.knowledge.entries import Draft, Entry, masked, present
from danraku.knowledge.linking import MEMBERS, node_of
from danraku.knowledge.packing import decompress, unpack
from danraku.knowledge.refresh import Context
from danraku.knowledge.schema import mails, memberships, messages, records
from danraku.knowledge.sql import AnyRow, rows_in, slices
from danraku.knowledge.store import Store
from danraku.knowledge.threads import instant_of, key_of, reading_order


class StoredMessage(Record):
    """Each of its segments has a `source` too: see `posts.TracedSegment`."""

    thread_id: str
    parent: str | None
    """An `id`."""
    act: Act
    lists: list[str]
    """Every list that it came through."""
    model_version: str
    cursor: int


@dataclass(frozen=True, slots=True)
class Filter:
    """Which entries. What is left empty selects all."""

    statuses: Collection[Status] = ()
    lists: Collection[str] = ()
    after: datetime | None = None
    """Asked at or after this time; `before` is exclusive. Either leaves out undated questions."""
    before: datetime | None = None

    def conditions(self) -> list[ColumnElement[bool]]:
        """On the table `entries`."""
        table = schema.entries
        conditions: list[ColumnElement[bool]] = []
        if self.statuses:
            conditions.append(table.c.status.in_(self.statuses))
        if self.lists:
            conditions.append(in_lists(table.c.id, self.lists))
        if self.after or self.before:
            conditions.append(table.c.instant >= (int(self.after.timestamp()) if self.after else instant_of(None) + 1))
        if self.before:
            conditions.append(table.c.instant < int(self.before.timestamp()))
        return conditions


EVERYTHING: Final = Filter()
STORED_MESSAGES: Final = (
    select(messages.c.thread_id, messages.c.parent, messages.c.context, messages.c.cursor)
    .add_columns(records.c.version, records.c.data)
    .join_from(messages, records, records.c.id == messages.c.id)
    .where(messages.c.context.is_not(None))
)
STORED_ENTRIES: Final = select(schema.entries.c.id, schema.entries.c.data)


def storable(text: str) -> str:
    """Whatever a request holds, so that it finds nothing where it would make a database raise."""
    return text.encode(errors="replace").decode().replace("\0", "?")


def bare_name(name: str) -> str:
    return storable(name).strip().removeprefix("<").removesuffix(">")


def in_lists(id: ColumnElement[str], lists: Iterable[str]) -> ColumnElement[bool]:
    return exists().where(memberships.c.id == id, memberships.c.list_id.in_([storable(name).lower() for name in lists]))


def stored_message(row: AnyRow) -> StoredMessage:
    """Of a row of STORED_MESSAGES."""
    thread_id, parent, packed_context, cursor, version, data = row
    message = unpack(data)
    context: Context = unpack(packed_context)
    sources = context.get("sources", {})
    for segment in message["segments"]:
        segment["source"] = sources.get(str(segment["lines"][0]))
    message.update(segments=context.get("segments", message["segments"]), url=context["url"], lists=context["lists"])
    message.update(thread_id=thread_id, parent=parent, act=context["act"], model_version=version, cursor=cursor)
    return cast(StoredMessage, message)


def messages_in(connection: Connection, ids: Iterable[str]) -> dict[str, StoredMessage]:
    found = map(stored_message, rows_in(connection, STORED_MESSAGES, messages.c.id, map(storable, ids)))
    return {message["id"]: message for message in found}


def message(store: Store, id: str) -> StoredMessage | None:
    with store.reading() as connection:
        return messages_in(connection, [id]).get(id)


def find_messages(store: Store, name: str) -> list[StoredMessage]:
    """By id, or by Message-ID with or without its angle brackets. Different mails may share one; oldest first."""
    name = bare_name(name)
    query = STORED_MESSAGES.where((messages.c.id == name) | (messages.c.key == key_of(name)))
    with store.reading() as connection:
        return list(map(stored_message, connection.execute(query.order_by(messages.c.instant, messages.c.id))))


def raw_mail(store: Store, id: str) -> bytes | None:
    """Of a mail that waits or is set aside, too."""
    with store.reading() as connection:
        blob = connection.scalar(select(mails.c.raw).where(mails.c.id == storable(id)))
    return blob and decompress(blob)


def thread(store: Store, id: str, *, offset: int = 0, limit: int | None = None) -> list[StoredMessage]:
    """The thread of the message `id`, which may be the thread's own id. Oldest first, and no reply above its parent."""
    thread_id = select(messages.c.thread_id).where(messages.c.id == storable(id)).correlate(None).scalar_subquery()
    with store.reading() as connection:
        rows = connection.execute(MEMBERS.where(messages.c.thread_id == thread_id)).all()
        ids = reading_order((node_of(row).order for row in rows), {row.id: row.parent for row in rows})[offset:][:limit]
        found = messages_in(connection, ids)
    return [found[id] for id in ids if id in found]


def draft_of(data: bytes, mask: bool) -> Draft:
    draft: Draft = unpack(data)
    return masked(draft) if mask else draft


def stored_entries(connection: Connection, rows: Sequence[AnyRow], mask: bool) -> list[Entry]:
    """Of rows of STORED_ENTRIES."""
    earlier = duplicates.earlier_entries(connection, (row.id for row in rows))
    return [present(draft_of(row.data, mask), earlier.get(row.id, {})) for row in rows]


def entries_in(connection: Connection, ids: Iterable[str], *, mask: bool = True) -> list[Entry]:
    """In the order of `ids`."""
    ids = list(map(storable, ids))
    rows = {row.id: row for row in rows_in(connection, STORED_ENTRIES, schema.entries.c.id, ids)}
    return stored_entries(connection, [rows[id] for id in ids if id in rows], mask)


def entry(store: Store, id: str, *, mask: bool = True) -> Entry | None:
    """An entry's id is that of its question."""
    with store.reading() as connection:
        return next(iter(entries_in(connection, [id], mask=mask)), None)


def entries(
    store: Store, which: Filter = EVERYTHING, *, offset: int = 0, limit: int = 50, mask: bool = True
) -> list[Entry]:
    """Newest first."""
    table = schema.entries
    query = select(table.c.id).where(*which.conditions()).order_by(table.c.instant.desc(), table.c.id.desc())
    with store.reading() as connection:
        return entries_in(connection, connection.scalars(query.offset(offset).limit(limit)), mask=mask)


def count_entries(store: Store, which: Filter = EVERYTHING) -> int:
    with store.reading() as connection:
        return connection.execute(
            select(func.count()).select_from(schema.entries).where(*which.conditions())
        ).scalar_one()


def repeats(store: Store, id: str, *, limit: int | None = 50, mask: bool = True) -> list[Entry]:
    """The later entries that have this one in their `duplicate_of`, oldest first."""
    later = select(duplicates.links.c.id).where(duplicates.links.c.earlier == storable(id))
    table = schema.entries
    query = STORED_ENTRIES.where(table.c.id.in_(later)).order_by(table.c.instant, table.c.id).limit(limit)
    with store.reading() as connection:
        return stored_entries(connection, connection.execute(query).all(), mask)


def drafts(store: Store, which: Filter = EVERYTHING, *, mask: bool = True) -> Iterator[Draft]:
    """All of them, oldest first, a page at a time."""
    table = schema.entries
    with store.reading() as connection:
        ids = connection.scalars(
            select(table.c.id).where(*which.conditions()).order_by(table.c.instant, table.c.id)
        ).all()
    for some in slices(ids):
        with store.reading() as connection:
            found = {row.id: row.data for row in rows_in(connection, STORED_ENTRIES, table.c.id, some)}
        yield from (draft_of(found[id], mask) for id in some if id in found)
