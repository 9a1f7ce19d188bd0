"""Bulk work on several cores, in input order and with flat memory."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import AbstractContextManager, closing, suppress
from functools import partial
from itertools import chain, islice
from typing import Any, TypeVar

from danraku.errors import TemporaryError

Item = TypeVar("Item")
Result = TypeVar("Result")
Results = AbstractContextManager[Iterator[Result]]
"""The workers end with the block, also if it is left early."""

_QUEUED_PER_JOB = 3
_STALL_SECONDS = 120
"""Of CPU time for one batch, so that a busy or suspended machine stalls nothing."""
_worker_function: Callable[[Any], Any]


def default_jobs() -> int:
    """One for each usable core, up to the number that a single reader can feed."""
    return min(8, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


def batches(
    items: Iterable[Item], size: Callable[[Item], int], most: int = 400, most_size: int = 800_000
) -> Iterator[list[Item]]:
    """Batches big enough to spread NumPy's overhead, and small enough to stay in the processor's cache."""
    batch: list[Item] = []
    total = 0
    for item in items:
        batch.append(item)
        total += size(item)
        if len(batch) >= most or total >= most_size:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch


def ordered_map(function: Callable[[Item], Result], items: Iterable[Item], jobs: int) -> Results[Result]:
    """`map` in `jobs` processes. One job, or one item, needs no other process."""

    def give_up(item: Item) -> Result:
        raise TemporaryError("a worker process died, perhaps for lack of memory; try fewer --jobs")

    items = iter(items)
    first = list(islice(items, 2 if jobs > 1 else 0))
    items = chain(first, items)
    return closing(_in_workers(function, items, jobs if len(first) > 1 else 0, give_up))


def guarded_map(
    function: Callable[[list[Item]], list[Result]],
    batches: Iterable[list[Item]],
    jobs: int,
    on_crash: Callable[[Item], Result],
) -> Results[list[Result]]:
    """`map` in `jobs` other processes, which may die; with no jobs, in this one.

    The work of a process that died, or stalled and was killed, is tried again by halves. An item that does that to a
    process alone gets `on_crash(item)`.
    Do not feed one such map from another: the second's forks would hold the first's pipes open, and hide a death.
    """

    work = partial(_unless_stalled, function) if jobs else function

    def alone(batch: list[Item]) -> list[Result]:
        (results,) = _in_workers(work, [batch], 1, by_halves)
        return results

    def by_halves(batch: list[Item]) -> list[Result]:
        middle = len(batch) // 2
        return alone(batch[:middle]) + alone(batch[middle:]) if middle else list(map(on_crash, batch))

    return closing(_in_workers(work, batches, jobs, alone))


def _unless_stalled(function: Callable[[Item], Result], item: Item) -> Result:
    """By default the timer's signal ends the process, even inside C code."""
    signal.setitimer(signal.ITIMER_PROF, _STALL_SECONDS)
    try:
        return function(item)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _in_workers(
    function: Callable[[Item], Result], items: Iterable[Item], jobs: int, after_death: Callable[[Item], Result]
) -> Generator[Result, None, None]:
    """Each process gets `function` once, and only a few items are read ahead."""
    if not jobs:
        yield from map(function, items)
        return
    from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor

    items = iter(items)
    while unfinished := deque(islice(items, jobs)):
        with (
            suppress(BrokenExecutor),
            ProcessPoolExecutor(len(unfinished), initializer=_start_worker, initargs=(function,)) as pool,
        ):
            queued: deque[Future[Result]] = deque(pool.submit(_work, item) for item in unfinished)
            while queued:
                for item in islice(items, jobs * _QUEUED_PER_JOB - len(queued)):
                    unfinished.append(item)
                    queued.append(pool.submit(_work, item))
                yield queued.popleft().result()
                unfinished.popleft()
        yield from map(after_death, unfinished)


def _start_worker(function: Callable[[Any], Any]) -> None:
    global _worker_function
    _worker_function = function
    follow_parent()


def follow_parent() -> None:
    """For a new worker process: leaves Ctrl-C to its parent, and ends when that does."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """An orphan would wait for work for ever, and keep its parent's database connection and locks alive."""
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(item: Any) -> Any:
    return _worker_function(item)
