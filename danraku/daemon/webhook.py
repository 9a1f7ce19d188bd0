"""POSTs each changed message, in order, signed as the Standard Webhooks specification says.

Only a 2xx reply counts as delivered; a redirect is not followed. No error repeats the URL's path: it may be a secret.
"""

import base64
import hmac
import http.client
import ssl
import time
from contextlib import closing
from datetime import UTC, datetime
from functools import partial
from hashlib import sha256
from urllib.parse import urlsplit

import orjson

from danraku.daemon.feed import Change, Feed
from danraku.daemon.rounds import Round
from danraku.daemon.storing import open_store
from danraku.errors import TemporaryError

_LONGEST_WAIT = 15
_ROUND_SECONDS = 1


class Webhook:
    def __init__(self, db: str, patience: float, url: str, key: bytes) -> None:
        self._feed = Feed(open_store(db, patience), f"webhook {sha256(url.encode()).hexdigest()[:16]}")
        self._key = key
        parts = urlsplit(url)
        self._host = parts.netloc
        self._target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
        secure = partial(http.client.HTTPSConnection, context=ssl.create_default_context())
        connect = secure if parts.scheme == "https" else http.client.HTTPConnection
        self._connect = partial(connect, self._host, timeout=min(_LONGEST_WAIT, patience / 4))

    def __call__(self, after_loss: bool) -> Round:
        delivered: list[Change] = []
        changes = self._feed.next_changes()
        end = time.monotonic() + _ROUND_SECONDS
        try:
            for change in changes:
                self._post(change)
                delivered.append(change)
                if time.monotonic() > end:
                    break
        finally:
            self._feed.acknowledge(delivered)
        return Round(len(delivered), bool(delivered))

    def _post(self, change: Change) -> None:
        now = datetime.now(UTC).replace(microsecond=0)
        kind = "message.deleted" if change.get("deleted") else "message.stored"
        body = orjson.dumps({"type": kind, "timestamp": now, "data": change})
        event, timestamp = f"{change['id']}-{change['cursor']}", f"{now.timestamp():.0f}"
        signature = hmac.digest(self._key, f"{event}.{timestamp}.".encode() + body, "sha256")
        headers = {
            "Content-Type": "application/json",
            "User-Agent": "danraku",
            "webhook-id": event,
            "webhook-timestamp": timestamp,
            "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
        }
        try:
            with closing(self._connect()) as connection:
                connection.request("POST", self._target, body, headers)
                status = connection.getresponse().status
        except (OSError, http.client.HTTPException) as error:
            raise TemporaryError(f"{self._host}: {getattr(error, 'strerror', None) or type(error).__name__}") from None
        if status // 100 != 2:
            raise TemporaryError(f"{self._host} answered {status} to message {change['id']}")
