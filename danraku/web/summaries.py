"""Results that take a pass over the whole knowledge base, kept until it changes. They hold no mail text.

After a change the result is made again in the background. If that is not done in a moment, the page gets the former
one: on a small knowledge base it is always current, and on a large one never slow.
"""

import threading
import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from datetime import date
from typing import Any, TypeVar

from danraku.knowledge import changes, overview
from danraku.knowledge.reads import Filter
from danraku.knowledge.search.faq import most_asked
from danraku.knowledge.store import Store

Result = TypeVar("Result")

_MOST_RANKED = 300
_PATIENCE = 0.05
_REST_PER_SECOND = 20
"""For each second that a summary takes, it is left alone this long, however much mail arrives."""


@dataclass(slots=True)
class _Kept:
    cursor: int
    newest: Future[Any]
    former: Future[Any] | None = None
    rests_until: float = 0


class Summaries:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._kept: dict[Hashable, _Kept] = {}
        self._lock = threading.Lock()
        self._background = ThreadPoolExecutor(2)

    def most_asked(self, list_id: str = "") -> dict[str, int]:
        """How often each entry's question was asked, the most often first. The list must be a known one."""

        def rank() -> dict[str, int]:
            found = most_asked(self._store, Filter(lists=[list_id] if list_id else ()), limit=_MOST_RANKED, mask=False)
            return {entry["id"]: entry["times_asked"] for entry in found}

        return self._get(("most asked", list_id), rank)

    def mail_by_day_and_list(self) -> tuple[dict[date, int], dict[str, int]]:
        return self._get("mail", lambda: (overview.mail_by_day(self._store), overview.mail_by_list(self._store)))

    def _get(self, key: Hashable, make: Callable[[], Result]) -> Result:
        cursor = changes.head(self._store)
        with self._lock:
            kept = self._kept.get(key)
            if kept is None or (kept.newest.done() and kept.newest.exception()):
                kept = self._kept[key] = self._start(cursor, make, None)
            elif kept.newest.done() and kept.cursor != cursor and time.monotonic() >= kept.rests_until:
                kept = self._kept[key] = self._start(cursor, make, kept.newest)
        is_late = wait([kept.newest], _PATIENCE).not_done
        result: Result = (kept.former if is_late and kept.former else kept.newest).result()
        return result

    def _start(self, cursor: int, make: Callable[[], Any], former: Future[Any] | None) -> _Kept:
        began = time.monotonic()
        kept = _Kept(cursor, self._background.submit(make), former)

        def rest(_: object) -> None:
            now = time.monotonic()
            kept.rests_until = now + _REST_PER_SECOND * (now - began - _PATIENCE)

        kept.newest.add_done_callback(rest)
        return kept
