"""The SMTP server that mail goes on to. Commands go to it in lockstep, and its verdicts come back as they are.

Nothing here raises on a failure of the next hop: a failure that is not its verdict is the reply 451. Only the code of
a reply is ever logged, since its text may name a private recipient.
"""

import asyncio
import logging
import ssl
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from weakref import WeakSet

import aiosmtplib

from danraku.daemon import metrics
from danraku.daemon.address import Address
from danraku.daemon.smtp_data import encode_data

log = logging.getLogger(__name__)

UNREACHABLE = "451 4.4.1 The next hop is not available, try again later"
_FAILURES = (aiosmtplib.SMTPException, OSError)
# An idle connection occupies one of the next hop's processes.
_IDLE_SECONDS = 5
_QUIT_SECONDS = 2


class _Connection:
    def __init__(self, client: aiosmtplib.SMTP) -> None:
        assert client.protocol and isinstance(client.transport, asyncio.WriteTransport)
        self.client = client
        # aiosmtplib's own DATA converts the whole mail in one step, which would stall the loop on a large one.
        self.writer = asyncio.StreamWriter(client.transport, client.protocol, None, asyncio.get_running_loop())
        self.expiry: asyncio.TimerHandle | None = None


class NextHop:
    def __init__(self, address: Address, hostname: str, tls: ssl.SSLContext | None, timeout: float) -> None:
        self.address = address
        self.timeout = timeout
        self.reachable = True
        self._hostname = hostname
        self._tls = tls
        self._idle: list[_Connection] = []
        self._open: WeakSet[_Connection] = WeakSet()
        self._extensions: Mapping[str, str] | None = None
        self._probing: asyncio.Task[None] | None = None
        self._quitting: set[asyncio.Task[None]] = set()

    async def extensions(self) -> Mapping[str, str] | None:
        """What it offers, by lower-case keyword; None while it cannot be reached."""
        if not any(connection.client.is_connected for connection in self._open):
            await asyncio.shield(self.probe())
        return self._extensions

    def probe(self) -> asyncio.Task[None]:
        """Tries one connection, however many ask."""
        if self._probing is None or self._probing.done():
            self._probing = asyncio.create_task(self._probe())
        return self._probing

    async def begin(self, xforward: Sequence[str], mail: str, size: str | None) -> tuple[str, "Transaction | None"]:
        """The reply to `MAIL mail`, and the transaction if the reply is positive."""
        while True:
            reused = bool(self._idle)
            connection = self._take_idle() if reused else await self._connect()
            if connection is None:
                return UNREACHABLE, None
            transaction = Transaction(self, connection)
            offered = connection.client.esmtp_extensions
            known = offered.get("xforward", "").upper().split()
            for command in xforward:
                if attributes := [each for each in command.split() if each.partition("=")[0].upper() in known]:
                    await transaction.command(" ".join(["XFORWARD", *attributes]))
            reply = await transaction.command(
                f"MAIL {mail} SIZE={size}" if size and "size" in offered else f"MAIL {mail}"
            )
            if reply.startswith("2"):
                return reply, transaction
            stale = reused and not connection.client.is_connected
            transaction.abandon()
            if not stale:
                return reply, None

    def keep(self, connection: _Connection) -> None:
        connection.expiry = asyncio.get_running_loop().call_later(_IDLE_SECONDS, self._expire, connection)
        self._idle.append(connection)

    def drop(self, connection: _Connection) -> None:
        self._open.discard(connection)
        task = asyncio.create_task(_quit(connection))
        self._quitting.add(task)
        task.add_done_callback(self._quitting.discard)

    async def close(self) -> None:
        while self._idle:
            self.drop(self._take_idle())
        await asyncio.gather(*self._quitting)

    def _take_idle(self) -> _Connection:
        connection = self._idle.pop()
        assert connection.expiry
        connection.expiry.cancel()
        return connection

    def _expire(self, connection: _Connection) -> None:
        self._idle.remove(connection)
        self.drop(connection)

    async def _probe(self) -> None:
        if connection := await self._connect():
            self.keep(connection)

    async def _connect(self) -> _Connection | None:
        client = aiosmtplib.SMTP(
            hostname=self.address.host,
            port=self.address.port,
            socket_path=self.address.path,
            local_hostname=self._hostname,
            timeout=self.timeout,
            start_tls=self._tls is not None,
            tls_context=self._tls,
        )
        try:
            await client.connect()
            await client.ehlo()
            if not client.is_connected:
                raise aiosmtplib.SMTPServerDisconnected("it hung up after its greeting")
        except BaseException as error:
            client.close()
            if not isinstance(error, _FAILURES):
                raise
            metrics.NEXT_HOP_FAILURES.inc()
            if self.reachable:
                log.warning("next hop %s is not available: %s", self.address, error)
            self.reachable, self._extensions = False, None
            return None
        if not self.reachable:
            log.info("next hop %s is back", self.address)
        self.reachable, self._extensions = True, client.esmtp_extensions
        connection = _Connection(client)
        self._open.add(connection)
        return connection


class Transaction:
    """Ends with `send` or `abandon`."""

    def __init__(self, hop: NextHop, connection: _Connection) -> None:
        self._hop = hop
        self._connection = connection

    async def command(self, line: str) -> str:
        try:
            return _verdict(await self._connection.client.execute_command(line.encode(errors="surrogateescape")))
        except _FAILURES:
            self._connection.client.close()
            return UNREACHABLE

    async def send(self, parts: Iterable[bytes]) -> str:
        """The reply to the whole mail. Only a connection that delivered is used again: servers count refusals."""
        try:
            reply = await self._data(parts)
        except BaseException as error:
            # In the middle of DATA, a QUIT would be taken for text.
            self._connection.writer.transport.abort()
            self.abandon()
            if not isinstance(error, _FAILURES):
                raise
            metrics.NEXT_HOP_FAILURES.inc()
            log.warning("next hop %s failed during DATA: %s", self._hop.address, type(error).__name__)
            return UNREACHABLE
        if reply.startswith("2"):
            self._hop.keep(self._connection)
        else:
            self.abandon()
        return reply

    def abandon(self) -> None:
        self._hop.drop(self._connection)

    async def _data(self, parts: Iterable[bytes]) -> str:
        client, writer = self._connection.client, self._connection.writer
        protocol = client.protocol
        response = await client.execute_command(b"DATA")
        if response.code != aiosmtplib.SMTPStatus.start_input:
            return _verdict(response) if response.code >= 400 else UNREACHABLE
        assert protocol
        for number, piece in enumerate(encode_data(parts)):
            if number:
                async with asyncio.timeout(self._hop.timeout):
                    await writer.drain()
                await asyncio.sleep(0)
            protocol.write(piece)
        return _verdict(await protocol.read_response(timeout=self._hop.timeout))


def _verdict(response: aiosmtplib.SMTPResponse) -> str:
    if response.code // 100 not in (2, 4, 5):
        return UNREACHABLE
    # 421 would tell our client that we are hanging up.
    code = 451 if response.code == aiosmtplib.SMTPStatus.domain_unavailable else response.code
    *lines, last = response.message.replace("\r", " ").split("\n")
    return "".join(f"{code}-{line}\r\n" for line in lines) + f"{code} {last}"


async def _quit(connection: _Connection) -> None:
    with suppress(*_FAILURES):
        await connection.client.quit(timeout=_QUIT_SECONDS)
    connection.client.close()
