"""What is changed in a mail that passes through (delivery rule 4).

Our headers go on top and end with X-Danraku-Id, so a reader can tell them from any that came with the mail.
"""

import re
from dataclasses import dataclass
from typing import Final, Literal, get_args

Mode = Literal["tag", "annotate", "rewrite"]
MODES: Final[tuple[Mode, ...]] = get_args(Mode)

PREFIX: Final = b"X-Danraku-"
_END_OF_HEADER = re.compile(rb"(?:\A|\n)\r?\n")
_OUR_FIELD = re.compile(b"^" + PREFIX + rb"[!-9;-~]*+[ \t]*+:.*+(?:\n[ \t].*+)*+\n?", re.MULTILINE | re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Edit:
    headers: tuple[tuple[bytes, bytes], ...] = ()
    """Names and values in ASCII, folded with LF."""
    mail: bytes | None = None
    """For an annotated mail, what takes its place: it lacks the X-Danraku headers that it came with."""
    changes_body: bool = False

    def with_id(self, message_id: str) -> "Edit":
        return Edit((*self.headers, (PREFIX + b"Id", message_id.encode())), self.mail, self.changes_body)

    def apply(self, raw: bytes, newline: bytes = b"\r\n") -> tuple[bytes, bytes]:
        """Our headers, and the mail below them."""
        mail = raw if self.mail is None else self.mail
        added = b"".join(name + b": " + value + b"\n" for name, value in self.headers)
        if added and mail.startswith((b" ", b"\t")):
            added += b"\n"  # As Postfix does: the first line would otherwise continue our header.
        return added.replace(b"\n", newline), mail


def split_mail(raw: bytes) -> tuple[bytes, bytes]:
    """The header with its closing empty line, and the body."""
    match = _END_OF_HEADER.search(raw)
    end = match.end() if match else len(raw)
    return raw[:end], raw[end:]


def is_our_header(name: bytes) -> bool:
    return name[: len(PREFIX)].lower() == PREFIX.lower()


def without_our_headers(raw: bytes) -> bytes:
    header, body = split_mail(raw)
    return _OUR_FIELD.sub(b"", header) + body
