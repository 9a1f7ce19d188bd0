"""The pending copies of delivery rule 1: mail that is safe on disk but not yet in the database.

The spool is a private folder of append-only segments. Mails that arrive together share one sync. A writer locks its
segment until each copy in it is confirmed or wiped; whoever then gets the lock stores the copies and removes the
file. A crash frees the locks, so recovery is the ordinary path, and daemons on one host may share a spool. A copy
whose verdict a crash cut off is stored: a duplicate is better than a loss.

Failures to write are OSError, and leave nothing of the mails concerned.
"""

import asyncio
import fcntl
import os
import struct
import time
import zlib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from danraku.files import make_private_folder, sync_path, try_lock

_FRAME = struct.Struct("!4sIQ")  # mark, CRC-32 and size of the mail that follows
_MARK = b"DKS1"
_SUFFIX = ".segment"
_SEGMENT_SECONDS = 0.2


@dataclass(slots=True, eq=False)
class _Segment:
    folder: Path
    descriptor: int = -1
    size: int = 0
    unsettled: int = 0


@dataclass(slots=True, eq=False)
class Copy:
    raw: bytes
    synced: asyncio.Future[None]
    segment: _Segment | None = None
    offset: int = 0


class Spool:
    """The writing side. `on_segment` is called when a segment is ready to be stored."""

    def __init__(self, folder: Path, on_segment: Callable[[], None]) -> None:
        make_private_folder(folder)
        self.folder = folder
        self._on_segment = on_segment
        # One thread: the operations on a segment happen in the order in which they were asked for.
        self._disk = ThreadPoolExecutor(1, "spool")
        self._waiting: list[Copy] = []
        self._writing: asyncio.Task[None] | None = None
        self._current: _Segment | None = None

    def add(self, raw: bytes) -> Copy:
        """Starts to write a copy. Await its `synced`; unless that raises, end with `confirm` or `wipe`."""
        copy = Copy(raw, asyncio.get_running_loop().create_future())
        self._waiting.append(copy)
        if self._writing is None:
            self._writing = asyncio.create_task(self._write_waiting())
        return copy

    def confirm(self, copy: Copy) -> None:
        assert copy.segment
        self._settle(copy.segment, 1)

    async def wipe(self, copy: Copy) -> None:
        assert copy.segment
        try:
            await asyncio.get_running_loop().run_in_executor(self._disk, _overwrite, copy.segment, copy)
        finally:
            self._settle(copy.segment, 1)

    def hand_over(self) -> None:
        """Ends the current segment."""
        if segment := self._current:
            self._current = None
            self._settle(segment, 0)

    async def _write_waiting(self) -> None:
        loop = asyncio.get_running_loop()
        while self._waiting:
            group, self._waiting = self._waiting, []
            if self._current is None:
                self._current = _Segment(self.folder)
                loop.call_later(_SEGMENT_SECONDS, self.hand_over)
            segment = self._current
            segment.unsettled += len(group)
            try:
                await loop.run_in_executor(self._disk, _append, segment, group)
            except OSError as error:
                self.hand_over()
                self._settle(segment, len(group))
                for copy in group:
                    copy.synced.set_exception(error)
            else:
                for copy in group:
                    copy.segment = segment
                    copy.synced.set_result(None)
        self._writing = None

    def _settle(self, segment: _Segment, count: int) -> None:
        segment.unsettled -= count
        if not segment.unsettled and segment is not self._current and segment.descriptor >= 0:
            os.close(segment.descriptor)
            segment.descriptor = -1
            self._on_segment()


def _append(segment: _Segment, group: list[Copy]) -> None:
    if segment.descriptor < 0:
        _create(segment)
    pieces: list[bytes] = []
    end = segment.size
    for copy in group:
        pieces += (_FRAME.pack(_MARK, zlib.crc32(copy.raw), len(copy.raw)), copy.raw)
        copy.offset = end
        end += _FRAME.size + len(copy.raw)
    try:
        _write_synced(segment.descriptor, b"".join(pieces), segment.size)
    except OSError:
        os.ftruncate(segment.descriptor, segment.size)
        raise
    segment.size = end


def _create(segment: _Segment) -> None:
    while segment.descriptor < 0:
        path = segment.folder / f"{time.time_ns():020}-{os.getpid()}{_SUFFIX}"
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        try:
            # Until we have the lock, a reader may take the file for an empty leftover and remove it.
            if try_lock(descriptor, fcntl.LOCK_EX) and os.fstat(descriptor).st_nlink:
                sync_path(segment.folder)
                segment.descriptor = descriptor
        finally:
            if segment.descriptor < 0:
                os.close(descriptor)


def _overwrite(segment: _Segment, copy: Copy) -> None:
    """The frame stays, so that a reader finds the next mail; its checksum is made not to fit."""
    zeros = bytes(len(copy.raw))
    frame = _FRAME.pack(_MARK, zlib.crc32(zeros) ^ 1, len(zeros))
    _write_synced(segment.descriptor, frame + zeros, copy.offset)


def _write_synced(descriptor: int, data: bytes, offset: int) -> None:
    view = memoryview(data)
    while view:
        written = os.pwrite(descriptor, view, offset)
        view, offset = view[written:], offset + written
    os.fsync(descriptor)


def spool_size(folder: Path) -> int:
    total = 0
    for path in folder.glob(f"*{_SUFFIX}"):
        with suppress(FileNotFoundError):
            total += path.stat().st_size
    return total


def free_segments(folder: Path) -> Iterator[BinaryIO]:
    """The segments that nobody holds, oldest first. Each is locked until the caller closes it."""
    for name in sorted(name for name in os.listdir(folder) if name.endswith(_SUFFIX)):
        try:
            segment = open(folder / name, "rb")  # noqa: SIM115
        except FileNotFoundError:
            continue
        if try_lock(segment.fileno(), fcntl.LOCK_SH):
            yield segment
        else:
            segment.close()


def read_copies(segment: BinaryIO) -> Iterator[bytes]:
    """Leaves out wiped copies, and the unfinished end that a crash leaves: neither was ever acknowledged."""
    size = os.fstat(segment.fileno()).st_size
    while len(frame := segment.read(_FRAME.size)) == _FRAME.size:
        mark, checksum, length = _FRAME.unpack(frame)
        if mark != _MARK or length > size - segment.tell():
            return
        raw = segment.read(length)
        if zlib.crc32(raw) == checksum:
            yield raw
