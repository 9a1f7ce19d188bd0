"""What happens to a mail between its last byte and our reply. The failure rules, for every entrance:

- A mail that we are to store is synced to the spool before it goes on. If that fails, the reply is temporary and the
  mail goes nowhere.
- The next hop's verdict is the reply. Once it has accepted, nothing can fail. What it did not accept is wiped.
- Other people's mail never touches the disk, so a full disk or a lost database does not hold it up.
- An edit that fails or misses the deadline is left out, and the mail goes on without it.
- A delivery that has begun is finished, even if its client has gone.
"""

import asyncio
import errno
import logging
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from danraku.daemon import metrics
from danraku.daemon.edit import Edit
from danraku.daemon.next_hop import NextHop, Transaction
from danraku.daemon.pool import Pool
from danraku.daemon.selection import Selection, has_short_header
from danraku.daemon.settings import Settings
from danraku.daemon.spool import Copy, Spool
from danraku.daemon.tagging import NO_ID
from danraku.daemon.worker import Job
from danraku.errors import DanrakuError, describe
from danraku.mail.identity import unparsed_id
from danraku.mail.limits import MAX_MESSAGE_BYTES

log = logging.getLogger(__name__)

_STORED = "250 2.0.0 Stored"
_NO_ROOM = "451 4.3.0 Cannot keep the mail now, try again later"
_POOL_SIZE = 3
_MAILS_OF_FULL_SIZE = 2


class Memory:
    """Bounds what the large mails of all sessions take together."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self._used = 0

    @contextmanager
    def claim(self) -> Iterator[Callable[[int], bool]]:
        """Yields a function that asks for more bytes. All are given back at the end."""
        taken = 0

        def take(size: int) -> bool:
            nonlocal taken
            if self._used + size > self.limit:
                return False
            self._used += size
            taken += size
            return True

        try:
            yield take
        finally:
            self._used -= taken


class Editors:
    """The workers that compute a passing mail's edit."""

    def __init__(self, settings: Settings) -> None:
        self._tagging = Pool(Job("tag", "danraku.daemon.tagging:Tagger", (), settings.deadline), _POOL_SIZE)
        self._annotating = None
        if settings.mode != "tag":
            how = (settings.mode, settings.rewrite_dkim_signed, settings.method, settings.threshold, settings.model)
            job = Job("annotate", "danraku.daemon.annotation:Annotator", how, settings.deadline, most_queued_calls=8)
            self._annotating = Pool(job, max(_POOL_SIZE, settings.workers))

    async def start(self) -> None:
        for pool in filter(None, (self._tagging, self._annotating)):
            await pool.start()

    async def stop(self) -> None:
        await asyncio.gather(*(pool.stop() for pool in (self._tagging, self._annotating) if pool))

    async def edit(self, raw: bytes, is_list_mail: bool) -> Edit:
        if len(raw) > MAX_MESSAGE_BYTES:  # No worker would read it, and copying it to one would hold up the loop.
            return Edit().with_id(await asyncio.to_thread(unparsed_id, raw))
        if self._annotating and is_list_mail:
            message_id, edit = await asyncio.gather(_ask(self._tagging, raw), _ask(self._annotating, raw))
        else:
            message_id, edit = await _ask(self._tagging, raw), None
        assert isinstance(message_id, str | None) and isinstance(edit, Edit | None)
        return (edit or Edit()).with_id(message_id or NO_ID)


async def _ask(pool: Pool, raw: bytes) -> object:
    try:
        return await pool.call(raw)
    except (DanrakuError, TimeoutError) as error:
        metrics.UNEDITED.inc()
        cause = "the deadline passed" if isinstance(error, TimeoutError) else error
        log.warning("a mail of %d bytes goes on without its edit: %s", len(raw), cause)
        return None


class Intake:
    def __init__(self, settings: Settings, spool: Spool, editors: Editors) -> None:
        self.memory = Memory(0)
        self.deliveries: set[asyncio.Task[str]] = set()
        self.spool_is_full = False
        self.problem: str | None = None
        self._spool = spool
        self.configure(settings, editors)

    def configure(self, settings: Settings, editors: Editors) -> None:
        self.tls, client_tls = settings.server_tls(), settings.client_tls()
        self.settings = settings
        self.editors = editors
        self.memory.limit = _MAILS_OF_FULL_SIZE * settings.max_size
        self._selection = Selection(settings.lists)
        self.next_hop = None
        if settings.next_hop:
            self.next_hop = NextHop(settings.next_hop, settings.hostname, client_tls, settings.next_hop_timeout)

    async def deliver(self, entrance: str, raw: bytes, recipients: Sequence[str], onward: Transaction | None) -> str:
        """The SMTP reply to a mail. Without a transaction to go on in, it is simply stored."""
        delivery = asyncio.create_task(
            self._relay(entrance, raw, recipients, onward) if onward else self._store(entrance, raw)
        )
        self.deliveries.add(delivery)
        delivery.add_done_callback(self.deliveries.discard)
        return await asyncio.shield(delivery)

    async def observe(self, entrance: str, raw: bytes, recipients: Sequence[str]) -> Edit | None:
        """The edit for a mail whose verdict we shall not learn, or None if the mail must wait."""
        began = time.monotonic()
        try:
            edit, copy = await self._prepare(raw, recipients)
        except OSError:
            _count(entrance, "deferred", raw, began)
            return None
        if copy:
            self._spool.confirm(copy)
        _count(entrance, "stored" if copy else "passed", raw, began)
        return edit

    async def _store(self, entrance: str, raw: bytes) -> str:
        began = time.monotonic()
        try:
            self._spool.confirm(await self._synced(self._add(raw)))
        except OSError:
            _count(entrance, "deferred", raw, began)
            return _NO_ROOM
        _count(entrance, "stored", raw, began)
        return _STORED

    async def _relay(self, entrance: str, raw: bytes, recipients: Sequence[str], onward: Transaction) -> str:
        began = time.monotonic()
        try:
            edit, copy = await self._prepare(raw, recipients)
        except Exception as error:
            onward.abandon()
            _count(entrance, "deferred", raw, began)
            if isinstance(error, OSError):
                return _NO_ROOM
            raise
        reply = _NO_ROOM
        try:
            reply = await onward.send(edit.apply(raw))
        finally:
            if copy and reply.startswith("2"):
                self._spool.confirm(copy)
            elif copy:
                await self._wipe(copy)
        outcomes = {"2": "stored" if copy else "passed", "4": "deferred", "5": "refused"}
        _count(entrance, outcomes[reply[0]], raw, began)
        return reply

    async def _prepare(self, raw: bytes, recipients: Sequence[str]) -> tuple[Edit, Copy | None]:
        """The copy is written while the edit is computed."""
        if has_short_header(raw):
            choice = self._selection.choose(raw, recipients)
        else:
            choice = await asyncio.to_thread(self._selection.choose, raw, recipients)
        copy = self._add(raw) if choice.is_stored else None
        edit = await self.editors.edit(raw, choice.is_list_mail)
        return edit, copy and await self._synced(copy)

    def _add(self, raw: bytes) -> Copy:
        if self.spool_is_full:
            raise OSError(errno.EDQUOT, "the spool has reached max_spool_size")
        return self._spool.add(raw)

    async def _synced(self, copy: Copy) -> Copy:
        try:
            await copy.synced
        except OSError as error:
            if self.problem is None:
                log.error(
                    "cannot write to %s, so mail to be stored is deferred: %s", self._spool.folder, error.strerror
                )
            self.problem = f"spool: {error.strerror}"
            raise
        if self.problem:
            log.info("the spool can be written again")
            self.problem = None
        return copy

    async def _wipe(self, copy: Copy) -> None:
        try:
            await self._spool.wipe(copy)
        except OSError as error:
            log.error("cannot wipe the copy of a mail that the next hop did not take: %s", describe(error))


def _count(entrance: str, outcome: str, raw: bytes, began: float) -> None:
    metrics.MAILS.labels(entrance, outcome).inc()
    metrics.ACCEPT_SECONDS.labels(entrance).observe(time.monotonic() - began)
    log.debug("%s: %s a mail of %d bytes", entrance, outcome, len(raw))
