"""The chores that take mail from the spool or a Maildir to the database, through analysis, and out again."""

import asyncio

from danraku.daemon.chore import Chore
from danraku.daemon.folder_events import FolderEvents
from danraku.daemon.settings import Settings
from danraku.daemon.worker import Job

# Each chore is woken by the one before it. The timer finds what other programs and other hosts have added.
_INTERVAL = 1
_LONGEST_WEBHOOK_PAUSE = 300


class Background:
    def __init__(self, settings: Settings) -> None:
        def job(name: str, factory: str, *arguments: object) -> Job:
            return Job(
                name,
                f"danraku.daemon.{factory}",
                (settings.db, settings.worker_timeout, *arguments),
                settings.worker_timeout,
            )

        self._settings = settings
        self._events: list[FolderEvents] = []
        self._feeds = []
        if settings.outbox:
            self._feeds.append(Chore(job("outbox", "outbox:Outbox", settings.outbox), _INTERVAL))
        if settings.webhook:
            webhook = job("webhook", "webhook:Webhook", settings.webhook, settings.webhook_key)
            self._feeds.append(Chore(webhook, _INTERVAL, longest_pause=_LONGEST_WEBHOOK_PAUSE))
        how = (settings.spool_folder, settings.method, settings.threshold, settings.model)
        analysis = job("analyse", "analyst:Analyst", *how)
        self._analysts = [Chore(analysis, _INTERVAL, self._feeds) for _ in range(settings.workers)]
        storing = job("store", "keeper:Keeper", settings.spool_folder)
        self.keeper = Chore(storing, _INTERVAL, self._analysts)
        self._watchers = []
        if settings.watch:
            watching = job("watch", "watcher:Watcher", settings.watch, settings.max_size)
            self._watchers.append(Chore(watching, settings.watch_interval, self._analysts))
        self._chores = [self.keeper, *self._watchers, *self._analysts, *self._feeds]

    @property
    def settled(self) -> bool:
        return all(chore.settled for chore in self._chores)

    def problems(self) -> list[str]:
        return list(dict.fromkeys(f"{chore.job.name}: {chore.problem}" for chore in self._chores if chore.problem))

    async def prepare(self) -> None:
        """Raises if the database or the user's own model can never work."""
        await self.keeper.prepare()
        if self._settings.model:
            await self._analysts[0].prepare()

    def start(self) -> None:
        for chore in self._chores:
            chore.start()
        self._events = [FolderEvents(self._settings.watch, watcher.wake) for watcher in self._watchers]

    async def stop(self) -> None:
        await asyncio.gather(*(chore.stop() for chore in self._chores), *(events.stop() for events in self._events))
