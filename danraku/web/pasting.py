"""Analyses mail that is sent to be looked at, and stores none of it.

The work is done in other processes, so a slow mail holds up no page. Past the deadline its process ends.
"""

import asyncio
import multiprocessing
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

from danraku.errors import DataError, LimitError, TemporaryError
from danraku.filters.pipeline import Normalizer
from danraku.filters.record import Record
from danraku.mail.charsets import decode_text
from danraku.mail.mbox import is_mbox, split_mbox
from danraku.mail.parse import parse_message
from danraku.mail.shown import is_raw, message_of, split_header
from danraku.parallel import follow_parent

Result = TypeVar("Result")

DEADLINE_SECONDS = 30
MOST_WAITING = 8
_WORKERS = 2

_normalizer: Normalizer


class Busy(TemporaryError):
    pass


class Pasting:
    def __init__(self, normalizer: Normalizer, deadline: float = DEADLINE_SECONDS) -> None:
        self._normalizer = normalizer
        self._deadline = deadline
        self._admitted = 0
        self._turns = asyncio.Semaphore(_WORKERS)
        # A pool each, so that a process that dies takes no other mail with it.
        self._idle: list[ProcessPoolExecutor] = []

    @contextmanager
    def place(self) -> Iterator[None]:
        """Take one before reading a request's body: that bounds the memory which uploads can hold."""
        if self._admitted >= MOST_WAITING:
            raise Busy(f"{MOST_WAITING} mails are being analysed already; try again in a moment")
        self._admitted += 1
        try:
            yield
        finally:
            self._admitted -= 1

    async def analyse(self, data: bytes, present: Callable[[Record], Result]) -> Result:
        """`present` runs in the worker too, so it must pickle."""
        async with self._turns:
            worker = self._idle.pop() if self._idle else self._new_worker()
            try:
                # The first call waits until the new process has taken the model.
                job = await asyncio.to_thread(worker.submit, _work, data, present, self._deadline)
                return await asyncio.wrap_future(job)
            except BrokenExecutor:
                worker.shutdown(wait=False)
                worker = self._new_worker()
                raise LimitError(f"the analysis failed, or passed the time limit of {self._deadline:g} s") from None
            finally:
                self._idle.append(worker)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().shutdown()

    def _new_worker(self) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _start, (self._normalizer,))


def _start(normalizer: Normalizer) -> None:
    global _normalizer
    _normalizer = normalizer
    follow_parent()


def _work(data: bytes, present: Callable[[Record], Result], deadline: float) -> Result:
    signal.setitimer(signal.ITIMER_REAL, deadline)
    try:
        return present(_record(data))
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def _record(data: bytes) -> Record:
    if not data.strip():
        raise DataError("not mail: it is empty")
    if is_mbox(data):
        mails = split_mbox(iter([data]))
        data = next(mails) or b""
        if any(mails):
            raise DataError("a mailbox of several mails: send one at a time")
    if is_raw(data):
        message = parse_message(data)
    elif b"\0" in data and not data.startswith((b"\xff\xfe", b"\xfe\xff")):
        raise DataError("not mail: it is neither an .eml file nor text")
    else:
        text = decode_text(data, "utf-16" if b"\0" in data else None, [])[0]
        message = message_of(*split_header(text.replace("\r\n", "\n")))
    return _normalizer.records([message])[0]
