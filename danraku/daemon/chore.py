"""Work that goes on after the reply: a job whose rounds run in a supervised worker, when woken and on a timer.

A round takes a bounded share of work that is recorded on disk, so one that fails or is killed loses nothing. It is
tried again after a pause that doubles.
"""

import asyncio
import logging
from collections.abc import Sequence
from contextlib import suppress

from danraku.daemon import metrics
from danraku.daemon.rounds import Round
from danraku.daemon.worker import Job, Worker, WorkerLost
from danraku.errors import DanrakuError, TemporaryError, describe

log = logging.getLogger(__name__)

_FIRST_PAUSE = 0.25


class Chore:
    def __init__(self, job: Job, interval: float, followers: Sequence["Chore"] = (), longest_pause: float = 5) -> None:
        self.job = job
        self.problem: str | None = None
        self._interval = interval
        self._followers = followers
        self._longest_pause = longest_pause
        self._worker: Worker | None = None
        self._woken = asyncio.Event()
        self._working = True
        self._after_loss = False
        self._running: asyncio.Task[None] | None = None

    @property
    def settled(self) -> bool:
        """Whether it has done all that it can for now."""
        return self.problem is not None or not (self._working or self._woken.is_set())

    def wake(self) -> None:
        self._woken.set()

    async def prepare(self) -> None:
        """Starts the worker, and raises what waiting cannot cure, such as a file that is no database."""
        with suppress(TemporaryError):
            await self._start_worker()

    def start(self) -> None:
        self._running = asyncio.create_task(self._run())

    async def stop(self) -> None:
        if self._running:
            self._running.cancel()
            await asyncio.wait([self._running])
        if self._worker:
            await self._worker.stop()

    async def _run(self) -> None:
        pause = _FIRST_PAUSE
        while True:
            self._woken.clear()
            self._working = True
            try:
                outcome = await self._round()
            except (DanrakuError, OSError) as error:
                self._after_loss |= isinstance(error, WorkerLost)
                self._failed(describe(error))
                await asyncio.sleep(pause)
                pause = min(2 * pause, self._longest_pause)
                continue
            pause = _FIRST_PAUSE
            self._succeeded(outcome)
            if not outcome.more:
                self._working = False
                with suppress(TimeoutError):
                    async with asyncio.timeout(self._interval):
                        await self._woken.wait()

    async def _round(self) -> Round:
        worker = self._worker
        if worker is None or worker.finished:
            worker = await self._start_worker()
        outcome: Round = await worker.call(self._after_loss)
        self._after_loss = False
        return outcome

    async def _start_worker(self) -> Worker:
        self._worker = Worker(self.job)
        await self._worker.start()
        return self._worker

    def _failed(self, problem: str) -> None:
        metrics.JOB_FAILURES.labels(self.job.name).inc()
        if problem != self.problem:
            log.error("%s: %s; will try again", self.job.name, problem)
        self.problem = problem

    def _succeeded(self, outcome: Round) -> None:
        if outcome.problem:
            self._failed(outcome.problem)
        elif self.problem:
            log.info("%s: works again", self.job.name)
            self.problem = None
        for warning in outcome.warnings:
            log.warning("%s: %s", self.job.name, warning)
        metrics.DONE.labels(self.job.name).inc(outcome.done)
        if outcome.queue:
            metrics.BACKLOG.set(outcome.queue.waiting)
            metrics.SET_ASIDE.set(outcome.queue.set_aside)
        if outcome.done:
            for follower in self._followers:
                follower.wake()
