"""The milter entrance. It never refuses mail for good; it defers list mail only when no copy of it can be kept."""

import asyncio
import logging

from danraku.daemon import metrics
from danraku.daemon.intake import Intake
from danraku.daemon.listener import Listeners
from danraku.daemon.milter_codec import CONTINUE, TRY_LATER, Conversation, Mail, MilterError

log = logging.getLogger(__name__)

_READ_SIZE = 64 * 1024
# The MTA says nothing while its own client sends a mail, however slowly.
_TIMEOUT = 2 * 3600


class MilterSession:
    def __init__(self, intake: Intake, listeners: Listeners) -> None:
        self._intake = intake
        self._listeners = listeners
        self._conversation = Conversation(intake.settings.max_size)
        self._answering = False

    def hang_up_if_idle(self) -> None:
        if self._conversation.mail is None and not self._answering:
            self._writer.close()

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._writer = writer
        self._listeners.sessions.add(self)
        try:
            while not self._conversation.ended:
                async with asyncio.timeout(_TIMEOUT):
                    received = await reader.read(_READ_SIZE)
                if not received:
                    return
                for outcome in self._conversation.receive(received):
                    writer.write(await self._answer(outcome) if isinstance(outcome, Mail) else outcome)
                await writer.drain()
                if self._listeners.closing:
                    self.hang_up_if_idle()
                await asyncio.sleep(0)
        except MilterError as error:
            log.warning("milter: closed a connection that sent %s", error)
        finally:
            self._listeners.sessions.discard(self)

    async def _answer(self, mail: Mail) -> bytes:
        if mail.size > self._conversation.max_size:
            log.warning("milter: a mail of %d bytes is past max_size; it goes on, and is not stored", mail.size)
            metrics.MAILS.labels("milter", "passed").inc()
            return CONTINUE
        self._answering = True
        try:
            edit = await self._intake.observe("milter", b"".join(mail.pieces), mail.recipients)
        finally:
            self._answering = False
        return TRY_LATER if edit is None else b"".join(self._conversation.accept(mail, edit))
