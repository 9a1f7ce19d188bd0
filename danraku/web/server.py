"""Listens and serves until SIGINT or SIGTERM. Beyond loopback, by address or by name, it starts only with a token."""

import os
import signal
import socket
from contextlib import suppress
from dataclasses import replace
from ipaddress import ip_address

import uvicorn
from starlette.types import ASGIApp

from danraku.errors import ConfigError
from danraku.web.guard import Access

LEAST_TOKEN_LENGTH = 16
_STOP_SECONDS = 5


def listen(host: str, port: int, access: Access) -> tuple[socket.socket, Access]:
    """The listening socket, and `access` with the names under which it is reached."""
    token = access.token
    if token is not None and (len(token) < LEAST_TOKEN_LENGTH or not token.isprintable()):
        raise ConfigError(f"the token must be one line of at least {LEAST_TOKEN_LENGTH} characters")
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if not token and (access.hosts or not ip_address(address[0]).is_loopback):
            cause = "--allow-host opens the page to others" if access.hosts else f"{host} is not a loopback address"
            raise ConfigError(f"{cause}, so a token is needed: set DANRAKU_TOKEN, or give --token-file")
        listener = socket.create_server(address, family=family)
    except (socket.gaierror, UnicodeError):
        raise ConfigError(f"cannot listen on {host}: no such host") from None
    except OSError as error:
        raise ConfigError(f"cannot listen on {host}, port {port}: {os.strerror(error.errno or 0)}") from None
    # Connections inherit it. Without it, each answer's body waits 40 ms for the acknowledgement of its header.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    names = {host, *access.hosts, *([socket.gethostname()] if token else [])}
    return listener, replace(access, hosts=frozenset(name.lower().rstrip(".") for name in names))


def serve(app: ASGIApp, listener: socket.socket) -> None:
    # No access log: what people search for is theirs.
    config = uvicorn.Config(
        app, log_level="warning", ws="none", server_header=False, timeout_graceful_shutdown=_STOP_SECONDS
    )
    # uvicorn raises the signal again once it has stopped. The caller must live to close its database.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
