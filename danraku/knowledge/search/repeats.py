"""Keeps the model's `duplicate_of` links up to date.

An entry's links are a function of its own profile and those of its candidates: for each of its topics, the WINDOW
latest earlier entries with that topic. So they are the same in any order of arrival, and a change reaches no further
than the WINDOW entries that follow it in each topic. Those are linked again.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Final, NamedTuple

import numpy as np
from sqlalchemy import Connection, func, select, tuple_

from danraku.knowledge.duplicates import replace_links
from danraku.knowledge.entries import Entry
from danraku.knowledge.schema import entries, profiles, topics
from danraku.knowledge.sql import Query, delete_in, put, rows_in, slices
from danraku.knowledge.threads import instant_of, key_of
from danraku.models.duplicates.model import WINDOW, get_model
from danraku.models.duplicates.profile import PROFILE, Asked, profile_of, topics_of

_LINKED_AT_ONCE: Final = 500


class Question(NamedTuple):
    profile: bytes
    topics: set[int]
    instant: int
    digest: int
    """Of all that links depend on."""


def asked_in(entry: Entry) -> Asked:
    subject = entry["topic"] if entry["id"] == entry["thread_id"] else None
    replies = [reply["text"] for reply in (*entry["answers"], *entry["details"])]
    return Asked(subject, entry["key_sentence"] or "", entry["question"], replies)


def question_of(entry: Entry) -> Question:
    model = get_model()
    profile, instant = profile_of(asked_in(entry), model.lexicon), instant_of(entry["date"])
    digest = key_of(f"{model.version} {entry['thread_id']} {instant}".encode() + profile.tobytes())
    return Question(profile.tobytes(), topics_of(profile), instant, digest)


def update(connection: Connection, questions: Mapping[str, Question], removed: Collection[str]) -> None:
    """Needs the writer's turn, and that `entries` is up to date."""
    query = select(profiles.c.id, profiles.c.digest)
    stored = {row.id: row.digest for row in rows_in(connection, query, profiles.c.id, questions)}
    changed = {id: question for id, question in questions.items() if question.digest != stored.get(id)}
    outdated = [*removed, *(id for id in changed if id in stored)]
    reached = _neighbours(connection, _LATER, outdated)
    for table in (topics, profiles):
        delete_in(connection, table, "id", outdated)
    put(connection, profiles, [{"id": id, "digest": each.digest, "data": each.profile} for id, each in changed.items()])
    rows = sorted((key, each.instant, id) for id, each in changed.items() for key in each.topics)
    put(connection, topics, [{"key": key, "instant": instant, "id": id} for key, instant, id in rows])
    affected = set(changed).union(*reached.values(), *_neighbours(connection, _LATER, changed).values())
    for ids in slices(sorted(affected.difference(removed)), _LINKED_AT_ONCE):
        replace_links(connection, _links(connection, ids))


def _links(connection: Connection, ids: Collection[str]) -> dict[str, dict[str, float]]:
    candidates = _neighbours(connection, _EARLIER, ids)
    query = select(entries.c.instant, entries.c.id, entries.c.thread_id, profiles.c.data)
    query = query.join_from(profiles, entries, entries.c.id == profiles.c.id)
    rows = sorted(map(tuple, rows_in(connection, query, profiles.c.id, set(ids).union(*candidates.values()))))
    _, names, thread_ids, blobs = zip(*rows, strict=True)
    places = {id: place for place, id in enumerate(names)}
    threads: dict[str, set[str]] = defaultdict(set)
    for id, thread_id in zip(names, thread_ids, strict=True):
        threads[thread_id].add(id)

    def in_other_threads(id: str) -> list[int]:
        return sorted(map(places.__getitem__, candidates[id] - threads[thread_ids[places[id]]]))

    links: dict[str, dict[str, float]] = {id: {} for id in ids}
    table = np.frombuffer(b"".join(blobs), dtype=PROFILE)
    for pair, probability in get_model().links(table, ((places[id], in_other_threads(id)) for id in ids)):
        links[names[pair.later]][names[pair.earlier]] = probability
    return links


def _neighbours(connection: Connection, query: Query, ids: Collection[str]) -> dict[str, set[str]]:
    found: dict[str, set[str]] = defaultdict(set)
    if ids:
        with _walking_indexes(connection):
            for id, listed in rows_in(connection, query, topics.c.id, ids):
                found[id].update((listed or "").split())
    return found


@contextmanager
def _walking_indexes(connection: Connection) -> Iterator[None]:
    """PostgreSQL takes every topic for a rare one, and would read and sort all of its entries for each window."""
    if connection.dialect.name != "postgresql":
        yield
        return
    connection.exec_driver_sql("SET LOCAL enable_bitmapscan = off; SET LOCAL enable_seqscan = off")
    yield
    connection.exec_driver_sql("SET LOCAL enable_bitmapscan TO DEFAULT; SET LOCAL enable_seqscan TO DEFAULT")


def _windows(*, later: bool) -> Query:
    """For each row of `topics`, its id and those of its neighbours on one side."""
    other = topics.alias("other")
    own_place, place = tuple_(topics.c.instant, topics.c.id), tuple_(other.c.instant, other.c.id)
    window = (
        select(other.c.id)
        .where(other.c.key == topics.c.key, place > own_place if later else place < own_place)
        .order_by(*(column if later else column.desc() for column in (other.c.instant, other.c.id)))
        .limit(WINDOW)
        .correlate(topics)
        .subquery()
    )
    return select(topics.c.id, select(func.aggregate_strings(window.c.id, " ")).scalar_subquery())


_EARLIER, _LATER = _windows(later=False), _windows(later=True)
