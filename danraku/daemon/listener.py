"""Listening sockets, who may connect to them, and the sessions that are open."""

import asyncio
import logging
import os
import shutil
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from ipaddress import IPv6Address, ip_address
from pathlib import Path
from typing import Protocol

from danraku.daemon import metrics
from danraku.daemon.address import Address
from danraku.daemon.settings import Settings
from danraku.errors import ConfigError, describe

log = logging.getLogger(__name__)

_BACKLOG = 1024
_SOCKET_MODE = 0o660


class Session(Protocol):
    def hang_up_if_idle(self) -> None:
        """Closes the connection, unless a mail is on its way in."""


class Listeners:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.sessions: set[Session] = set()
        self.closing = False
        self._servers: list[tuple[asyncio.Server, Address]] = []
        metrics.CONNECTIONS.set_function(self.sessions.__len__)

    async def open(self, name: str, address: Address, session: Callable[[], asyncio.Protocol], refusal: bytes) -> None:
        """`refusal` is sent to a client that may not connect, or that is one too many. The monitor has no limit."""
        loop = asyncio.get_running_loop()

        def admits(peer: object) -> bool:
            has_room = name == "monitor" or len(self.sessions) < self.settings.max_connections
            return has_room and not self.closing and self._is_allowed(peer)

        def door() -> asyncio.Protocol:
            return _Door(admits, session, refusal)

        try:
            if address.path:
                server = await loop.create_unix_server(door, sock=self._bind(address.path), backlog=_BACKLOG)
            else:
                server = await loop.create_server(door, address.host, address.port or 0, backlog=_BACKLOG)
                address = Address(address.host, server.sockets[0].getsockname()[1])
        except (OSError, LookupError) as error:
            raise ConfigError(f"{name}: cannot listen on {address}: {error}") from error
        self._servers.append((server, address))
        log.info("%s listens on %s", name, address)

    def close(self) -> None:
        """Takes no more connections, and ends each session as soon as it has no mail in hand."""
        self.closing = True
        while self._servers:
            server, address = self._servers.pop()
            server.close()
            if address.path:
                with suppress(FileNotFoundError):
                    os.unlink(address.path)
        for session in list(self.sessions):
            session.hang_up_if_idle()

    def _bind(self, path: str) -> socket.socket:
        with socket.socket(socket.AF_UNIX) as probe:
            if probe.connect_ex(path) == 0:
                raise OSError("another process listens there")
        if Path(path).is_socket():
            os.unlink(path)
        listening = socket.socket(socket.AF_UNIX)
        try:
            listening.bind(path)
            if self.settings.socket_group:
                shutil.chown(path, group=self.settings.socket_group)
            os.chmod(path, _SOCKET_MODE)
        except BaseException:
            listening.close()
            raise
        return listening

    def _is_allowed(self, peer: object) -> bool:
        if isinstance(peer, str | bytes):
            return True  # A Unix socket's permissions have decided.
        if not isinstance(peer, tuple):
            return False
        host = ip_address(peer[0])
        if isinstance(host, IPv6Address):
            host = host.ipv4_mapped or host
        if host.is_loopback or any(host in network for network in self.settings.allow_networks):
            return True
        log.warning("refused %s, which is not in allow_networks", host)
        return False


class _Door(asyncio.Protocol):
    def __init__(self, admits: Callable[[object], bool], session: Callable[[], asyncio.Protocol], refusal: bytes):
        self._admits = admits
        self._session = session
        self._refusal = refusal

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.Transport)
        if self._admits(transport.get_extra_info("peername")):
            session = self._session()
            transport.set_protocol(session)
            session.connection_made(transport)
        else:
            transport.write(self._refusal)
            transport.close()


def stream_session(serve: Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]) -> asyncio.Protocol:
    """A connection that is closed when `serve` ends, and whose loss is no error."""

    async def run(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            await serve(reader, writer)
        except (OSError, EOFError, asyncio.LimitOverrunError, asyncio.CancelledError):
            pass
        except Exception as error:
            log.error("a session failed: %s", describe(error))
        finally:
            writer.close()

    return asyncio.StreamReaderProtocol(asyncio.StreamReader(), run)
