"""Decides who may ask, before any route runs, and puts the security headers on every answer.

- Host must be one of ours, so that a site that points its own name at this address gets nothing (DNS rebinding).
- A request that another site makes is refused, unless it is a plain link that a person follows.
- If there is a token, it must come as a Bearer token or as the password of Basic authentication. Unlike a cookie, a
  browser sends that to this one port only.
"""

import base64
import re
from contextlib import suppress
from dataclasses import dataclass, field
from hmac import compare_digest
from ipaddress import ip_address

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9._-]+?)\.?)(?::\d{1,5})?")
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    # With no-referrer, browsers would send our own forms with "Origin: null".
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    # A forgotten message must not live on in a cache.
    "Cache-Control": "no-store",
}


@dataclass(frozen=True, slots=True)
class Access:
    token: str | None = field(default=None, repr=False)
    hosts: frozenset[str] = frozenset()
    """Names in lower case, besides localhost."""
    read_only: bool = False

    def check(self, method: str, headers: Headers) -> None:
        host = headers.get("host", "").lower()
        if not self._is_ours(host):
            raise HTTPException(421, "the Host header does not name this server; see --allow-host")
        if headers.get("origin", f"http://{host}").lower() not in (f"http://{host}", f"https://{host}"):
            raise HTTPException(403, "the Origin header names another site")
        is_link = method == "GET" and headers.get("sec-fetch-dest") == "document"
        if headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not is_link:
            raise HTTPException(403, "the request was made by another site")
        if self.token and not compare_digest(_offered_token(headers), self.token.encode()):
            challenge = {"WWW-Authenticate": 'Basic realm="danraku", charset="UTF-8"'}
            raise HTTPException(401, "the token is missing or wrong: send it as Bearer, or as the password", challenge)

    def _is_ours(self, host: str) -> bool:
        if not (match := _HOST.fullmatch(host)):
            return False
        name = match[1] or match[2]
        try:
            # Nobody can rebind an address.
            return ip_address(name).is_loopback or self.token is not None
        except ValueError:
            return name == "localhost" or name in self.hosts


def _offered_token(headers: Headers) -> bytes:
    scheme, _, value = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return base64.b64decode(value).partition(b":")[2]
    return value.strip().encode("latin-1") if scheme.lower() == "bearer" else b""


@dataclass(frozen=True, slots=True)
class Guard:
    app: ASGIApp
    access: Access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        answer = self.app
        try:
            if scope["type"] != "lifespan":
                self.access.check(scope.get("method", ""), Headers(scope=scope))
        except HTTPException as refusal:
            answer = JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)
        await answer(scope, receive, send_with_headers)
