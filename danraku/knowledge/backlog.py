"""The mail that waits for analysis, shared by workers on any host. The failure rules:

- A claim is a lease. When it runs out, or is released, another worker may claim the mail.
- Every claim counts as an attempt. A mail that has been tried before is claimed alone, so that a mail that crashes or
  stalls a worker takes no others with it.
- After MOST_ATTEMPTS, or at once if it is past a limit or raises an error, a mail is set aside: kept raw, counted, and
  tried again only by `reprocess`.
- Analysing a mail twice does no harm, so a lease that runs out too early costs only time.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Final

from sqlalchemy import Connection, select

from danraku.filters.record import Correction
from danraku.knowledge.corrections import decisions_about
from danraku.knowledge.schema import backlog, mails
from danraku.knowledge.sql import now, rows_in
from danraku.knowledge.store import Store

MOST_ATTEMPTS: Final = 4
"""One in a batch, then three alone."""

_MOST_BYTES = 4_000_000

is_waiting: Final = backlog.c.reason.is_(None)


@dataclass(slots=True)
class Task:
    id: str
    revision: int
    mail: bytes
    """The stored blob."""
    correction: Correction | None = None


@dataclass(slots=True)
class SetAside:
    id: str
    reason: str
    """Holds no mail text."""
    size: int
    since: str


def claim(store: Store, worker: str, *, limit: int = 200, lease: float = 300) -> list[Task]:
    """Leases the earliest dated free mails for `lease` seconds; nothing if none waits. Load the model first.

    `worker` names the claimant for `release`, and must differ between processes and hosts.
    """
    query = select(backlog.c.id, backlog.c.size, backlog.c.attempts).order_by(backlog.c.instant, backlog.c.id)
    with store.reading() as connection:  # An idle worker polls without taking SQLite's write lock.
        if not connection.execute(query.where(is_waiting, backlog.c.leased_until <= now(connection)).limit(1)).first():
            return []
    with store.bookkeeping() as connection:
        time = now(connection)
        free = query.where(is_waiting, backlog.c.leased_until <= time).limit(limit).with_for_update(skip_locked=True)
        ids: list[str] = []
        while not ids and (rows := connection.execute(free).all()):
            if spent := [id for id, _, attempts in rows if attempts >= MOST_ATTEMPTS]:
                reason = f"crashed or stalled a worker {MOST_ATTEMPTS} times"
                connection.execute(backlog.update().where(backlog.c.id.in_(spent)).values(reason=reason, worker=None))
                continue
            total = 0
            for id, size, attempts in rows:
                if ids and (attempts or rows[0].attempts or total + size > _MOST_BYTES):
                    break
                ids.append(id)
                total += size
        leased = {"attempts": backlog.c.attempts + 1, "worker": worker, "leased_until": time + lease}
        connection.execute(backlog.update().where(backlog.c.id.in_(ids)).values(leased))
        return tasks_for(connection, ids)


def release(store: Store, worker: str, *, blame: bool) -> None:
    """Frees a worker's mails at once. `blame` if it crashed or stalled; not if it was stopped or lost the database."""
    freed = {"worker": None, "leased_until": 0, "attempts": backlog.c.attempts - (0 if blame else 1)}
    with store.bookkeeping() as connection:
        connection.execute(backlog.update().where(backlog.c.worker == worker, is_waiting).values(freed))


def tasks_for(connection: Connection, ids: Iterable[str]) -> list[Task]:
    ids = list(ids)
    found = {
        row.id: row for row in rows_in(connection, select(mails.c.id, mails.c.revision, mails.c.raw), mails.c.id, ids)
    }
    decided = decisions_about(connection, ids)
    return [
        Task(id, found[id].revision, found[id].raw, decided[id].lines if id in decided else None)
        for id in ids
        if id in found
    ]


def set_aside(store: Store, limit: int | None = 100) -> list[SetAside]:
    """Newest first."""
    query = select(backlog.c.id, backlog.c.reason, backlog.c.size, backlog.c.since).where(~is_waiting)
    with store.reading() as connection:
        rows = connection.execute(query.order_by(backlog.c.since.desc()).limit(limit)).all()
    return [
        SetAside(id, reason, size, datetime.fromtimestamp(since, UTC).isoformat(timespec="seconds"))
        for id, reason, size, since in rows
    ]
