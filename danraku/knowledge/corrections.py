"""Reads people's corrections back from their table. `review` makes them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from sqlalchemy import Connection, select

from danraku.filters.record import Correction
from danraku.knowledge.schema import corrections
from danraku.knowledge.sql import rows_in


@dataclass(slots=True)
class Decisions:
    """All that people have said about one message, and about its entry."""

    lines: Correction = field(default_factory=Correction)
    best_answer: str | None = None
    """An answer's id; empty if no answer is good; None if nobody has chosen."""
    duplicates: dict[str, bool] = field(default_factory=dict)
    """By the earlier entry's id."""


def decisions_about(connection: Connection, ids: Iterable[str]) -> dict[str, Decisions]:
    """Only of the messages that have any."""
    found: dict[str, Decisions] = defaultdict(Decisions)
    for id, kind, target, value in rows_in(connection, select(corrections), corrections.c.id, ids):
        if kind == "break":
            found[id].lines.joined[int(target)] = value == "yes"
        elif kind == "zone":
            found[id].lines.zones[int(target)] = value
        elif kind == "best_answer":
            found[id].best_answer = target
        else:
            found[id].duplicates[target] = value == "yes"
    return dict(found)
