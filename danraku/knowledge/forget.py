"""Removes messages for good: from every table, the index, the outboxes, and the files that the database leaves behind.

A tombstone keeps the mail from being stored again; a sender's keeps out all of that sender's mail, new mail too. What
other people quoted stays in their messages. Forgetting again is harmless, and finishes a run that failed halfway.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from sqlalchemy import Connection, select

from danraku.errors import DanrakuError, MissingInputError, TemporaryError, UsageError
from danraku.knowledge import settings, tombstones, unread, vacuum
from danraku.knowledge.analysis import remove_mails
from danraku.knowledge.intake import sender_key
from danraku.knowledge.reads import bare_name, storable
from danraku.knowledge.refresh import refresh
from danraku.knowledge.schema import corrections, deletions, mails
from danraku.knowledge.search import index
from danraku.knowledge.sql import delete_in, values_in
from danraku.knowledge.store import Store
from danraku.knowledge.threads import key_of
from danraku.mail.addresses import read_addresses


@dataclass(slots=True)
class Forgotten:
    ids: set[str]
    problems: list[DanrakuError]
    """Names that match nothing, and whatever could not be wiped yet."""


def forget(store: Store, *, names: Sequence[str] = (), senders: Sequence[str] = ()) -> Forgotten:
    """`names` are ids or Message-IDs; `senders` are addresses. It rewrites the whole database, and writers wait."""
    names, senders = list(map(bare_name, names)), list(map(_address, senders))
    result = Forgotten(set(), [])
    with store.writing() as connection:
        for name in names:
            ids = set(
                connection.scalars(select(mails.c.id).where((mails.c.id == name) | (mails.c.key == key_of(name))))
            )
            if not ids and not tombstones.is_known(connection, name):
                result.problems.append(MissingInputError(f"no message has the id or Message-ID {name}"))
                continue
            tombstones.bury(connection, name, ids)
            result.ids |= ids
        for sender in senders:
            ids = values_in(connection, mails.c.id, mails.c.sender, [sender_key(sender)])
            tombstones.bury(connection, tombstones.sender_name(sender), ids)
            result.ids |= ids
        if not senders and len(result.problems) == len(names):
            return result
        refresh(connection, remove_mails(connection, result.ids))
        delete_in(connection, corrections, "target", result.ids)
    # An entry that bulk work has still to rewrite may hold text of a message that has since left its thread.
    result.problems += (
        DanrakuError(f"thread {id}: cannot be read: {why}") for id, why in unread.read_unread(store).items()
    )
    with store.writing() as connection:
        index.purge(connection)
        folders, gone = settings.outboxes(connection), _removed_ids(connection)
    for folder in folders:
        try:
            _clear_outbox(folder, gone)
        except OSError as error:
            result.problems.append(TemporaryError(f"{error.filename}: {error.strerror}; the outbox is not cleared"))
    try:
        vacuum.wipe(store)
    except TemporaryError as error:
        result.problems.append(TemporaryError(f"{error}; the mail is removed, but run forget again to wipe its traces"))
    return result


def undo(store: Store, *, names: Sequence[str] = (), senders: Sequence[str] = ()) -> list[str]:
    """Lifts tombstones, so that the mail may be stored again. Returns the names and senders that had none."""
    buried = {name: bare_name(name) for name in names} | {
        each: tombstones.sender_name(_address(each)) for each in senders
    }
    with store.writing() as connection:
        return [given for given, name in buried.items() if not tombstones.lift(connection, name)]


def _address(sender: str) -> str:
    """Read as From is, so that what a mail program shows can be pasted."""
    found = [each["address"] for each in read_addresses(storable(sender), None, [])]
    if len(found) != 1 or not found[0]:
        raise UsageError(f"{storable(sender)!r} is not one mail address")
    return found[0]


def _removed_ids(connection: Connection) -> set[str]:
    """Of earlier runs too, which may have failed to reach an outbox."""
    query = select(deletions.c.id).where(deletions.c.kind == "message").except_(select(mails.c.id))
    return set(connection.scalars(query))


def _clear_outbox(folder: Path, ids: Collection[str]) -> None:
    """A folder on another host is not here; the daemon there follows the deletions."""
    if folder.exists():
        for path in folder.iterdir():
            if path.name.lstrip(".").partition(".")[0] in ids:
                path.unlink(missing_ok=True)
