"""The SMTP and LMTP entrances: a relay when there is a next hop, else a sink.

aiosmtpd runs the command loop and STARTTLS. The transaction is replaced, because the envelope must reach the next hop
as it came (aiosmtpd upper-cases or refuses the DSN parameters), and DATA must take long lines and outlive its client.
An unforeseen failure is answered with 451.
"""

import asyncio
import logging
import re
from collections.abc import Callable
from typing import Any

from aiosmtpd.smtp import SMTP, TLSSetupException, syntax

from danraku.daemon.intake import Intake
from danraku.daemon.listener import Listeners
from danraku.daemon.next_hop import Transaction
from danraku.daemon.smtp_data import DataDecoder
from danraku.errors import describe

log = logging.getLogger(__name__)

REFUSAL = b"421 4.7.0 Not accepting connections from you now\r\n"
_OK = "250 2.0.0 Ok"
_TOO_BIG = "552 5.3.4 Message size exceeds the limit"
_NO_MEMORY = "452 4.3.1 Too much mail at once, try again later"
_LOCAL_FAILURE = "451 4.3.0 Local failure, try again later"

_PATH = r'\s*+(?:<(?P<address>(?:"(?:[^"\\]|\\.)*+"|[^">])*+)>|(?P<bare>[^\s<>]++))(?P<parameters>(?: .*)?)'
_MAIL = re.compile("FROM:" + _PATH, re.IGNORECASE)
_RCPT = re.compile("TO:" + _PATH, re.IGNORECASE)
_SIZE = re.compile(r" +SIZE=([0-9]{1,20})(?= |$)", re.IGNORECASE)
_CONTROL = re.compile("[\x00-\x1f\x7f]")

_LONGEST_COMMAND = 4096
_MOST_RECIPIENTS = 10_000
_MOST_XFORWARDS = 10
_SMALL_MAIL = 256 * 1024
_REPLIES_PER_TURN = 64
# What is offered while the next hop cannot be asked. Offering less would make a client bounce or convert mail.
_RELAY_EXTENSIONS = {"8bitmime": "", "smtputf8": "", "dsn": "", "xforward": "NAME ADDR PORT PROTO HELO IDENT SOURCE"}
_SINK_EXTENSIONS = {"8bitmime": "", "smtputf8": ""}


class SmtpSession(SMTP):
    entrance = "smtp"
    hello = "EHLO"
    command_size_limit = _LONGEST_COMMAND
    line_length_limit = 64 * 1024  # Only sizes the read buffer.

    def __init__(self, intake: Intake, listeners: Listeners) -> None:
        super().__init__(
            None,
            hostname=intake.settings.hostname,
            ident=f"{'LMTP' if self.hello == 'LHLO' else 'ESMTP'} danraku",
            enable_SMTPUTF8=True,
            tls_context=intake.tls,
            timeout=intake.settings.client_timeout,
            loop=asyncio.get_running_loop(),
        )
        self._intake = intake
        self._listeners = listeners
        self._max_size = intake.settings.max_size
        self._xforward: list[str] = []
        self._in_mail = False
        self._recipients: list[str] = []
        self._transaction: Transaction | None = None
        self._replies = 0

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        self._listeners.sessions.add(self)

    def connection_lost(self, error: Exception | None) -> None:
        self._listeners.sessions.discard(self)
        self._end_transaction()
        super().connection_lost(error)

    def hang_up_if_idle(self) -> None:
        if not self._in_mail and self.transport and not self.transport.is_closing():
            self._writer.write(b"421 4.3.2 Shutting down\r\n")
            self.transport.close()

    async def push(self, status: Any) -> None:
        await super().push(status.encode(errors="surrogateescape") if isinstance(status, str) else status)
        self._replies += 1
        if self._replies % _REPLIES_PER_TURN == 0:
            await asyncio.sleep(0)  # Pipelined commands never wait, and would keep the loop to themselves.
        if self._listeners.closing:
            self.hang_up_if_idle()

    async def handle_exception(self, error: Exception) -> str:
        if not isinstance(error, TLSSetupException | OSError):
            log.error("an %s command failed: %s", self.entrance, describe(error))
        self._end_transaction()
        return _LOCAL_FAILURE

    @syntax("EHLO hostname")
    async def smtp_EHLO(self, hostname: str | None) -> None:
        assert self.session
        if not hostname:
            return await self.push(f"501 5.5.4 Syntax: {self.hello} hostname")
        self._end_transaction()
        # With extended_smtp, aiosmtpd would hold commands to 512 bytes, which is too few for ORCPT and XFORWARD.
        self.session.host_name = hostname
        hop = self._intake.next_hop
        offered = _SINK_EXTENSIONS if hop is None else await hop.extensions()
        if offered is None:
            offered = _RELAY_EXTENSIONS
        self._max_size = self._intake.settings.max_size
        if (size := offered.get("size", "")).isdecimal() and int(size):
            self._max_size = min(self._max_size, int(size))
        lines = [self.hostname, "PIPELINING", f"SIZE {self._max_size}"]
        lines += [f"{name.upper()} {offered[name]}".rstrip() for name in _RELAY_EXTENSIONS if name in offered]
        if self.tls_context and not self.session.ssl:
            lines.append("STARTTLS")
        return await self.push("".join(f"250-{line}\r\n" for line in lines) + "250 ENHANCEDSTATUSCODES")

    @syntax("XFORWARD attribute=value ...")
    async def smtp_XFORWARD(self, argument: str | None) -> None:
        if self._in_mail or len(self._xforward) >= _MOST_XFORWARDS:
            await self.push("503 5.5.1 XFORWARD belongs before MAIL")
        elif not argument or _CONTROL.search(argument):
            await self.push("501 5.5.4 Syntax: XFORWARD attribute=value ...")
        else:
            self._xforward.append(argument)
            await self.push(_OK)

    @syntax("MAIL FROM:<address>")
    async def smtp_MAIL(self, argument: str | None) -> None:
        if not await self.check_helo_needed(self.hello):
            await self.push(await self._mail(argument))

    @syntax("RCPT TO:<address>")
    async def smtp_RCPT(self, argument: str | None) -> None:
        await self.push(await self._rcpt(argument))

    @syntax("DATA")
    async def smtp_DATA(self, argument: str | None) -> None:
        if argument:
            return await self.push("501 5.5.4 Syntax: DATA")
        if not self._recipients:
            return await self.push("503 5.5.1 No valid recipients")
        await self.push("354 End data with <CR><LF>.<CR><LF>")
        recipients = self._recipients
        with self._intake.memory.claim() as claim:
            mail = await self._read_data(claim)
            if isinstance(mail, str):
                reply = mail
            else:
                transaction, self._transaction = self._transaction, None
                reply = await self._intake.deliver(self.entrance, mail, recipients, transaction)
        self._end_transaction()
        return await self.push("\r\n".join([reply] * (len(recipients) if self.hello == "LHLO" else 1)))

    async def smtp_AUTH(self, argument: str | None) -> None:
        await self.push("502 5.5.1 AUTH is not offered")

    async def _mail(self, argument: str | None) -> str:
        if self._in_mail:
            return "503 5.5.1 Nested MAIL command"
        path = _parse(_MAIL, argument)
        if path is None:
            return "501 5.5.4 Syntax: MAIL FROM:<address>"
        address, parameters = path
        size = _SIZE.search(parameters)
        if size and int(size[1]) > self._max_size:
            return _TOO_BIG
        reply = _OK
        xforward, self._xforward = self._xforward, []
        if hop := self._intake.next_hop:
            mail = f"FROM:<{address}>{_SIZE.sub('', parameters)}"
            reply, self._transaction = await hop.begin(xforward, mail, size[1] if size else None)
        self._in_mail = reply.startswith("2")
        return reply

    async def _rcpt(self, argument: str | None) -> str:
        if not self._in_mail:
            return "503 5.5.1 Need MAIL command"
        path = _parse(_RCPT, argument)
        if path is None or not path[0]:
            return "501 5.5.4 Syntax: RCPT TO:<address>"
        if len(self._recipients) >= _MOST_RECIPIENTS:
            return "452 4.5.3 Too many recipients"
        address, parameters = path
        reply = await self._transaction.command(f"RCPT TO:<{address}>{parameters}") if self._transaction else _OK
        if reply.startswith("2"):
            self._recipients.append(address)
        return reply

    async def _read_data(self, claim: Callable[[int], bool]) -> bytes | str:
        """The mail, or the reply that refuses it."""
        decoder = DataDecoder()
        pieces: list[bytes] = []
        size = 0
        refusal = None
        while decoder.rest is None:
            # All that is buffered, so that what follows the mail can be put back in order.
            received = await self._reader.read(1 << 30)
            if not received:
                raise ConnectionResetError
            self._reset_timeout()
            piece = decoder.feed(received)
            size += len(piece)
            if size > self._max_size:
                refusal = _TOO_BIG
            elif size > _SMALL_MAIL and not refusal and not claim(len(piece)):
                refusal = _NO_MEMORY
            if refusal:
                pieces.clear()
            else:
                pieces.append(piece)
        if decoder.rest:
            self._reader.feed_data(decoder.rest)
        return refusal or b"".join(pieces)

    def _set_post_data_state(self) -> None:
        """aiosmtpd calls this on RSET, HELO and STARTTLS."""
        self._end_transaction()

    def _end_transaction(self) -> None:
        if self._transaction:
            self._transaction.abandon()
        self._transaction, self._in_mail, self._recipients, self._xforward = None, False, [], []


class LmtpSession(SmtpSession):
    """RFC 2033: LHLO, and after DATA one reply for each accepted recipient."""

    entrance = "lmtp"
    hello = "LHLO"

    @syntax("LHLO hostname")
    async def smtp_LHLO(self, hostname: str | None) -> None:
        await super().smtp_EHLO(hostname)

    async def smtp_EHLO(self, hostname: str | None) -> None:
        await self.push("500 5.5.1 This is LMTP: use LHLO")

    smtp_HELO = smtp_EHLO


def _parse(command: re.Pattern[str], argument: str | None) -> tuple[str, str] | None:
    """The address, and the parameters with their leading space."""
    match = command.fullmatch(argument) if argument and not _CONTROL.search(argument) else None
    return (match["address"] or match["bare"] or "", match["parameters"]) if match else None
