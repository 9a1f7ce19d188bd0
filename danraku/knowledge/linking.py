"""Keeps the stored threads equal to what `threads.place_records` would make of all stored messages.

Only the threads that a change can reach are loaded: those that have or name one of its Message-IDs, and those with
a later reply that lacks headers and might quote it.
"""

import struct
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import fields
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, case, select, true, tuple_

from danraku.knowledge.packing import unpack
from danraku.knowledge.quotes import Wording
from danraku.knowledge.schema import anchors, entries, messages, records
from danraku.knowledge.sql import AnyRow, Query, delete_in, delete_rows, put, rows_in, update_by_id, values_in
from danraku.knowledge.threads import NEIGHBOURS, RECENT_SECONDS, Forest, Node, guess_parent


class Link(NamedTuple):
    thread_id: str
    parent: str | None
    seeking: bool
    guess: str | None


_NODE_FIELDS = [field.name for field in fields(Node)]
_NODES = select(*(messages.c[name] for name in _NODE_FIELDS))
MEMBERS = _NODES.add_columns(*(messages.c[name] for name in Link._fields))
_SEEKERS = _NODES.where(messages.c.seeking == true())
_WORDINGS_KEPT = 1000


def node_of(row: AnyRow) -> Node:
    id, key, ancestors, *rest = row[: len(_NODE_FIELDS)]
    return Node(id, key, struct.unpack(f"<{len(ancestors) // 8}q", ancestors), *rest)


def link_of(row: AnyRow) -> Link:
    return Link(*row[len(_NODE_FIELDS) :])


def relink(connection: Connection, written: Sequence[Node], removed: Collection[str] = ()) -> set[str]:
    """Places the messages whose records were just written, and takes others out.

    Returns the threads that must be read again, those that no longer exist too.
    """
    changed = {node.id for node in written}.union(removed)
    previous = rows_in(connection, MEMBERS, messages.c.id, changed)
    causes = [*written, *map(node_of, previous)]
    unsettled = changed | _woken_seekers(connection, causes)
    reached = values_in(connection, anchors.c.thread_id, anchors.c.key, {key for node in causes for key in node.keys})
    old_nodes, old = _load(connection, reached | values_in(connection, messages.c.thread_id, messages.c.id, unsettled))

    nodes = {id: node for id, node in old_nodes.items() if id not in changed} | {node.id: node for node in written}
    forest = Forest(nodes.values())
    seekers = forest.seekers()
    guesses = {node.id: old[node.id].guess for node in seekers if node.id not in unsettled and old[node.id].seeking}
    new = links_of(forest, guesses)
    delete_in(connection, messages, "id", removed)
    put(connection, messages, [_row(node) | new[node.id]._asdict() for node in written])
    inserted = {node.id: new[node.id] for node in written}

    if len(guesses) < len(seekers):
        archive = StoredArchive(connection)
        guesses |= {node.id: guess_parent(node, archive) for node in seekers if node.id not in guesses}
        outside = {guess for guess in guesses.values() if guess and guess not in nodes}
        more_nodes, more = _load(connection, values_in(connection, messages.c.thread_id, messages.c.id, outside))
        old_nodes, old, nodes = old_nodes | more_nodes, old | more, nodes | more_nodes
        guesses |= {id: link.guess for id, link in more.items() if link.seeking}
        new = links_of(Forest(nodes.values()) if more else forest, guesses)

    stored = old | inserted
    update_by_id(connection, messages, {id: link._asdict() for id, link in new.items() if link != stored[id]})
    moved = {id: {"thread_id": new[id].thread_id} for id in new if id in old and old[id].thread_id != new[id].thread_id}
    update_by_id(connection, entries, moved)
    old_anchors, new_anchors = anchors_of(old_nodes, old), anchors_of(nodes, new)
    delete_rows(connection, anchors, [{"key": key, "thread_id": id} for key, id in old_anchors - new_anchors])
    put(connection, anchors, [{"key": key, "thread_id": id} for key, id in sorted(new_anchors - old_anchors)])
    changed.update(id for id, link in new.items() if id in old and link[:2] != old[id][:2])
    return {links[id].thread_id for links in (old, new) for id in changed if id in links}


def links_of(forest: Forest, guesses: Mapping[str, str | None]) -> dict[str, Link]:
    places = forest.places(guesses).items()
    return {id: Link(place.thread_id, place.parent, id in guesses, guesses.get(id)) for id, place in places}


def anchors_of(nodes: Mapping[str, Node], links: Mapping[str, Link]) -> set[tuple[int, str]]:
    return {(key, links[id].thread_id) for id, node in nodes.items() for key in node.keys}


def _load(connection: Connection, thread_ids: Iterable[str]) -> tuple[dict[str, Node], dict[str, Link]]:
    rows = rows_in(connection, MEMBERS, messages.c.thread_id, thread_ids)
    return {row[0]: node_of(row) for row in rows}, {row[0]: link_of(row) for row in rows}


def _row(node: Node) -> dict[str, Any]:
    row = {name: getattr(node, name) for name in _NODE_FIELDS}
    return row | {"ancestors": struct.pack(f"<{len(node.ancestors)}q", *node.ancestors)}


def _woken_seekers(connection: Connection, causes: Sequence[Node]) -> set[str]:
    """The stored replies without headers that may have had, or may now have, one of `causes` for their parent."""
    if not causes:
        return set()
    earliest: dict[int | None, int] = {}
    instants: dict[int, list[int]] = defaultdict(list)
    causes = sorted(causes, key=lambda node: node.instant)
    for node in causes:
        earliest.setdefault(node.topic, node.instant)
        instants[node.list_key].append(node.instant)
    earliest.pop(None, None)
    by_topic = map(node_of, rows_in(connection, _SEEKERS, messages.c.topic, earliest))
    woken = {node.id for node in by_topic if node.instant >= earliest[node.topic]}
    period = messages.c.instant.between(causes[0].instant, causes[-1].instant + RECENT_SECONDS)
    for node in map(node_of, connection.execute(_SEEKERS.where(period, messages.c.quoting))):
        position = bisect_right(instants[node.list_key], node.instant)
        if position and node.instant - instants[node.list_key][position - 1] <= RECENT_SECONDS:
            woken.add(node.id)
    return woken


def _nearest_before(column: ColumnElement[int]) -> Query:
    order = messages.c.instant, case((messages.c.depth > 0, messages.c.depth), (messages.c.quoting, 1), else_=0)
    instant = bindparam("instant", type_=messages.c.instant.type)
    before = tuple_(*order, messages.c.id) < tuple_(instant, bindparam("depth"), bindparam("id"))
    query = _NODES.where(column == bindparam("value"), messages.c.instant <= instant, before)
    return query.order_by(*(each.desc() for each in (*order, messages.c.id))).limit(NEIGHBOURS)


class StoredArchive:
    """The `threads.Archive` of a database, for as long as no record changes."""

    _same_topic = _nearest_before(messages.c.topic)
    _same_list = _nearest_before(messages.c.list_key)
    _record = select(records.c.data).where(records.c.id == bindparam("id"))

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._wordings: dict[str, Wording] = {}

    def same_topic(self, node: Node) -> list[Node]:
        return [] if node.topic is None else self._before(self._same_topic, node.topic, node)

    def same_list(self, node: Node) -> list[Node]:
        return self._before(self._same_list, node.list_key, node)

    def wording(self, id: str) -> Wording:
        if id not in self._wordings:
            if len(self._wordings) >= _WORDINGS_KEPT:
                self._wordings.clear()
            self._wordings[id] = Wording(unpack(self._connection.execute(self._record, {"id": id}).scalar_one()))
        return self._wordings[id]

    def _before(self, query: Query, value: int, node: Node) -> list[Node]:
        order = dict(zip(("instant", "depth", "id"), node.order, strict=True))
        return list(map(node_of, self._connection.execute(query, {"value": value, **order})))
