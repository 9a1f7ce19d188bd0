"""A post as the dialogue models see it. It says which posts share an author, but not who that is."""

from dataclasses import dataclass
from typing import Final, Literal, get_args

Act = Literal["question", "answer", "clarify", "detail", "solved", "failed", "other"]
ACTS: Final[tuple[Act, ...]] = get_args(Act)
QUESTION, ANSWER, CLARIFY, DETAIL, SOLVED, FAILED, OTHER = range(len(ACTS))


@dataclass(slots=True)
class Turn:
    """Other posts are named by their position in the thread, and a person by that of their first post."""

    parent: int | None
    speaker: int
    mentioned: dict[int, str]
    """The earlier speakers whom the author names, in order, each with the words from there to the next name."""
    quoted: dict[int, str]
    """The posts that the author quotes, in order, each with the start of the reply to the quote."""
    topic: str
    claims_reply: bool
    """By its headers or its subject, whether or not the parent is at hand."""
    sentences: list[str]
    """Of the author's prose and lists; of a long post, those at both ends."""
    key_sentence: str
    formulas: list[str]
    """Greetings and closings."""
    characters: int
    code_characters: int
    list_lines: int
    links: int
    attachments: int
    instant: float | None
    """In seconds."""
    japanese: bool
