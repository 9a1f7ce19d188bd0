"""Wakes the watcher when something appears under a folder. An event is only a hint: the watcher's scan is the truth,
and its timer covers what inotify misses (NFS, a full event queue, a folder that was replaced).
"""

import asyncio
import logging
from collections.abc import Callable, Sequence
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer

log = logging.getLogger(__name__)

# A delivery by link is a creation, one by rename a move, and a plain copy is complete when it is closed.
_ARRIVALS: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileMovedEvent,
    events.FileClosedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
]


class FolderEvents(events.FileSystemEventHandler):
    def __init__(self, folders: Sequence[Path], wake: Callable[[], None]) -> None:
        self._loop = asyncio.get_running_loop()
        self._wake = wake
        self._pending = False
        self._observer = Observer()
        self._observer.start()
        # In a thread, since watching walks the whole tree.
        self._scheduling = asyncio.create_task(self._schedule(folders))

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        if not self._pending:
            self._pending = True
            self._loop.call_soon_threadsafe(self._pass_on)

    async def stop(self) -> None:
        await self._scheduling
        self._observer.stop()
        await asyncio.to_thread(self._observer.join)

    async def _schedule(self, folders: Sequence[Path]) -> None:
        for folder in folders:
            try:
                await asyncio.to_thread(
                    self._observer.schedule, self, str(folder), recursive=True, event_filter=_ARRIVALS
                )
            except OSError as error:
                log.warning("%s is scanned only every watch_interval: %s", folder, error.strerror)
        self._wake()

    def _pass_on(self) -> None:
        self._pending = False
        self._wake()
