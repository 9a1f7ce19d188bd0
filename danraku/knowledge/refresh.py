"""Reads stored threads again and writes what has changed: acts, quote sources, entries, the index and cursors.

`load` and `save` need a connection; `read` between them is pure, so bulk work does it in other processes. A row whose
content is the same as before keeps its cursor.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NotRequired, TypedDict

import orjson
from sqlalchemy import Connection, select

from danraku.filters.record import Record
from danraku.knowledge import duplicates, settings
from danraku.knowledge.chunks import outdated_shapes
from danraku.knowledge.corrections import Decisions, decisions_about
from danraku.knowledge.dialogue import Act, ThreadReading, read_threads
from danraku.knowledge.entries import Draft, choose_best, draft_entry, masked, name_of
from danraku.knowledge.linking import MEMBERS, node_of
from danraku.knowledge.packing import compress, pack, unpack
from danraku.knowledge.posts import Post, TracedSegment, build_posts
from danraku.knowledge.quotes import Source
from danraku.knowledge.schema import deletions, entries, memberships, messages, records, unread_threads
from danraku.knowledge.search import index
from danraku.knowledge.sql import delete_in, new_cursors, put, rows_in, update_by_id
from danraku.knowledge.threads import Order, instant_of, key_of, reading_order


class Context(TypedDict):
    """What the knowledge base adds to a message's record."""

    act: Act
    lists: list[str]
    url: str | None
    sources: NotRequired[dict[str, Source]]
    """By the first line of the segment."""
    segments: NotRequired[list[TracedSegment]]
    """In place of the record's, where unmarked quotes split them."""


@dataclass(slots=True)
class Member:
    order: Order
    parent: str | None
    record: bytes
    digest: int | None
    lists: list[str]
    decisions: Decisions | None


@dataclass(slots=True)
class Thread:
    id: str
    members: dict[str, Member]
    """Empty if the thread no longer exists."""
    url_template: str


@dataclass(slots=True)
class Outcome:
    thread_id: str
    messages: dict[str, dict[str, Any]] = field(default_factory=dict)
    """New values, of the changed ones only."""
    entries: list[dict[str, Any]] = field(default_factory=list)
    prepared: list[index.Prepared] = field(default_factory=list)


def refresh(connection: Connection, thread_ids: Collection[str]) -> None:
    save(connection, read(load(connection, sorted(thread_ids))))


def load(connection: Connection, thread_ids: Iterable[str]) -> list[Thread]:
    template = settings.url_template(connection)
    threads = {id: Thread(id, {}, template) for id in thread_ids}
    query = MEMBERS.add_columns(messages.c.digest, records.c.data).join(records, records.c.id == messages.c.id)
    rows = rows_in(connection, query, messages.c.thread_id, threads)
    ids = [row[0] for row in rows]
    lists: dict[str, list[str]] = defaultdict(list)
    for id, list_id in rows_in(connection, select(memberships), memberships.c.id, ids):
        lists[id].append(list_id)
    decided = decisions_about(connection, ids)
    for id, row in zip(ids, rows, strict=True):
        member = Member(node_of(row).order, row.parent, row.data, row.digest, sorted(lists[id]), decided.get(id))
        threads[row.thread_id].members[id] = member
    return list(threads.values())


def read(threads: Sequence[Thread]) -> list[Outcome]:
    outcomes = [Outcome(thread.id) for thread in threads]
    alive = [
        (thread, outcome, _posts(thread)) for thread, outcome in zip(threads, outcomes, strict=True) if thread.members
    ]
    drafted: list[tuple[Outcome, Draft, float | None]] = []
    for (thread, outcome, posts), reading in zip(alive, read_threads([posts for _, _, posts in alive]), strict=True):
        chosen = _apply_choices(thread, posts, reading)
        urls = [settings.url_of(post.record, thread.url_template) for post in posts]
        outcome.messages = _changed_messages(thread, posts, reading.acts, urls)
        for question in reading.questions:
            lists = thread.members[posts[question.post].record["id"]].lists
            certainty = question.confidence if question.answers and question.post not in chosen else None
            drafted.append((outcome, draft_entry(posts, question, thread.id, urls, lists), certainty))
    prepared = index.prepare([masked(draft) for _, draft, _ in drafted])
    for (outcome, draft, certainty), each in zip(drafted, prepared, strict=True):
        draft["statements"] = each.statements
        outcome.prepared.append(each)
        outcome.entries.append(_entry_row(draft, certainty))
    return outcomes


def _posts(thread: Thread) -> list[Post]:
    members = thread.members
    parents = {id: member.parent for id, member in members.items()}
    ids = reading_order((member.order for member in members.values()), parents)
    thread_records: list[Record] = [unpack(members[id].record) for id in ids]
    corrected = {id: member.decisions.lines.zones for id, member in members.items() if member.decisions}
    return build_posts(thread_records, parents, corrected)


def _apply_choices(thread: Thread, posts: Sequence[Post], reading: ThreadReading) -> set[int]:
    """Returns the questions whose best answer a person has chosen."""
    positions = {post.record["id"]: position for position, post in enumerate(posts)}
    chosen = set()
    for id, position in positions.items():
        decisions = thread.members[id].decisions
        if decisions and (decisions.best_answer == "" or decisions.best_answer in positions):
            choose_best(reading, position, positions.get(decisions.best_answer or ""))
            chosen.add(position)
    return chosen


def _changed_messages(
    thread: Thread, posts: Sequence[Post], acts: Sequence[Act], urls: Sequence[str | None]
) -> dict[str, dict[str, Any]]:
    changed = {}
    for post, act, url in zip(posts, acts, urls, strict=True):
        member = thread.members[post.record["id"]]
        context: Context = {"act": act, "lists": member.lists, "url": url}
        if post.paragraphs is not post.record["paragraphs"]:
            context["segments"] = post.segments
        elif sources := {str(each["lines"][0]): each["source"] for each in post.segments if each["source"]}:
            context["sources"] = sources
        data = orjson.dumps(context)
        digest = key_of(f"{thread.id} {member.parent}".encode() + data + member.record)
        if digest != member.digest:
            changed[post.record["id"]] = {"context": compress(data), "digest": digest}
    return changed


def _entry_row(draft: Draft, certainty: float | None) -> dict[str, Any]:
    origin = draft["question"]["origin"]
    data = orjson.dumps(draft)
    return {
        "id": origin["id"],
        "thread_id": draft["thread_id"],
        "name": name_of(origin),
        "instant": instant_of(origin["date"]),
        "status": draft["status"],
        "certainty": certainty,
        "digest": key_of(data),
        "data": compress(data),
    }


def save(connection: Connection, outcomes: Sequence[Outcome]) -> None:
    """Needs the writer's turn, and that the threads have not changed since they were loaded."""
    changed = [(id, values) for outcome in outcomes for id, values in outcome.messages.items()]
    cursors = new_cursors(connection, len(changed))
    stamped = {id: values | {"cursor": cursor} for (id, values), cursor in zip(changed, cursors, strict=True)}
    update_by_id(connection, messages, stamped)
    thread_ids = [outcome.thread_id for outcome in outcomes]
    removed = _save_entries(connection, thread_ids, {row["id"]: row for outcome in outcomes for row in outcome.entries})
    index.update(connection, [each for outcome in outcomes for each in outcome.prepared], removed)
    delete_in(connection, unread_threads, "id", thread_ids)


def _save_entries(connection: Connection, thread_ids: Sequence[str], rows: dict[str, dict[str, Any]]) -> list[str]:
    query = select(entries.c.id, entries.c.digest, entries.c.certainty, entries.c.statuses)
    old = {row.id: row for row in rows_in(connection, query, entries.c.thread_id, thread_ids)}
    removed = sorted(old.keys() - rows.keys())
    written = [row for id, row in rows.items() if id not in old or old[id].digest != row["digest"]]
    _retire(connection, [*removed, *(row["id"] for row in written if row["id"] in old)], rows)

    linked = duplicates.later_entries(connection, [*removed, *(rows.keys() - old.keys())]).difference(removed)
    duplicates.drop_links(connection, removed)
    delete_in(connection, entries, "id", removed)
    for row, cursor in zip(written, new_cursors(connection, len(written), duplicates.ENTRY_STEP), strict=True):
        former = old[row["id"]].statuses.split() if row["id"] in old else []
        row.update(cursor=cursor, statuses=" ".join(sorted({row["status"], *former})))
    put(connection, entries, written)
    certainties = {
        id: {"certainty": row["certainty"]}
        for id, row in rows.items()
        if id in old and old[id].certainty != row["certainty"]
    }
    update_by_id(connection, entries, certainties)
    duplicates.touch(connection, linked)
    return removed


def _retire(connection: Connection, ids: Sequence[str], rows: dict[str, dict[str, Any]]) -> None:
    """Notes the entries and chunks that are about to go, for the exports since a cursor."""
    gone: list[dict[str, Any]] = []
    for id, data in rows_in(connection, select(entries.c.id, entries.c.data), entries.c.id, ids):
        old, new = unpack(data), unpack(rows[id]["data"]) if id in rows else None
        if new is None:
            gone.append({"kind": "entry", "id": id, "data": None})
        if plain := outdated_shapes(old, new):
            hidden = outdated_shapes(masked(old), new and masked(new))
            gone.append({"kind": "chunks", "id": id, "data": pack({"plain": plain, "masked": hidden})})
    cursors = new_cursors(connection, len(gone), duplicates.ENTRY_STEP)
    put(connection, deletions, [row | {"cursor": cursor} for row, cursor in zip(gone, cursors, strict=True)])
