"""A decoded mail. Its text holds no NUL and no lone surrogate, so it is safe for tokenisers, JSON and databases."""

from dataclasses import dataclass, field
from typing import TypedDict


class Address(TypedDict):
    name: str | None
    address: str | None


class Attachment(TypedDict):
    filename: str | None
    content_type: str
    size: int


@dataclass(slots=True)
class Message:
    body: str
    """The whole decoded text with LF line ends, leading blank lines kept."""
    id: str = ""
    """Derived from the content. Copies that differ only by what a relay or a list adds share it."""
    raw: bytes = b""
    """This mail's own bytes: for a mail of a digest, the enclosed message."""
    message_id: str | None = None
    in_reply_to: str | None = None
    references: list[str] = field(default_factory=list)
    list_id: str | None = None
    subject: str = ""
    topic: str = ""
    sender: Address = field(default_factory=lambda: Address(name=None, address=None))
    date: str | None = None
    url: str | None = None
    """From Archived-At."""
    automatic: bool = False
    """A bounce, a receipt or an automatic reply."""
    charset: str | None = None
    attachments: list[Attachment] = field(default_factory=list)
    defects: list[str] = field(default_factory=list)
