"""Hands each changed message to a receiver at least once. The cursor is in the database, and is saved afterwards."""

from itertools import islice
from typing import Any, cast

from danraku.knowledge import changes
from danraku.knowledge.store import Store

Change = dict[str, Any]
"""A row of `danraku export messages`: a message, or its deletion."""

_PAGE = 200


class Feed:
    def __init__(self, store: Store, name: str) -> None:
        self._store = store
        self._name = name

    def next_changes(self) -> list[Change]:
        since = changes.saved_cursor(self._store, self._name) or 0
        return cast(list[Change], list(islice(changes.messages(self._store, since), _PAGE)))

    def acknowledge(self, handled: list[Change]) -> None:
        if handled:
            changes.save_cursor(self._store, self._name, handled[-1]["cursor"])
