"""Workers for what a passing mail waits for. A huge or crafted mail holds up one of them; the others go round it."""

import asyncio
import logging
from contextlib import suppress
from typing import Any

from danraku.daemon.worker import Displaced, Job, Worker, WorkerLost
from danraku.errors import DanrakuError, describe

log = logging.getLogger(__name__)

_RETRY_SECONDS = 0.02
_PAUSE_AFTER_FAILED_START = 1


class Pool:
    """Starts with one worker, and grows to `size` when none is free."""

    def __init__(self, job: Job, size: int) -> None:
        self._job = job
        self._size = size
        self._calls = 0
        self._workers: list[Worker] = []
        self._growing: asyncio.Task[None] | None = None

    async def start(self) -> None:
        worker = Worker(self._job)
        await worker.start()
        self._workers.append(worker)

    async def call(self, *arguments: object) -> Any:
        """Raises TimeoutError past the job's patience, and DanrakuError if the job fails."""
        self._calls += 1
        try:
            async with asyncio.timeout(self._job.patience):
                with suppress(WorkerLost):  # Then once more, since something else may have killed the worker.
                    return await self._call_free_worker(arguments)
                return await self._call_free_worker(arguments)
        finally:
            self._calls -= 1

    async def stop(self) -> None:
        """After the calls that are under way."""
        while self._calls:
            await asyncio.sleep(_RETRY_SECONDS)
        self._size = 0
        if self._growing:
            self._growing.cancel()
            await asyncio.wait([self._growing])
        await asyncio.gather(*(worker.stop() for worker in self._workers))

    async def _call_free_worker(self, arguments: tuple[object, ...]) -> Any:
        while True:
            if worker := next((worker for worker in self._workers if worker.free), None):
                try:
                    return await worker.call(*arguments)
                except Displaced:
                    continue
            self._workers = [worker for worker in self._workers if not worker.finished]
            if len(self._workers) < self._size and (self._growing is None or self._growing.done()):
                self._growing = asyncio.create_task(self._grow())
            await asyncio.sleep(_RETRY_SECONDS)

    async def _grow(self) -> None:
        try:
            await self.start()
        except (DanrakuError, OSError) as error:
            log.error("cannot start a %s worker: %s", self._job.name, describe(error))
            await asyncio.sleep(_PAUSE_AFTER_FAILED_START)
