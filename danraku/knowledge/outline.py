"""Entries and threads for a reader: prose and code apart, no signatures, addresses and phone numbers masked."""

from collections.abc import Iterable, Sequence

from sqlalchemy import func, select

from danraku.knowledge import duplicates, reads, schema
from danraku.knowledge.dialogue import Act, Question
from danraku.knowledge.entries import Draft, Entry, Origin, Section, draft_entry, masked, parts_of
from danraku.knowledge.linking import MEMBERS, node_of
from danraku.knowledge.masking import mask
from danraku.knowledge.posts import build_posts
from danraku.knowledge.reads import StoredMessage
from danraku.knowledge.sql import rows_in
from danraku.knowledge.store import Store
from danraku.knowledge.threads import reading_order


class ThreadPost(Origin):
    parent: str | None
    author: str | None
    """The name alone."""
    topic: str
    language: str | None
    act: Act
    sections: list[Section]


def drafts(store: Store, ids: Iterable[str]) -> dict[str, Draft]:
    """Unknown ids are left out."""
    with store.reading() as connection:
        rows = rows_in(connection, reads.STORED_ENTRIES, schema.entries.c.id, map(reads.storable, ids))
    return {row.id: reads.draft_of(row.data, mask=True) for row in rows}


def repeated(store: Store, id: str, limit: int) -> list[Entry]:
    """The entries in this one's `duplicate_of`, oldest first."""
    with store.reading() as connection:
        earlier = duplicates.earlier_entries(connection, [id]).get(id, {})
        return reads.entries_in(connection, list(earlier)[:limit])


def entry_ids(store: Store, thread_id: str) -> list[str]:
    """The questions of a thread, oldest first."""
    table = schema.entries
    query = select(table.c.id).where(table.c.thread_id == thread_id).order_by(table.c.instant, table.c.id)
    with store.reading() as connection:
        return list(connection.scalars(query))


def list_ids(store: Store) -> list[str]:
    """One step down the index for each list, however much mail it has."""
    column = schema.memberships.c.list_id
    found: list[str] = []
    with store.reading() as connection:
        while following := connection.scalar(select(func.min(column)).where(column > (found[-1] if found else ""))):
            found.append(following)
    return found


def thread_posts(messages: Sequence[StoredMessage]) -> list[ThreadPost]:
    """Of a run of `reads.thread`. The text is cleaned in just the way that an entry's is."""
    if not messages:
        return []
    posts = build_posts(messages, {each["id"]: each["parent"] for each in messages})
    everything = Question(0, details=list(range(1, len(posts))))
    parts = parts_of(masked(draft_entry(posts, everything, "", [each["url"] for each in messages], [])))
    return [
        {
            **part["origin"],
            "parent": message["parent"],
            "author": (name := message["from"]["name"]) and mask(name),
            "topic": mask(message["topic"]),
            "language": message["language"],
            "act": message["act"],
            "sections": part["sections"],
        }
        for message, part in zip(messages, parts, strict=True)
    ]


def position_in_thread(store: Store, id: str) -> int | None:
    """Of a message among those of `reads.thread`."""
    table = schema.messages
    thread_id = select(table.c.thread_id).where(table.c.id == reads.storable(id)).correlate(None).scalar_subquery()
    with store.reading() as connection:
        rows = connection.execute(MEMBERS.where(table.c.thread_id == thread_id)).all()
    ids = reading_order((node_of(row).order for row in rows), {row.id: row.parent for row in rows})
    return ids.index(id) if rows else None
