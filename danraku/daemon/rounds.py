"""What a background job tells the daemon after each round.

A job is called with one argument: whether its previous worker died or stalled.
"""

from dataclasses import dataclass, field
from typing import NamedTuple


class Queue(NamedTuple):
    waiting: int
    set_aside: int


@dataclass(slots=True)
class Round:
    done: int = 0
    more: bool = False
    """Whether the next round should follow at once."""
    queue: Queue | None = None
    warnings: list[str] = field(default_factory=list)
    problem: str | None = None
    """A lasting fault that did not keep the round from doing the rest."""
