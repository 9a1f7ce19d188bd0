"""Ingests an archive, or analyses the stored mail again, on several cores.

Work is committed in steps. Whatever an interrupted run left undone, the next `ingest` or `reprocess` finishes, and the
result is the same. Daemons may write meanwhile. Whatever reads a mail's text runs in a worker process, so a mail that
crashes or stalls one is set aside and the rest goes on.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import NamedTuple

from sqlalchemy import Select, func, select

from danraku.errors import DanrakuError, DataError
from danraku.filters.pipeline import Normalizer
from danraku.knowledge import intake, settings, unread, vacuum
from danraku.knowledge.analysis import CRASHED, Analysed, fail, make_records, save_results
from danraku.knowledge.backlog import Task, is_waiting, tasks_for
from danraku.knowledge.schema import backlog, mails, messages, records
from danraku.knowledge.schema import settings as settings_table
from danraku.knowledge.sql import put, rows_in, slices
from danraku.knowledge.store import Store
from danraku.mail.inputs import RawMail
from danraku.parallel import batches, guarded_map

Progress = Callable[[int | None, str], AbstractContextManager[unread.Advance]]
"""Given a total and its unit, opens a progress bar for one stage."""

_MAILS_PER_TRANSACTION = 2000
_BYTES_PER_TRANSACTION = 8_000_000
_MAILS_PER_BATCH = 400
_STORED_BYTES_PER_BATCH = 600_000
_BATCHES_PER_TRANSACTION = 8
_THREADS_WORTH_A_VACUUM = 500


def no_progress(total: int | None, unit: str) -> AbstractContextManager[unread.Advance]:
    return nullcontext(lambda count: None)


class _Identified(NamedTuple):
    source: str
    consumed: int
    found: list[intake.Incoming]
    """One, or each mail of a digest."""

    @property
    def size(self) -> int:
        return sum(len(each.raw) for each in self.found)


def _identify(batch: list[RawMail]) -> list[_Identified]:
    return [_Identified(mail.source, mail.consumed, intake.identify(mail.data)) for mail in batch]


def _unparsed(mail: RawMail) -> _Identified:
    return _Identified(mail.source, mail.consumed, [intake.unparsed(mail.data)])


@dataclass(slots=True)
class Summary:
    new: int = 0
    known: int = 0
    forgotten: int = 0
    analysed: Analysed = field(default_factory=Analysed)


@dataclass(slots=True)
class Bulk:
    store: Store
    normalizer: Normalizer
    jobs: int = 0
    """Worker processes. With none, all is done in this process, and a crash ends it."""
    on_problem: Callable[[DanrakuError], object] = lambda error: None
    """Called for each bad input, mail set aside and unreadable thread. The rest goes on."""
    progress: Progress = no_progress

    def ingest(self, inputs: Iterable[RawMail | DanrakuError], total_bytes: int | None = None) -> Summary:
        summary = Summary()
        sources: dict[str, str] = {}
        raws = batches(self._mails(inputs), lambda mail: len(mail.data))
        with (
            self.progress(total_bytes, "B") as advance,
            guarded_map(_identify, raws, self.jobs, _unparsed) as identified,
        ):
            for batch in batches(
                chain.from_iterable(identified), lambda mail: mail.size, _MAILS_PER_TRANSACTION, _BYTES_PER_TRANSACTION
            ):
                sources.update((each.id, mail.source) for mail in batch for each in mail.found if each.is_unparsed)
                added = intake.add(self.store, [each for mail in batch for each in mail.found])
                summary.new += len(added.new)
                summary.known += len(added.known)
                summary.forgotten += len(added.forgotten)
                advance(sum(mail.consumed for mail in batch))
        self._finish(summary.analysed, sources)
        return summary

    def reprocess(self, *, outdated_only: bool = False) -> Analysed:
        """Makes every record again, or only those of another model, then reads every thread again.

        Mail that was set aside gets another try. Corrections stay in force, and an unchanged row keeps its cursor.
        """
        query = select(mails.c.id).outerjoin(messages, messages.c.id == mails.c.id)
        if outdated_only:
            current = select(records.c.id).where(
                records.c.id == mails.c.id, records.c.version == self.normalizer.version
            )
            query = query.where(~current.exists() | select(backlog.c.id).where(backlog.c.id == mails.c.id).exists())
        with self.store.writing() as connection:
            unread.mark_all(connection)
        analysed = self._analyse(self._ids(query.order_by(messages.c.thread_id)))
        self._finish(analysed, {})
        return analysed

    def _mails(self, inputs: Iterable[RawMail | DanrakuError]) -> Iterator[RawMail]:
        for mail in inputs:
            if isinstance(mail, RawMail):
                yield mail
            else:
                self.on_problem(mail)

    def _analyse(self, ids: list[str]) -> Analysed:
        total = Analysed()
        work = partial(make_records, self.normalizer)
        with (
            self.progress(len(ids), " messages") as advance,
            guarded_map(work, self._tasks(ids), self.jobs, lambda task: fail(task, CRASHED)) as made,
        ):
            for group in slices(made, _BATCHES_PER_TRANSACTION):
                results = list(chain.from_iterable(group))
                with self.store.writing() as connection:
                    analysed, thread_ids = save_results(connection, results)
                    unread.mark(connection, thread_ids)
                total.add(analysed)
                advance(len(results))
        return total

    def _tasks(self, ids: list[str]) -> Iterator[list[Task]]:
        for some in slices(ids, _MAILS_PER_BATCH):
            with self.store.reading() as connection:
                rows = rows_in(connection, select(mails.c.id, func.length(mails.c.raw)), mails.c.id, some)
            for batch in batches(rows, lambda row: row[1], _MAILS_PER_BATCH, _STORED_BYTES_PER_BATCH):
                with self.store.reading() as connection:
                    tasks = tasks_for(connection, (id for id, _ in batch))
                yield tasks

    def _ids(self, query: Select[str]) -> list[str]:
        with self.store.reading() as connection:
            return list(connection.scalars(query))

    def _finish(self, analysed: Analysed, sources: dict[str, str]) -> None:
        # Leases are ignored: they may be those of a process that was killed. A mail that has failed a worker is left to
        # the workers, which can count its attempts. The second round takes what came out of digests in the first.
        for _ in range(2):
            waiting = select(backlog.c.id).where(is_waiting, backlog.c.attempts <= 1).order_by(backlog.c.instant)
            analysed.add(self._analyse(self._ids(waiting)))
        for id, reason in analysed.set_aside.items():
            self.on_problem(DataError(f"{sources.get(id, f'message {id}')}: kept raw and set aside: {reason}"))
        read_threads(self.store, self.jobs, self.on_problem, self.progress)


def read_threads(
    store: Store, jobs: int, on_problem: Callable[[DanrakuError], object], progress: Progress = no_progress
) -> None:
    with store.reading() as connection:
        count = unread.count_unread(connection)
    with progress(count, " threads") as advance:
        for id, reason in unread.read_unread(store, jobs, advance).items():
            on_problem(DataError(f"thread {id}: cannot be read: {reason}"))
    if count >= _THREADS_WORTH_A_VACUUM:
        vacuum.settle(store)


def set_url_template(store: Store, template: str) -> None:
    """An empty template is none. Stored rows get their new `url` from the next `ingest` or `reprocess`."""
    if template:
        settings.check_url_template(template)
    with store.writing() as connection:
        if template != settings.url_template(connection):
            connection.execute(settings_table.delete().where(settings_table.c.name == "url_template"))
            put(connection, settings_table, [{"name": "url_template", "value": template}])
            unread.mark_all(connection)
