"""One life of a worker process, seen from the daemon. Whatever mail does to it, the event loop goes on.

A job is a class, named as `module:Class`, whose instances are callable. Calls are answered in order. When the process
dies, or spends more than `patience` seconds on one call, that call raises WorkerLost and the Worker is finished.
"""

import asyncio
import os
import pickle
import sys
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from danraku.daemon import metrics
from danraku.daemon.worker_main import LENGTH, frame
from danraku.errors import DanrakuError, TemporaryError

_TICK = 0.1
_SLOW_TICKS = 3
_START_PATIENCE = 120
_STOP_SECONDS = 3
_MOST_QUEUED_BYTES = 2_000_000


@dataclass(frozen=True, slots=True)
class Job:
    name: str
    factory: str
    arguments: tuple[object, ...]
    patience: float
    most_queued_calls: int = 256


class WorkerLost(TemporaryError):
    pass


class Displaced(TemporaryError):
    """The call was queued behind one that is slow or fatal, and is better made elsewhere."""


class Worker:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.ready = False
        self.finished = False
        self._calls: deque[tuple[asyncio.Future[Any], int]] = deque()
        self._unsent: list[bytes] = []
        self._queued_bytes = 0
        # Ticks, not the clock: time during which the daemon itself was paused is not held against the worker.
        self._ticks = 0
        self._ticker: asyncio.TimerHandle | None = None
        self._process: asyncio.subprocess.Process | None = None
        self._reading: asyncio.Task[None] | None = None

    @property
    def free(self) -> bool:
        """Whether a new call would be answered soon."""
        crowded = len(self._calls) >= self.job.most_queued_calls or self._queued_bytes > _MOST_QUEUED_BYTES
        return self.ready and not (self.finished or crowded or self._ticks >= _SLOW_TICKS)

    async def start(self) -> None:
        """Returns once the job is built, or raises what building it raised."""
        try:
            self._process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-P", "-m", "danraku.daemon.worker_main", self.job.name),
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            )
            self._reading = asyncio.create_task(self._read_answers())
            await self.call(self.job.factory, self.job.arguments, self.job.patience)
        except BaseException:
            await self.stop()
            raise
        self.ready = True

    def call(self, *arguments: object) -> asyncio.Future[Any]:
        if self.finished:
            raise Displaced(f"the {self.job.name} worker has ended")
        loop = asyncio.get_running_loop()
        data = frame(arguments)
        answer = loop.create_future()
        self._calls.append((answer, len(data)))
        self._queued_bytes += len(data)
        self._unsent.append(data)
        if len(self._unsent) == 1:
            loop.call_soon(self._send)  # The calls of one turn of the loop wake the worker once.
        if self._ticker is None:
            self._ticker = loop.call_later(_TICK, self._tick)
        return answer

    async def stop(self) -> None:
        """The worker gets a moment to finish its call and to close its database."""
        self.finished = True
        if self._process and self._process.stdin and self._reading:
            self._process.stdin.close()
            await asyncio.wait([self._reading], timeout=_STOP_SECONDS)
            self._kill()
            await self._process.wait()

    def _send(self) -> None:
        assert self._process and self._process.stdin
        unsent, self._unsent = self._unsent, []
        self._process.stdin.writelines(unsent)

    async def _read_answers(self) -> None:
        assert self._process and self._process.stdout
        stream = self._process.stdout
        with suppress(asyncio.IncompleteReadError):
            while True:
                (length,) = LENGTH.unpack(await stream.readexactly(LENGTH.size))
                result = pickle.loads(await stream.readexactly(length))
                answer, size = self._calls.popleft()
                self._queued_bytes -= size
                self._ticks = 0
                if answer.done():
                    continue
                if isinstance(result, DanrakuError):
                    answer.set_exception(result)
                else:
                    answer.set_result(result)
        self._lose("died")

    def _tick(self) -> None:
        self._ticker = None
        if not self._calls or self.finished:
            return
        self._ticks += 1
        if self._ticks * _TICK > (self.job.patience if self.ready else _START_PATIENCE):
            self._lose("stalled and was killed")
            self._kill()
            return
        if self._ticks == _SLOW_TICKS:
            self._displace_followers()
        self._ticker = asyncio.get_running_loop().call_later(_TICK, self._tick)

    def _lose(self, cause: str) -> None:
        if not self.finished:
            metrics.WORKERS_LOST.labels(self.job.name).inc()
        self.finished = True
        self._displace_followers()
        if self._calls and not self._calls[0][0].done():
            self._calls[0][0].set_exception(WorkerLost(f"the {self.job.name} worker {cause}"))

    def _displace_followers(self) -> None:
        for answer, _ in list(self._calls)[1:]:
            if not answer.done():
                answer.set_exception(Displaced(f"the {self.job.name} worker is held up"))

    def _kill(self) -> None:
        assert self._process
        with suppress(ProcessLookupError):
            self._process.kill()
