"""Sorts messages into threads. Pure, and the result never depends on the order in which messages are given.

A message's parent is the nearest ancestor that its headers name and that is at hand. Messages that name the same
missing ancestor share a thread. A reply whose headers lead nowhere gets its parent by quoted text and subject. A loop
is cut above its earliest message. A thread's id is the id of its first message.
"""

import heapq
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from hashlib import blake2b
from itertools import pairwise
from operator import attrgetter
from typing import Protocol

from danraku.filters.record import Record
from danraku.knowledge.quotes import Tracer, Wording, fold

NEIGHBOURS = 40
"""How many earlier messages a reply without headers is compared with: by subject, and again by list."""
RECENT_SECONDS = 14 * 86_400
"""How far back a reply that has changed the subject may quote."""

_SUBJECT_SECONDS = 180 * 86_400
_NEAREST_REFERENCES = 20
_UNDATED_FIRST, _UNDATED_LAST = -(2**40), 2**40
_REPLY_PREFIX = re.compile(r"(?<![a-z])(?:re|aw|sv|antw|返信|回答|回复|答复)[\^\[(]?(\d{0,3})[\])]?:")

Order = tuple[int, int, str]


def key_of(value: str | bytes) -> int:
    """A 64-bit stand-in that is small in an index, whatever the length of the text."""
    return int.from_bytes(
        blake2b(value.encode() if isinstance(value, str) else value, digest_size=8).digest(), signed=True
    )


def instant_of(date: str | None) -> int:
    """Seconds since 1970. No date is earlier than any date."""
    return int(datetime.fromisoformat(date).timestamp()) if date else _UNDATED_FIRST


@dataclass(slots=True)
class Node:
    """All that threading needs of a message but its text. Texts are reduced by `key_of`."""

    id: str
    key: int | None
    """Of its Message-ID."""
    ancestors: Sequence[int]
    """The Message-IDs that it names, nearest first."""
    topic: int | None
    list_key: int
    sender: int
    instant: int
    depth: int
    """How many replies deep its subject says it is; at least 1 if its headers or an attribution say that it is one."""
    quoting: bool
    day: int | None
    """As YYYYMMDD, in the sender's time zone."""

    @classmethod
    def of(cls, record: Record) -> "Node":
        names = [
            record["in_reply_to"],
            *record["references"][: -_NEAREST_REFERENCES - 1 : -1],
            *record["references"][:1],
        ]
        ancestors = [key_of(name) for name in dict.fromkeys(names) if name]
        subject, topic = fold(record["subject"]).casefold(), fold(record["topic"]).casefold()
        prefixes = subject.rpartition(topic)[0] if topic else subject
        zones = {zone for _, _, zone in record["zones"]}
        # Pipermail drops "Re:", but "On Monday, Ann wrote:" says as much.
        depth = (
            sum(int(count or 1) for count in _REPLY_PREFIX.findall(prefixes))
            or bool(ancestors)
            or "attribution" in zones
        )
        return cls(
            id=record["id"],
            key=key_of(record["message_id"]) if record["message_id"] else None,
            ancestors=ancestors,
            topic=key_of(topic) if topic else None,
            list_key=key_of(record["list_id"] or ""),
            sender=key_of(author_of(record)),
            instant=_UNDATED_LAST if depth and not record["date"] else instant_of(record["date"]),
            depth=int(depth),
            quoting="quote" in zones,
            day=int(record["date"][:10].replace("-", "")) if record["date"] else None,
        )

    @property
    def order(self) -> Order:
        """Of two with the same time, a reply is the later."""
        return self.instant, self.depth or int(self.quoting), self.id

    @property
    def may_be_reply(self) -> bool:
        return bool(self.depth) or self.quoting

    @property
    def keys(self) -> Iterable[int]:
        return self.ancestors if self.key is None else (self.key, *self.ancestors)


by_order: Callable[[Node], Order] = attrgetter("order")


def author_of(record: Record) -> str:
    return (record["from"]["address"] or record["from"]["name"] or "").casefold()


class Archive(Protocol):
    """The other messages, as far as a reply without headers needs them. Lists are nearest first, up to NEIGHBOURS."""

    def same_topic(self, node: Node) -> list[Node]: ...

    def same_list(self, node: Node) -> list[Node]: ...

    def wording(self, id: str) -> Wording: ...


@dataclass(slots=True)
class Place:
    thread_id: str
    parent: str | None


class Forest:
    """The links between nodes that their headers state. It needs every node that shares a key with one of them."""

    def __init__(self, nodes: Iterable[Node]) -> None:
        self.nodes = sorted(nodes, key=by_order)
        self._holders: dict[int | tuple[int, int | None], list[Node]] = defaultdict(list)
        for node in self.nodes:
            if node.key is not None:
                self._holders[node.key].append(node)
                self._holders[node.key, node.topic].append(node)
        # An ancestor is the id of the message that has its Message-ID, or the key itself if none has.
        self._ancestors = {node.id: [self._resolve(key, node) for key in node.ancestors] for node in self.nodes}
        self.parents = self._stated_parents()

    def seekers(self) -> list[Node]:
        """The nodes that need `guess_parent`."""
        return [node for node in self.nodes if node.may_be_reply and node.id not in self.parents]

    def places(self, guesses: Mapping[str, str | None]) -> dict[str, Place]:
        parents = {id: guess for id, guess in guesses.items() if guess} | self.parents
        groups = _Groups()
        for id, ancestors in self._ancestors.items():
            for ancestor in ancestors:
                groups.join(id, ancestor)
        for id, parent in parents.items():
            groups.join(id, parent)
        _cut_loops(parents, {node.id: position for position, node in enumerate(self.nodes)})
        thread_ids: dict[str | int, str] = {}
        for node in self.nodes:
            if node.id not in parents:
                thread_ids.setdefault(groups.find(node.id), node.id)
        return {node.id: Place(thread_ids[groups.find(node.id)], parents.get(node.id)) for node in self.nodes}

    def _resolve(self, key: int, node: Node) -> str | int:
        """Of several messages with one Message-ID: the same topic, then the nearest before, then the nearest after."""
        for holders in (self._holders.get((key, node.topic)), self._holders.get(key)):
            if holders:
                position = bisect_left(holders, node.order, key=by_order) if len(holders) > 1 else 0
                for holder in holders[max(position - 1, 0) : position + 2]:
                    if holder is not node:
                        return holder.id
        return node.id if key == node.key else key

    def _stated_parents(self) -> dict[str, str]:
        above: dict[int, str | int] = {}
        for ancestors in self._ancestors.values():
            for lower, upper in pairwise(ancestors):
                if isinstance(lower, int):
                    above.setdefault(lower, upper)
        parents = {}
        for id, ancestors in self._ancestors.items():
            found = next((ancestor for ancestor in ancestors if isinstance(ancestor, str) and ancestor != id), None)
            # Another message's References may say what stands above a missing one.
            step = ancestors[0] if ancestors and not found else None
            for _ in range(_NEAREST_REFERENCES):
                if not isinstance(step, int):
                    break
                step = above.get(step)
            if parent := found or (isinstance(step, str) and step != id and step):
                parents[id] = parent
        return parents


class _Groups:
    """Union and find."""

    def __init__(self) -> None:
        self._leaders: dict[str | int, str | int] = {}

    def find(self, item: str | int) -> str | int:
        leaders = self._leaders
        while (leader := leaders.get(item, item)) != item:
            leaders[item] = item = leaders.get(leader, leader)
        return item

    def join(self, one: str | int, other: str | int) -> None:
        self._leaders[self.find(one)] = self.find(other)


def _cut_loops(parents: dict[str, str], positions: Mapping[str, int]) -> None:
    seen: set[str] = set()
    for start in positions:
        path: list[str] = []
        id: str | None = start
        while id is not None and id not in seen:
            seen.add(id)
            path.append(id)
            id = parents.get(id)
        if id is not None and id in path:
            del parents[min(path[path.index(id) :], key=positions.__getitem__)]


def guess_parent(node: Node, archive: Archive) -> str | None:
    """The earlier message that a reply quotes; failing that, the likeliest one under the same subject."""
    same_topic = archive.same_topic(node)
    if node.quoting:
        tracer = Tracer(archive.wording(node.id).record)
        quoted = tracer.replied_to([archive.wording(other.id) for other in same_topic], same_subject=True)
        if not quoted:
            recent = [other for other in archive.same_list(node) if node.instant - other.instant <= RECENT_SECONDS]
            quoted = tracer.replied_to([archive.wording(other.id) for other in recent], same_subject=False)
        if quoted:
            return quoted.record["id"]
    return _by_subject(node, same_topic) if node.depth else None


def _by_subject(node: Node, same_topic: list[Node]) -> str | None:
    candidates = []
    for other in same_topic:
        undated = node.instant == _UNDATED_LAST or other.instant == _UNDATED_FIRST
        same_list = other.list_key == node.list_key or key_of("") in (other.list_key, node.list_key)
        if same_list and (undated or node.instant - other.instant <= _SUBJECT_SECONDS):
            candidates.append(other)
            if not other.may_be_reply:
                break
    if not candidates:
        return None
    opener = candidates[-1].sender
    counting = any(other.depth > 1 for other in (node, *candidates))  # as in Re2: and Re^3:

    def likelihood(other: Node) -> tuple[bool, bool, bool]:
        # Most talk goes between the one who opened the subject and each of the others.
        counted = counting and other.depth == node.depth - 1
        return counted, other.sender != node.sender, opener in (node.sender, other.sender)

    return max(candidates, key=likelihood).id


class _Records:
    """An `Archive` in memory."""

    def __init__(self, nodes: Iterable[Node], records: Mapping[str, Record]) -> None:
        self._records = records
        self._wordings: dict[str, Wording] = {}
        self._topics: dict[int | None, list[Node]] = defaultdict(list)
        self._lists: dict[int, list[Node]] = defaultdict(list)
        for node in nodes:
            self._topics[node.topic].append(node)
            self._lists[node.list_key].append(node)

    def same_topic(self, node: Node) -> list[Node]:
        return [] if node.topic is None else self._before(node, self._topics[node.topic])

    def same_list(self, node: Node) -> list[Node]:
        return self._before(node, self._lists[node.list_key])

    def wording(self, id: str) -> Wording:
        if id not in self._wordings:
            self._wordings[id] = Wording(self._records[id])
        return self._wordings[id]

    @staticmethod
    def _before(node: Node, others: list[Node]) -> list[Node]:
        end = bisect_left(others, node.order, key=by_order)
        return others[max(end - NEIGHBOURS, 0) : end][::-1]


def place_records(records: Iterable[Record]) -> dict[str, Place]:
    """Each message's place, by id and oldest first, as a store that held just these messages would give it."""
    by_id = {record["id"]: record for record in records}
    forest = Forest(map(Node.of, by_id.values()))
    archive = _Records(forest.nodes, by_id)
    return forest.places({node.id: guess_parent(node, archive) for node in forest.seekers()})


def reading_order(orders: Iterable[Order], parents: Mapping[str, str | None]) -> list[str]:
    """A thread's ids, oldest first; but whatever the clocks said, no message comes before its parent."""
    children: dict[str | None, list[Order]] = defaultdict(list)
    for order in orders:
        children[parents[order[-1]]].append(order)
    ready = sorted(children[None])
    ids = []
    while ready:
        ids.append(heapq.heappop(ready)[-1])
        for child in children[ids[-1]]:
            heapq.heappush(ready, child)
    return ids
