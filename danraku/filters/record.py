"""The record that a message becomes. Lines are those of `body`, counted from 1; docs/record.md has the details."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Final, Literal, TypedDict, get_args

from danraku.mail.message import Address, Attachment

SCHEMA_VERSION: Final = 1

Zone = Literal["prose", "list", "code", "greeting", "closing", "quote", "attribution", "signature", "footer"]
ZONES: Final[tuple[Zone, ...]] = get_args(Zone)
CONTENT: Final = frozenset(ZONES[:3])
OWN_TEXT: Final = frozenset(ZONES[:5])

Span = tuple[int, int]
"""First and last line. Like every tuple here, it is a list once it has been through JSON."""
ZoneRun = tuple[int, int, Zone]


class Break(TypedDict):
    line: int
    joined: bool
    probability: float
    """That the paragraphs on both sides belong together."""


class Paragraph(TypedDict):
    text: str
    sentences: list[str]
    """Of its prose and list items; code has none."""
    lines: Span
    code: list[tuple[int, int]]
    """Where `text` is code, as start and end offsets."""


class Segment(TypedDict):
    quote: str | None
    """Without its quote marks."""
    text: str
    lines: Span
    quote_lines: Span | None


Record = TypedDict(
    "Record",
    {
        "schema": int,
        "id": str,
        "message_id": str | None,
        "in_reply_to": str | None,
        "references": list[str],
        "list_id": str | None,
        "subject": str,
        "topic": str,
        "from": Address,
        "date": str | None,
        "url": str | None,
        "automatic": bool,
        "language": str | None,
        "charset": str | None,
        "attachments": list[Attachment],
        "defects": list[str],
        "body": str,
        "zones": list[ZoneRun],
        "breaks": list[Break],
        "paragraphs": list[Paragraph],
        "text": str,
        "segments": list[Segment],
        "key": Span | None,
        "key_sentence": str | None,
    },
)


@dataclass(slots=True)
class Correction:
    """A person's decisions about one message, by line number. They outrank the model."""

    zones: dict[int, Zone] = field(default_factory=dict)
    joined: dict[int, bool] = field(default_factory=dict)


def zones_by_line(zones: Iterable[ZoneRun]) -> dict[int, Zone]:
    """Blank lines inside a run get its zone too."""
    return {line: zone for first, last, zone in zones for line in range(first, last + 1)}
