"""The relations between two sentences `a` and `b`, and what a comparison takes and gives."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate
from typing import Final, Literal, NamedTuple, get_args

Relation = Literal["equivalent", "briefer", "detailed", "other"]
"""`briefer` and `detailed` say what `b` is beside `a`."""
RELATIONS: Final[tuple[Relation, ...]] = get_args(Relation)
EQUIVALENT, BRIEFER, DETAILED, OTHER = range(4)
MIRRORED: Final = [EQUIVALENT, DETAILED, BRIEFER, OTHER]
"""The relations when the sentences change places."""

Method = Literal["default", "baseline", "divctf", "divNctf", "Ndivctf", "NdivNctf", "mix"]
METHODS: Final[tuple[Method, ...]] = get_args(Method)

LONGEST_SENTENCE: Final = 2000
"""In characters."""

_BLANK_LINE = re.compile(r"\n[^\S\n]*+\n")


@dataclass(frozen=True)
class Context:
    """Where a sentence stands."""

    message: str
    """The text of its message."""
    paragraph: str
    position: float
    """The share of the message that comes before it."""
    date: str | None = None
    """ISO 8601."""


class Sentence(NamedTuple):
    text: str
    context: Context | None = None


class Verdict(NamedTuple):
    relation: Relation
    probability: float
    """Of `relation`."""
    probabilities: dict[Relation, float]


def locate(sentence: str, message: str, date: str | None = None) -> Context:
    """The context of a sentence in a message's text, however its lines were wrapped.

    Paragraphs are parted by blank lines. A sentence that is not found is its own paragraph, in the middle.
    """
    wanted = "".join(sentence.split())
    paragraphs = _BLANK_LINE.split(message)
    visible = ["".join(paragraph.split()) for paragraph in paragraphs]
    start = "".join(visible).find(wanted)
    if start < 0 or not wanted:
        return Context(message, sentence, 0.5, date)
    ends = list(accumulate(map(len, visible)))
    return Context(message, paragraphs[bisect_right(ends, start)], start / ends[-1], date)
