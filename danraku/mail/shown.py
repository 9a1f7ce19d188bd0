"""Mail that a program has decoded already, as a mail client hands it to a filter or a person pastes it.

Its header, if it has one, may still name a charset and an encoding that no longer apply.
"""

import re

from danraku.mail import limits
from danraku.mail.headers import locate_mail, looks_like_mail, read_fields
from danraku.mail.message import Message
from danraku.mail.parse import parse_message
from danraku.mail.subjects import is_reply_or_forward

MARKER = re.compile(r"\x1b\][89];\d{1,20}\x07")
"""NeoMutt starts its own lines with this. The number is its secret, so that a mail cannot forge them."""

_BASE64 = re.compile(rb"\s*[A-Za-z0-9+/=]*[ \t]*(?:\r?\n|$)")
_QUOTED_PRINTABLE = re.compile(rb"=\r?\n|(?:=[0-9A-F]{2}){2}")
_SIGNS_OF_TRANSPORT = ("content-type", "content-transfer-encoding", "mime-version", "received", "message-id")


def is_raw(data: bytes) -> bool:
    """Whether it is a mail as it travels. Plain text with a few header lines reads the same either way."""
    if not looks_like_mail(data):
        return False
    data, start = locate_mail(data)
    fields, body_start = read_fields(data, start, len(data), [], limited=False)
    body = data[body_start : body_start + 4000]
    if MARKER.match(body[:30].decode("latin-1")):
        return False
    encoding = fields.get("content-transfer-encoding", "").strip().lower()
    if encoding == "base64" and not _BASE64.match(body):
        return False
    if encoding == "quoted-printable" and not body.isascii() and not _QUOTED_PRINTABLE.search(body):
        return False
    return any(name in fields for name in _SIGNS_OF_TRANSPORT) or b"=?" in data[:body_start]


def split_header(text: str) -> tuple[str, str]:
    """The header with the blank line that ends it, and the rest. Either may be empty."""
    end = text.find("\n\n") + 2
    has_header = end > 1 and looks_like_mail(text[:end].encode(errors="replace"))
    return (text[:end], text[end:]) if has_header else ("", text)


def message_of(header: str, body: str) -> Message:
    """Raises LimitError."""
    limits.TEXT_SIZE.check(len(body))
    limits.LINES.check(body.count("\n"))
    message = parse_message(header.encode(errors="replace"))
    message.body, message.defects, message.attachments = body.replace("\0", "\ufffd"), [], []
    if not (message.in_reply_to or message.references) and is_reply_or_forward(message.subject):
        # Clients hide In-Reply-To, and the zone rules need to know a reply.
        message.references = ["unknown"]
    return message
