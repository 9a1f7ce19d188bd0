"""The daemon's life: start, reload on SIGHUP, drain on SIGTERM or SIGINT.

The event loop only moves bytes. Parsing, analysis and the database are in worker processes, and the spool's syncs in a
thread. Any stop, orderly or not, leaves what was acknowledged in the spool or the database.
"""

import asyncio
import gc
import logging
import resource
import signal
import sqlite3
from collections.abc import Callable
from contextlib import AsyncExitStack, closing, suppress
from functools import partial
from pathlib import Path

from danraku.daemon import metrics, monitor, smtp, systemd
from danraku.daemon.background import Background
from danraku.daemon.intake import Editors, Intake
from danraku.daemon.listener import Listeners, stream_session
from danraku.daemon.milter import MilterSession
from danraku.daemon.settings import LISTENERS, Settings
from danraku.daemon.spool import Spool, spool_size
from danraku.errors import ConfigError, DanrakuError, describe
from danraku.files import make_private_folder

log = logging.getLogger(__name__)

_NEED_RESTART = ("db", "spool", "socket_group", *LISTENERS)
_POLL_SECONDS = 0.02
# A backlog is safe in the database, so a stop does not wait for all of a long one.
_CATCH_UP_SECONDS = 5
_PROBE_SECONDS = 5
_SPARE_FILES = 200


def serve(load: Callable[[], Settings]) -> None:
    """Runs until told to stop. `load` gives the settings, at the start and at each reload."""
    settings = load()
    systemd.start_logging()
    gc.freeze()
    asyncio.run(_Service(settings, load).run())


class _Service:
    def __init__(self, settings: Settings, load: Callable[[], Settings]) -> None:
        self._settings = settings
        self._load = load
        self._signals: asyncio.Queue[int] = asyncio.Queue()
        self._background = Background(settings)
        self._spool = Spool(settings.spool_folder, lambda: self._background.keeper.wake())
        self._intake = Intake(settings, self._spool, Editors(settings))
        self._listeners = Listeners(settings)

    async def run(self) -> None:
        loop = asyncio.get_running_loop()
        loop.set_exception_handler(_log_unhandled)
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            loop.add_signal_handler(number, self._signals.put_nowait, number)
        async with AsyncExitStack() as cleanup:
            cleanup.push_async_callback(self._stop_workers)
            cleanup.callback(self._listeners.close)
            _adopt(self._settings)
            await _prepare(self._settings, self._background, self._intake.editors)
            await self._listen()
            self._background.start()
            for task in map(asyncio.create_task, (self._measure_spool(), self._await_next_hop(), _feed_watchdog())):
                cleanup.callback(task.cancel)
            systemd.notify("READY=1")
            log.info("ready")
            while await self._signals.get() == signal.SIGHUP:
                await self._reload()
            systemd.notify("STOPPING=1")
            await self._drain()
        if file := self._settings.db_file:
            _fold_log(file)
        log.info("stopped")

    async def _listen(self) -> None:
        intake, listeners = self._intake, self._listeners
        sessions: dict[str, tuple[Callable[[], asyncio.Protocol], bytes]] = {
            "smtp": (partial(smtp.SmtpSession, intake, listeners), smtp.REFUSAL),
            "lmtp": (partial(smtp.LmtpSession, intake, listeners), smtp.REFUSAL),
            "milter": (lambda: stream_session(MilterSession(intake, listeners).serve), b""),
            "monitor": (lambda: stream_session(partial(monitor.answer_request, self._problems)), b""),
        }
        for name, (session, refusal) in sessions.items():
            if address := getattr(self._settings, name):
                await listeners.open(name, address, session, refusal)

    def _problems(self) -> list[str]:
        hop = self._intake.next_hop
        found = [
            self._intake.problem,
            "spool: it has reached max_spool_size" if self._intake.spool_is_full else None,
            f"next hop: {hop.address} is not available" if hop and not hop.reachable else None,
        ]
        return [*filter(None, found), *self._background.problems()]

    async def _measure_spool(self) -> None:
        while True:
            size = await asyncio.to_thread(spool_size, self._spool.folder)
            metrics.SPOOL_BYTES.set(size)
            full = size >= self._settings.max_spool_size
            if full and not self._intake.spool_is_full:
                log.error("the spool has reached max_spool_size, so mail to be stored is deferred")
            self._intake.spool_is_full = full
            await asyncio.sleep(1)

    async def _await_next_hop(self) -> None:
        """So that the health check recovers even if no mail comes."""
        while True:
            await asyncio.sleep(_PROBE_SECONDS)
            if (hop := self._intake.next_hop) and not hop.reachable:
                await hop.probe()

    async def _reload(self) -> None:
        old_editors, old_hop = self._intake.editors, self._intake.next_hop
        try:
            settings = await asyncio.to_thread(self._load)
            if fixed := [name for name in _NEED_RESTART if getattr(settings, name) != getattr(self._settings, name)]:
                raise ConfigError(f"changing {', '.join(fixed)} needs a restart")
            background, editors = Background(settings), Editors(settings)
            async with AsyncExitStack() as on_failure:
                on_failure.push_async_callback(background.stop)
                on_failure.push_async_callback(editors.stop)
                await _prepare(settings, background, editors)
                self._intake.configure(settings, editors)
                on_failure.pop_all()
        except (DanrakuError, OSError) as error:
            log.error("not reloaded, the old settings stay: %s", describe(error))
            return
        self._settings = self._listeners.settings = settings
        _adopt(settings)
        await asyncio.gather(self._background.stop(), old_editors.stop(), *([old_hop.close()] if old_hop else []))
        self._background = background
        background.start()
        log.info("reloaded")

    async def _drain(self) -> None:
        log.info("stopping")
        self._listeners.close()
        with suppress(TimeoutError):
            async with asyncio.timeout(self._settings.stop_timeout):
                await _until(lambda: not (self._listeners.sessions or self._intake.deliveries))
                self._spool.hand_over()
                async with asyncio.timeout(_CATCH_UP_SECONDS):
                    await _until(lambda: self._background.settled)

    async def _stop_workers(self) -> None:
        hop = self._intake.next_hop
        await asyncio.gather(self._background.stop(), self._intake.editors.stop(), *([hop.close()] if hop else []))


async def _prepare(settings: Settings, background: Background, editors: Editors) -> None:
    if settings.outbox:
        make_private_folder(settings.outbox)
    starts = [background.prepare(), *([editors.start()] if settings.is_in_mail_path else [])]
    for outcome in await asyncio.gather(*starts, return_exceptions=True):
        if outcome:
            raise outcome


def _adopt(settings: Settings) -> None:
    logging.getLogger("danraku").setLevel(settings.log_level.upper())
    # Each client may have a connection to the next hop too.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 2 * settings.max_connections + _SPARE_FILES
    if 0 <= soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if hard < 0 else min(wanted, hard), hard))
    if (settings.smtp or settings.lmtp) and settings.lists and not settings.next_hop:
        log.warning("there is no next hop: smtp and lmtp store all mail, whatever --list says, and pass none on")
    if settings.watch and settings.lists:
        log.warning("all mail in a watched folder is stored, whatever --list says")


def _fold_log(file: Path) -> None:
    """Workers that end together can leave mail in SQLite's -wal file, which whoever moves the database would miss."""
    with suppress(sqlite3.Error), closing(sqlite3.connect(f"{file.as_uri()}?mode=rw", uri=True)) as connection:
        connection.execute("PRAGMA wal_checkpoint")


async def _until(condition: Callable[[], bool]) -> None:
    while not condition():
        await asyncio.sleep(_POLL_SECONDS)


async def _feed_watchdog() -> None:
    while seconds := systemd.watchdog_seconds():
        systemd.notify("WATCHDOG=1")
        await asyncio.sleep(seconds / 3)


def _log_unhandled(loop: asyncio.AbstractEventLoop, context: dict[str, object]) -> None:
    error = context.get("exception")
    # A client that goes away is no fault of ours.
    if isinstance(error, BaseException) and not isinstance(error, ConnectionError | asyncio.CancelledError):
        log.error("unexpected failure: %s", describe(error))
