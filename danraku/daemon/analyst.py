"""Analyses the backlog, a leased batch at a time. `knowledge.backlog` has the rules for mail that kills its worker."""

import fcntl
import gc
import os
import time
from itertools import count
from pathlib import Path

from danraku.daemon.rounds import Queue, Round
from danraku.daemon.storing import on_this_host, open_store
from danraku.files import try_lock
from danraku.filters.methods import Method
from danraku.filters.pipeline import Normalizer
from danraku.knowledge import backlog, overview
from danraku.knowledge.analysis import analyse

# When cores are short, mail in hand goes first: the backlog can wait.
_NICENESS = 5
_SMALLEST_BATCH, _LARGEST_BATCH = 20, 200
# Other writers wait for a batch, so batches shrink when they take longer than this.
_BATCH_SECONDS = 2


class Analyst:
    def __init__(self, db: str, patience: float, spool: Path, method: Method, threshold: float, model: Path | None):
        self._normalizer = Normalizer(method=method, threshold=threshold, model=model)
        self._store = open_store(db, patience)
        self._lease = patience
        self._name = on_this_host(self._store, str(_take_seat(spool)))
        self._batch = _LARGEST_BATCH
        self._is_new = True
        self._may_hold_leases = True
        gc.freeze()
        os.nice(_NICENESS)

    def __call__(self, after_loss: bool) -> Round:
        if self._may_hold_leases:
            backlog.release(self._store, self._name, blame=after_loss and self._is_new)
            self._is_new = False
        self._may_hold_leases = True
        tasks = backlog.claim(self._store, self._name, limit=self._batch, lease=self._lease)
        began = time.monotonic()
        analysed = analyse(self._store, self._normalizer, tasks)
        self._may_hold_leases = False
        is_slow = time.monotonic() - began > _BATCH_SECONDS
        self._batch = max(_SMALLEST_BATCH, self._batch // 2) if is_slow else min(_LARGEST_BATCH, self._batch + 10)
        queue = overview.queue(self._store)
        warnings = [f"set {id} aside: {reason}" for id, reason in analysed.set_aside.items()]
        return Round(analysed.recorded, bool(tasks), Queue(queue.backlog, queue.set_aside), warnings)


def _take_seat(spool: Path) -> Path:
    """A name that no living worker has. Whoever takes a dead worker's seat frees its leases at once."""
    for number in count():
        seat = spool / f"analyst-{number}.lock"
        descriptor = os.open(seat, os.O_WRONLY | os.O_CREAT, 0o600)
        if try_lock(descriptor, fcntl.LOCK_EX):
            break
        os.close(descriptor)
    return seat
