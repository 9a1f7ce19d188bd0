"""Threads whose reading has been put off, so that bulk work reads each once however its mails were scattered."""

import secrets
from collections.abc import Callable, Iterable, Iterator, Sequence

from sqlalchemy import Connection, func, select

from danraku.knowledge import refresh
from danraku.knowledge.analysis import isolating
from danraku.knowledge.schema import messages, unread_threads
from danraku.knowledge.sql import put, rows_in
from danraku.knowledge.store import Store
from danraku.parallel import batches, ordered_map

Advance = Callable[[int], object]

_MESSAGES_READ_TOGETHER = 500
_BATCHES_SAVED_TOGETHER = 4


def mark(connection: Connection, thread_ids: Iterable[str]) -> None:
    token = secrets.randbits(62)
    put(connection, unread_threads, [{"id": id, "token": token} for id in sorted(thread_ids)])


def mark_all(connection: Connection) -> None:
    mark(connection, connection.scalars(select(messages.c.thread_id).distinct()))


def read_unread(store: Store, jobs: int = 1, advance: Advance = lambda count: None) -> dict[str, str]:
    """Reads the marked threads, oldest first. Returns the reasons by thread for any that fail; those stay marked.

    A thread that another process changes meanwhile is left to that process.
    """
    failures: dict[str, str] = {}
    for group in batches(ordered_map(_read, _load(store), jobs), lambda _: 0, most=_BATCHES_SAVED_TOGETHER):
        tokens = {id: token for batch_tokens, _ in group for id, token in batch_tokens.items()}
        outcomes = [outcome for _, batch in group for outcome in batch]
        failures.update(outcome for outcome in outcomes if isinstance(outcome, tuple))
        with store.writing() as connection:
            unchanged = {id for id, token in _tokens(connection, tokens).items() if token == tokens[id]}
            read = [outcome for outcome in outcomes if isinstance(outcome, refresh.Outcome)]
            refresh.save(connection, [outcome for outcome in read if outcome.thread_id in unchanged])
        advance(len(tokens))
    return failures


def count_unread(connection: Connection) -> int:
    return connection.execute(select(func.count()).select_from(unread_threads)).scalar_one()


def _tokens(connection: Connection, thread_ids: Iterable[str]) -> dict[str, int]:
    return {row.id: row.token for row in rows_in(connection, select(unread_threads), unread_threads.c.id, thread_ids)}


def _load(store: Store) -> Iterator[tuple[dict[str, int], list[refresh.Thread]]]:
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
        yield tokens, threads


def _read(
    batch: tuple[dict[str, int], list[refresh.Thread]],
) -> tuple[dict[str, int], list[refresh.Outcome | tuple[str, str]]]:
    def read(threads: Sequence[refresh.Thread]) -> list[refresh.Outcome | tuple[str, str]]:
        return list(refresh.read(threads))

    tokens, threads = batch
    return tokens, isolating(read, threads, lambda thread, reason: (thread.id, reason))
