"""Threads whose reading has been put off, so that bulk work reads each once however its mails were scattered."""

import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from danraku.knowledge import refresh
from danraku.knowledge.analysis import CRASHED, isolating
from danraku.knowledge.schema import messages, unread_threads
from danraku.knowledge.sql import put, rows_in, slices
from danraku.knowledge.store import Store
from danraku.parallel import batches, guarded_map

Advance = Callable[[int], object]

_MESSAGES_READ_TOGETHER = 500
_BATCHES_SAVED_TOGETHER = 4


class _Marked(NamedTuple):
    token: int
    thread: refresh.Thread


class _Read(NamedTuple):
    thread_id: str
    token: int
    outcome: refresh.Outcome | str
    """Or the reason why there is none."""


def mark(connection: Connection, thread_ids: Iterable[str]) -> None:
    token = secrets.randbits(62)
    put(connection, unread_threads, [{"id": id, "token": token} for id in sorted(thread_ids)])


def mark_all(connection: Connection) -> None:
    mark(connection, connection.scalars(select(messages.c.thread_id).distinct()))


def read_unread(store: Store, jobs: int = 0, advance: Advance = lambda count: None) -> dict[str, str]:
    """Reads the marked threads, oldest first. Returns the reasons by thread for any that fail; those stay marked.

    A thread that another process changes meanwhile is left to that process.
    """
    failures: dict[str, str] = {}
    with guarded_map(_read, _load(store), jobs, lambda marked: _failed(marked, CRASHED)) as results:
        for group in slices(results, _BATCHES_SAVED_TOGETHER):
            read = [each for batch in group for each in batch]
            failures.update((id, outcome) for id, _, outcome in read if isinstance(outcome, str))
            with store.writing() as connection:
                tokens = _tokens(connection, (each.thread_id for each in read))
                unchanged = [outcome for id, token, outcome in read if tokens.get(id) == token]
                refresh.save(connection, [outcome for outcome in unchanged if isinstance(outcome, refresh.Outcome)])
            advance(len(read))
    return failures


def count_unread(connection: Connection) -> int:
    return connection.execute(select(func.count()).select_from(unread_threads)).scalar_one()


def _tokens(connection: Connection, thread_ids: Iterable[str]) -> dict[str, int]:
    return {row.id: row.token for row in rows_in(connection, select(unread_threads), unread_threads.c.id, thread_ids)}


def _load(store: Store) -> Iterator[list[_Marked]]:
    query = (
        select(unread_threads.c.id, func.count(messages.c.id))
        .outerjoin(messages, messages.c.thread_id == unread_threads.c.id)
        .group_by(unread_threads.c.id)
        .order_by(func.min(messages.c.instant), unread_threads.c.id)
    )
    with store.reading() as connection:
        sizes = connection.execute(query).all()
    for batch in batches(sizes, lambda row: row[1], most_size=_MESSAGES_READ_TOGETHER):
        with store.reading() as connection:
            tokens = _tokens(connection, (id for id, _ in batch))
            threads = refresh.load(connection, (id for id, _ in batch if id in tokens))
        yield [_Marked(tokens[thread.id], thread) for thread in threads]


def _read(batch: list[_Marked]) -> list[_Read]:
    def read(some: Sequence[_Marked]) -> list[_Read]:
        outcomes = refresh.read([each.thread for each in some])
        return [_Read(thread.id, token, outcome) for (token, thread), outcome in zip(some, outcomes, strict=True)]

    return isolating(read, batch, _failed)


def _failed(marked: _Marked, reason: str) -> _Read:
    return _Read(marked.thread.id, marked.token, reason)
