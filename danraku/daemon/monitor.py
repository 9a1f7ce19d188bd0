"""`GET /metrics` and `GET /health`. They are answered on the event loop, so an answer shows that the loop runs."""

import asyncio
from collections.abc import Callable
from http import HTTPStatus

import orjson
import prometheus_client

_TIMEOUT = 10


async def answer_request(
    problems: Callable[[], list[str]], reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    async with asyncio.timeout(_TIMEOUT):
        match (await reader.readuntil(b"\r\n\r\n")).split(None, 2):
            case [b"GET", b"/metrics", _]:
                status, kind = HTTPStatus.OK, prometheus_client.CONTENT_TYPE_LATEST
                body = prometheus_client.generate_latest()
            case [b"GET", b"/health", _]:
                found = problems()
                status, kind = HTTPStatus.SERVICE_UNAVAILABLE if found else HTTPStatus.OK, "application/json"
                body = orjson.dumps({"healthy": not found, "problems": found}, option=orjson.OPT_APPEND_NEWLINE)
            case _:
                status, kind, body = HTTPStatus.NOT_FOUND, "text/plain", b"There are /health and /metrics.\n"
        head = f"HTTP/1.0 {status.value} {status.phrase}\r\nContent-Type: {kind}\r\nContent-Length: {len(body)}\r\n\r\n"
        writer.write(head.encode() + body)
        await writer.drain()
