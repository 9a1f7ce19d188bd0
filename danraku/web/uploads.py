"""Bounds a request's body. FastAPI's own limit does not say what the limit is."""

from fastapi import Request
from starlette.types import Message

from danraku.mail.limits import Limit


def limited(request: Request, limit: Limit) -> Request:
    """The same request. Its body raises LimitError at once if it is announced too long, else when it gets so."""
    announced = request.headers.get("content-length", "")
    limit.check(int(announced) if announced.isdecimal() else 0)
    received = 0

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        limit.check(received)
        return message

    return Request(request.scope, receive)
