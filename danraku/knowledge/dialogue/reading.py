"""What reading a thread gives. Posts are named by their position in the thread."""

from dataclasses import dataclass, field
from typing import Literal

from danraku.models.dialogue.turn import Act

Status = Literal["solved", "answered", "open"]
Confirmation = Literal["solved", "failed"]


@dataclass(slots=True)
class Answer:
    post: int
    confirmation: Confirmation | None = None
    """The asker's verdict on this answer."""
    superseded_by: int | None = None
    """A later post that corrects, withdraws or updates it. That post is among the answers too."""
    by_asker: bool = False
    """Also where the asker wrote from another address."""


@dataclass(slots=True)
class Question:
    """Becomes one entry. A post asks at most one; its act may be another, when it settles one and asks the next."""

    post: int
    answers: list[Answer] = field(default_factory=list)
    """Best first, the asker's own solution included."""
    details: list[int] = field(default_factory=list)
    """The posts in which the asker added facts, in order."""
    best: int | None = None
    """The post of the first answer, or None if none is good enough."""
    status: Status = "open"
    confidence: float = 1.0
    """The probability that `best` is right. Review shows the lowest first."""


@dataclass(slots=True)
class ThreadReading:
    acts: list[Act]
    """One for each post."""
    questions: list[Question]
    """Announcements, bounces and automatic replies are none."""
