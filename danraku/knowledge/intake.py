"""Stores raw mail. Once `add` returns, the mail is on disk and waits in the backlog.

Adding is idempotent. Copies of one message become one, which keeps every list that it came through; which copy's
bytes are kept does not depend on the order of arrival. Forgotten mail is dropped.
"""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection, select

from danraku.knowledge import tombstones
from danraku.knowledge.packing import compress
from danraku.knowledge.schema import backlog, corrections, mails, memberships, watched_files
from danraku.knowledge.sql import delete_rows, now, put, rows_in, update_by_id, values_in
from danraku.knowledge.store import Store
from danraku.knowledge.threads import instant_of, key_of
from danraku.mail.head import read_head
from danraku.mail.headers import identifiers, locate_mail, read_fields
from danraku.mail.identity import unparsed_id
from danraku.mail.limits import MAX_HEADER_BYTES
from danraku.mail.message import Message
from danraku.mail.parse import parse_messages

_LONGEST_LIST_ID = 255
_UNPARSED_RANK = "2"


@dataclass(slots=True)
class Incoming:
    """One message's raw bytes, and what the store must know of it before any analysis."""

    id: str
    raw: bytes
    message_id: str | None
    sender: str | None
    lists: set[str]
    rank: str
    """Of two copies the lower is kept: one with an archive link, then one from a list, then the shorter."""
    date: str | None = None

    @property
    def is_unparsed(self) -> bool:
        return self.rank == _UNPARSED_RANK


@dataclass(slots=True)
class Added:
    new: list[str] = field(default_factory=list)
    """Ids, as are the others."""
    known: list[str] = field(default_factory=list)
    forgotten: list[str] = field(default_factory=list)


def identify(raw: bytes, lists: Iterable[str] = ()) -> list[Incoming]:
    """Parses a mail: one Incoming, or one for each mail of a digest. `lists` are in addition to its own list id.

    Pure. A mail that cannot be parsed is returned `unparsed`, and its analysis will set it aside.
    """
    try:
        return [incoming_of(message, lists) for message in parse_messages(raw)]
    except Exception:
        return [unparsed(raw, lists)]


def incoming_of(message: Message, lists: Iterable[str] = ()) -> Incoming:
    rank = f"{not message.url:d}{not message.list_id:d}{len(message.raw):08x}{key_of(message.raw) & 0xFFFFFFFF:08x}"
    all_lists = _list_ids(message.list_id, lists)
    sender = message.sender["address"]
    return Incoming(message.id, message.raw, message.message_id, sender, all_lists, rank, message.date)


def unparsed(raw: bytes, lists: Iterable[str] = ()) -> Incoming:
    """Reads the header alone, for a mail that `identify` may crash or stall on.

    Its id is provisional. Analysis, whose attempts are counted, parses it and stores it under its real id.
    """
    head = read_head(raw[:MAX_HEADER_BYTES])
    data, start = locate_mail(raw[:MAX_HEADER_BYTES])
    message_ids = identifiers(read_fields(data, start, len(data), [], limited=False)[0].get("message-id", ""))
    id = unparsed_id(raw)
    return Incoming(id, raw, next(iter(message_ids), None), head.sender, _list_ids(head.list_id, lists), _UNPARSED_RANK)


def _list_ids(own: str | None, others: Iterable[str]) -> set[str]:
    return {name[:_LONGEST_LIST_ID].lower() for name in (own, *others) if name}


def add(store: Store, incoming: Sequence[Incoming], files: Iterable[tuple[str, str]] = ()) -> Added:
    """One synced transaction. `files` are remembered in it, as (folder, key): see `seen_files`."""
    with store.writing() as connection:
        put(connection, watched_files, [_file(folder, key) for folder, key in files])
        return add_in(connection, incoming)


def add_in(connection: Connection, incoming: Sequence[Incoming]) -> Added:
    added = Added()
    best: dict[str, Incoming] = {}
    lists: dict[str, set[str]] = defaultdict(set)
    buried = tombstones.covered(connection, [(mail.id, mail.message_id, mail.sender) for mail in incoming])
    query = select(mails.c.id, mails.c.rank, mails.c.revision)
    stored = {row.id: row for row in rows_in(connection, query, mails.c.id, {mail.id for mail in incoming})}
    for mail in incoming:
        if mail.id in buried:
            added.forgotten.append(mail.id)
            continue
        (added.known if mail.id in stored or mail.id in best else added.new).append(mail.id)
        if mail.id not in best or mail.rank < best[mail.id].rank:
            best[mail.id] = mail
        lists[mail.id] |= mail.lists
    for id, list_id in rows_in(connection, select(memberships), memberships.c.id, stored):
        lists[id].discard(list_id)
    better = {id for id, row in stored.items() if id in best and best[id].rank < row.rank}
    # Corrections count the lines of the copy that they were made on.
    better -= values_in(connection, corrections.c.id, corrections.c.id, better)
    revisions = {id: row.revision + 1 for id, row in stored.items() if id in better or lists[id]}
    put(connection, mails, [_row(best[id], revisions.get(id, 0)) for id in (*added.new, *better)])
    update_by_id(connection, mails, {id: {"revision": revisions[id]} for id in revisions.keys() - better})
    put(connection, memberships, [{"id": id, "list_id": list_id} for id in lists for list_id in lists[id]])
    _enqueue(connection, [best[id] for id in (*added.new, *revisions)])
    return added


def _row(mail: Incoming, revision: int) -> dict[str, Any]:
    return {
        "id": mail.id,
        "revision": revision,
        "rank": mail.rank,
        "key": key_of(mail.message_id) if mail.message_id else None,
        "sender": sender_key(mail.sender) if mail.sender else None,
        "raw": compress(mail.raw),
    }


def sender_key(address: str) -> int:
    return key_of(address.casefold())


def _enqueue(connection: Connection, incoming: Sequence[Incoming]) -> None:
    since = now(connection) if incoming else 0
    fresh = {"since": since, "attempts": 0, "worker": None, "leased_until": 0, "reason": None}
    rows = [{"id": mail.id, "size": len(mail.raw), "instant": instant_of(mail.date)} | fresh for mail in incoming]
    put(connection, backlog, rows)


def seen_files(store: Store, folder: str) -> set[str]:
    """The keys that `add` was given for a watched folder. With several hosts, put the host's name in `folder`."""
    query = select(watched_files.c.name).where(watched_files.c.folder == key_of(os.fsencode(folder)))
    with store.reading() as connection:
        return set(map(os.fsdecode, connection.scalars(query)))


def drop_files(store: Store, folder: str, keys: Collection[str]) -> None:
    """Stops remembering files that have left the folder. Their mail stays."""
    with store.bookkeeping() as connection:
        delete_rows(connection, watched_files, [_file(folder, key) for key in keys])


def _file(folder: str, key: str) -> dict[str, Any]:
    return {"folder": key_of(os.fsencode(folder)), "name": os.fsencode(key)}
