"""Copies a knowledge base while it is in use: to a backup file, or to a database of either kind.

The copy is of one moment and has everything: mail, corrections, tombstones, settings, and the same cursors.
"""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path

from sqlalchemy import Connection, select

from danraku.errors import DanrakuError, UsageError
from danraku.files import make_private_folder, sync_path
from danraku.knowledge import unread
from danraku.knowledge.bulk import Progress, no_progress, read_threads
from danraku.knowledge.schema import TABLES, backlog, clock, mails, tombstones
from danraku.knowledge.sql import all_rows
from danraku.knowledge.store import Store
from danraku.parallel import batches

_ROWS_WRITTEN = 2000
_BYTES_WRITTEN = 8_000_000


def _raise(error: DanrakuError) -> None:
    raise error


def copy(
    source: Store,
    target: Store,
    jobs: int = 0,
    progress: Progress = no_progress,
    on_problem: Callable[[DanrakuError], object] = _raise,
) -> None:
    """`target` must be empty. The tables arrive all or none. Then the index is built, which `reprocess` resumes."""
    with target.writing() as writer, source.reading() as reader:
        _check_empty(writer, target.name)
        with progress(None, " rows") as advance:
            for table in TABLES:
                writer.execute(table.delete())
                rows = all_rows(reader, table)
                for some in batches(rows, lambda row: len(row.get("raw", b"")), _ROWS_WRITTEN, _BYTES_WRITTEN):
                    writer.execute(table.insert(), some)
                    advance(len(some))
        writer.execute(backlog.update().values(worker=None, leased_until=0))
        unread.mark_all(writer)
    read_threads(target, jobs, on_problem, progress)


def _check_empty(connection: Connection, name: str) -> None:
    used = select(mails.c.id).exists() | select(tombstones.c.digest).exists() | (clock.c.position > 0)
    if connection.scalar(select(used).select_from(clock)):
        raise UsageError(f"{name}: not empty; copy only fills a new knowledge base")


def backup(store: Store, path: Path, *, replace: bool = False, jobs: int = 0, progress: Progress = no_progress) -> None:
    """Writes a private SQLite file that is a knowledge base itself. It appears whole and synced, or not at all."""
    if path.exists() and store.path and path.samefile(store.path):
        raise UsageError(f"{path}: this is the knowledge base itself")
    if path.exists() and not (replace and path.is_file()):
        raise UsageError(f"{path}: exists already" + ("; --force replaces it" if path.is_file() else ""))
    if Path(f"{path}-wal").exists():
        raise UsageError(f"{path}: a database of this name is in use, or was not closed")
    make_private_folder(path.parent)
    if not os.access(path.parent, os.W_OK):
        raise UsageError(f"{path}: its folder cannot be written to")
    with tempfile.TemporaryDirectory(prefix=f".{path.name}.", dir=path.parent) as folder:
        partial = Path(folder, "partial").absolute()
        if store.path:
            partial.touch(0o600)
            with store.maintaining() as connection:
                connection.exec_driver_sql("VACUUM INTO CAST(? AS TEXT)", (bytes(partial),))
        else:
            with Store(partial, create=True) as target:
                copy(store, target, jobs, progress)
        sync_path(partial)
        partial.replace(path)
    sync_path(path.parent)
