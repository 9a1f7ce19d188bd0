"""Bulk work on several cores, in input order and with flat memory."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import Any, TypeVar

from danraku.errors import TemporaryError

Item = TypeVar("Item")
Result = TypeVar("Result")

_QUEUED_PER_JOB = 3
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


def ordered_map(function: Callable[[Item], Result], items: Iterable[Item], jobs: int) -> Iterator[Result]:
    """`map` in `jobs` processes. Each gets `function` once, and only a few items are read ahead."""
    items = iter(items)
    first = list(islice(items, 2 if jobs > 1 else 0))
    if len(first) < 2:
        yield from map(function, chain(first, items))
        return
    from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor

    with ProcessPoolExecutor(jobs, initializer=_start_worker, initargs=(function,)) as pool:
        queued: deque[Future[Result]] = deque()
        try:
            for item in chain(first, items):
                queued.append(pool.submit(_work, item))
                if len(queued) >= jobs * _QUEUED_PER_JOB:
                    yield queued.popleft().result()
            while queued:
                yield queued.popleft().result()
        except BrokenExecutor as error:
            raise TemporaryError("a worker process died, perhaps for lack of memory; try fewer --jobs") from error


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
