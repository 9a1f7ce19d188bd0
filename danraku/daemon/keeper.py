"""Moves mail from the spool to the database. A segment is removed only once all of it is committed."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from danraku.daemon.rounds import Round
from danraku.daemon.spool import free_segments, read_copies
from danraku.daemon.storing import BATCH_BYTES, BATCH_MAILS, identified, open_store
from danraku.files import make_private_folder
from danraku.knowledge import intake
from danraku.parallel import batches

_MOST_SEGMENTS = 100


class Keeper:
    def __init__(self, db: str, patience: float, spool: Path) -> None:
        self._store = open_store(db, patience)
        self._spool = spool

    def __call__(self, after_loss: bool) -> Round:
        make_private_folder(self._spool)
        outcome = Round()
        taken: list[Path] = []

        def copies(locks: ExitStack) -> Iterator[bytes]:
            size = 0
            for segment in free_segments(self._spool):
                yield from read_copies(locks.enter_context(segment))
                taken.append(Path(segment.name))
                size += segment.tell()
                if size >= BATCH_BYTES or len(taken) >= _MOST_SEGMENTS:
                    outcome.more = True
                    return

        with ExitStack() as locks:
            for batch in batches(copies(locks), len, BATCH_MAILS, BATCH_BYTES):
                intake.add(self._store, identified(batch, suspect=after_loss))
                outcome.done += len(batch)
            for path in taken:
                path.unlink(missing_ok=True)
        return outcome
