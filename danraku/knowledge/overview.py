"""Counts, for `danraku status`, metrics and the overview page."""

from dataclasses import dataclass
from datetime import date
from typing import Any

from sqlalchemy import Connection, Table, func, select

from danraku.knowledge.backlog import is_waiting
from danraku.knowledge.schema import backlog, entries, mails, memberships, messages, records, unread_threads
from danraku.knowledge.sql import Query, last_cursor, now
from danraku.knowledge.store import Store


@dataclass(slots=True)
class Queue:
    backlog: int
    """Mails that wait for analysis, claimed or not."""
    oldest_seconds: float
    """How long the first of them has waited."""
    set_aside: int


@dataclass(slots=True)
class Counts(Queue):
    mails: int
    """All that is stored, analysed or not."""
    messages: int
    threads: int
    unread_threads: int
    """Those that an `ingest` or `reprocess` has still to read, if it is running or was interrupted."""
    entries: int
    solved: int
    answered: int
    open: int
    cursor: int

    @property
    def share_answered(self) -> float | None:
        return (self.solved + self.answered) / self.entries if self.entries else None


def queue(store: Store) -> Queue:
    """Costs the same however much mail is stored."""
    with store.reading() as connection:
        return Queue(*_queue(connection))


def counts(store: Store) -> Counts:
    with store.reading() as connection:
        statuses = _grouped(connection, select(entries.c.status))
        return Counts(
            *_queue(connection),
            mails=_count(connection, mails),
            messages=_count(connection, messages),
            threads=connection.execute(
                select(func.count()).select_from(select(messages.c.thread_id).distinct().subquery())
            ).scalar_one(),
            unread_threads=_count(connection, unread_threads),
            entries=sum(statuses.values()),
            solved=statuses.get("solved", 0),
            answered=statuses.get("answered", 0),
            open=statuses.get("open", 0),
            cursor=last_cursor(connection),
        )


def mail_by_day(store: Store) -> dict[date, int]:
    """By the day in the sender's time zone, oldest first. Days without mail, and undated mail, are left out."""
    with store.reading() as connection:
        days = _grouped(connection, select(messages.c.day).where(messages.c.day.is_not(None)))
    return {date(day // 10_000, day // 100 % 100, day % 100): count for day, count in days.items()}


def mail_by_list(store: Store) -> dict[str, int]:
    with store.reading() as connection:
        return _grouped(connection, select(memberships.c.list_id))


def records_by_model(store: Store) -> dict[str, int]:
    """Reads every record's row, so it is not for a page."""
    with store.reading() as connection:
        return _grouped(connection, select(records.c.version))


def _queue(connection: Connection) -> tuple[int, float, int]:
    waiting, oldest = connection.execute(select(func.count(), func.min(backlog.c.since)).where(is_waiting)).one()
    return waiting, max(now(connection) - oldest, 0.0) if waiting else 0.0, _count(connection, backlog) - waiting


def _count(connection: Connection, table: Table) -> int:
    return connection.execute(select(func.count()).select_from(table)).scalar_one()


def _grouped(connection: Connection, query: Query) -> dict[Any, int]:
    column = query.selected_columns[0]
    return {
        row[0]: row[1] for row in connection.execute(query.add_columns(func.count()).group_by(column).order_by(column))
    }
