"""Turns stored raw mail into records, threads, entries and index rows.

A worker's loop is `backlog.claim`, then `analyse`. The records are made outside any transaction; all else is written in
one, so a crash at any point leaves the mail in the backlog and nothing half done.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, Final, TypeVar

from sqlalchemy import Connection, select

from danraku.errors import DataError, TemporaryError, describe
from danraku.filters.pipeline import Normalizer
from danraku.filters.record import Record
from danraku.knowledge.backlog import Task
from danraku.knowledge.intake import Incoming, add_in, incoming_of
from danraku.knowledge.linking import relink
from danraku.knowledge.packing import decompress, pack
from danraku.knowledge.refresh import refresh
from danraku.knowledge.schema import backlog, corrections, deletions, mails, memberships, messages, records
from danraku.knowledge.sql import delete_in, new_cursors, now, put, rows_in, values_in
from danraku.knowledge.store import Store
from danraku.knowledge.threads import Node
from danraku.mail.message import Message
from danraku.mail.parse import parse_messages

Item = TypeVar("Item")
Value = TypeVar("Value")

CRASHED: Final = "crashed or stalled a worker"


@dataclass(slots=True)
class Recorded:
    row: dict[str, Any]
    node: Node


@dataclass(slots=True)
class Failed:
    reason: str
    size: int = 0


@dataclass(slots=True)
class Result:
    id: str
    revision: int
    outcome: Recorded | Failed | list[Incoming]
    """A list takes the place of a mail that was stored under a provisional id."""


@dataclass(slots=True)
class Analysed:
    recorded: int = 0
    set_aside: dict[str, str] = field(default_factory=dict)
    """The reasons, by id."""

    def add(self, other: "Analysed") -> None:
        self.recorded += other.recorded
        self.set_aside |= other.set_aside


def analyse(store: Store, normalizer: Normalizer, tasks: Sequence[Task]) -> Analysed:
    """Finishes claimed mails. No mail makes it raise: one that fails is set aside, and the others go on.

    After a TemporaryError, call it again with the same tasks, or `backlog.release` them without blame.
    """

    def write(results: Sequence[Result]) -> Analysed:
        with store.writing() as connection:
            analysed, thread_ids = save_results(connection, results)
            refresh(connection, thread_ids)
        return analysed

    total = Analysed()
    results = make_records(normalizer, tasks)
    for written in isolating(lambda some: [write(some)], results, lambda result, reason: write([fail(result, reason)])):
        total.add(written)
    return total


def fail(subject: Result | Task, reason: str) -> Result:
    return Result(subject.id, subject.revision, Failed(reason))


def isolating(
    work: Callable[[Sequence[Item]], list[Value]], items: Sequence[Item], on_failure: Callable[[Item, str], Value]
) -> list[Value]:
    """`work(items)`; if that raises, the same for each half, down to the single items that are at fault."""
    try:
        return work(items) if items else []
    except TemporaryError:
        raise
    except Exception as error:
        reason = describe(error)
    if len(items) == 1:
        return [on_failure(items[0], reason)]
    middle = len(items) // 2
    return isolating(work, items[:middle], on_failure) + isolating(work, items[middle:], on_failure)


def make_records(normalizer: Normalizer, tasks: Sequence[Task]) -> list[Result]:
    """Pure."""
    results: list[Result] = []
    parsed: list[tuple[Task, Message]] = []
    for task in tasks:
        raw = b""
        try:
            found = parse_messages(raw := decompress(task.mail))
        except Exception as error:
            results.append(Result(task.id, task.revision, Failed(describe(error), len(raw))))
            continue
        if [message.id for message in found] == [task.id]:
            parsed.append((task, found[0]))
        else:
            results.append(Result(task.id, task.revision, list(map(incoming_of, found))))

    def normalize(some: Sequence[tuple[Task, Message]]) -> list[Result]:
        made = normalizer.records([message for _, message in some], [task.correction for task, _ in some])
        return [
            Result(task.id, task.revision, _recorded(record, task, normalizer.version))
            for (task, _), record in zip(some, made, strict=True)
        ]

    return results + isolating(normalize, parsed, lambda pair, reason: fail(pair[0], reason))


def _recorded(record: Record, task: Task, version: str) -> Recorded:
    corrected = task.correction.joined if task.correction else ()
    certainties = (break_certainty(each["probability"]) for each in record["breaks"] if each["line"] not in corrected)
    row = {"id": task.id, "version": version, "certainty": min(certainties, default=None), "data": pack(record)}
    return Recorded(row, Node.of(record))


def break_certainty(probability: float) -> float:
    return max(probability, 1 - probability)


def save_results(connection: Connection, results: Sequence[Result]) -> tuple[Analysed, set[str]]:
    """Writes records and places them in threads. Returns the threads that must be read again, too.

    A result is dropped if its mail has been forgotten, corrected or replaced by a better copy in the meantime.
    """
    current = rows_in(connection, select(mails.c.id, mails.c.revision), mails.c.id, (result.id for result in results))
    revisions = {id: revision for id, revision in current}  # noqa: C416
    outcomes = {result.id: result.outcome for result in results if revisions.get(result.id) == result.revision}
    recorded = {id: outcome for id, outcome in outcomes.items() if isinstance(outcome, Recorded)}
    failed = {id: outcome for id, outcome in outcomes.items() if isinstance(outcome, Failed)}
    replaced = {id: outcome for id, outcome in outcomes.items() if isinstance(outcome, list)}

    put(connection, records, [each.row for each in recorded.values()])
    delete_in(connection, backlog, "id", recorded)
    thread_ids = relink(connection, [each.node for each in recorded.values()])
    _set_aside(connection, failed)
    if replaced:
        for id, list_id in rows_in(connection, select(memberships), memberships.c.id, replaced):
            for mail in replaced[id]:
                mail.lists.add(list_id)
        thread_ids |= remove_mails(connection, replaced)
        add_in(connection, [mail for found in replaced.values() for mail in found])
    return Analysed(len(recorded), {id: each.reason for id, each in failed.items()}), thread_ids


def _set_aside(connection: Connection, failed: dict[str, Failed]) -> None:
    """A record from an earlier analysis stays."""
    if failed:
        waiting = {row.id: row._asdict() for row in rows_in(connection, select(backlog), backlog.c.id, failed)}
        new = {"since": now(connection), "instant": 0, "attempts": 1}
        rows = [
            {
                "id": id,
                "size": each.size,
                **new,
                **waiting.get(id, {}),
                "worker": None,
                "leased_until": 0,
                "reason": each.reason,
            }
            for id, each in failed.items()
        ]
        put(connection, backlog, rows)


def remove_mails(connection: Connection, ids: Collection[str]) -> set[str]:
    """Deletes mails and their own rows. Returns the threads that must be read again."""
    linked = sorted(values_in(connection, messages.c.id, messages.c.id, ids))
    cursors = new_cursors(connection, len(linked))
    put(
        connection,
        deletions,
        [{"kind": "message", "cursor": n, "id": id} for id, n in zip(linked, cursors, strict=True)],
    )
    thread_ids = relink(connection, [], linked)
    for table in (mails, memberships, backlog, records, corrections):
        delete_in(connection, table, "id", ids)
    return thread_ids


def analyse_now(connection: Connection, normalizer: Normalizer, task: Task) -> None:
    """For one mail in the caller's transaction. A failure is raised, not set aside."""
    (result,) = make_records(normalizer, [task])
    if isinstance(result.outcome, Failed):
        raise DataError(f"message {task.id}: {result.outcome.reason}")
    refresh(connection, save_results(connection, [result])[1])
