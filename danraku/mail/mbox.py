"""Splits an mbox that arrives in chunks, holding one message at a time.

Many writers leave a body's "From " unescaped. So a From line separates only if it has a sender and a full time, and
follows a blank line or precedes a header field; or if it has a mail address and two header fields follow.
"""

import re
from collections.abc import Iterator
from itertools import chain

from danraku.mail.headers import FIELD_NAME
from danraku.mail.limits import MAX_MESSAGE_BYTES

_TIME = (
    rb"[A-Z][a-z]{2},? {1,2}(?:[A-Z][a-z]{2} {1,2}\d\d?|\d\d? [A-Z][a-z]{2} \d{4}) {1,2}\d\d?:\d\d[\w :+-]{0,40}\r?\n"
)
_SENDER = rb"[^ \n]{0,300}(?: [^ \n]{1,20} [^ \n]{1,200})? {1,30}"  # Pipermail writes "user at host".
_ANY_SENDER = rb"(?:[^\s:]{0,200}(?:@|MAILER-DAEMON|nobody)[^\n]{0,200}|-? ?\r?)\n"
_TWO_FIELDS = rb"(?=%b[^\n]{0,1000}\n(?:%b|[ \t]))" % (FIELD_NAME, FIELD_NAME)
_FROM_LINE = rb"From (?:%b%b(?P<headless>(?!%b))?|%b%b)" % (_SENDER, _TIME, FIELD_NAME, _ANY_SENDER, _TWO_FIELDS)
_FIRST = re.compile(rb"(?:\xef\xbb\xbf)?\s{0,200}(?:%b|From [^\n]{0,300}\n(?=%b))" % (_FROM_LINE, FIELD_NAME))
# A search for the rare letter F is quicker than one for each line's start.
_SEPARATOR = re.compile(_FROM_LINE.replace(b"From ", rb"From (?:(?<=\nFrom )|(?<=\n\xef\xbb\xbfFrom ))", 1))
_ESCAPED = re.compile(rb"From (?<=>From )")
# git format-patch writes this fixed time. In a list's archive, such a line is a patch pasted into a mail.
_PATCH_TIME = b" Mon Sep 17 00:00:00 2001"
_ENCLOSING_PART = rb"(?i)\ncontent-type: ?message/rfc822.*\n(?:[ \t].*\n|content-.*\n)*\r?\n\Z"
_REACH = 4_096
"""No separator, with what must precede and follow it, is longer."""


def is_mbox(beginning: bytes) -> bool:
    return _FIRST.match(beginning) is not None


def first_separator(beginning: bytes) -> int | None:
    """Where the first whole message starts in an mbox that has lost its beginning."""
    return next((match.start() for match in _SEPARATOR.finditer(beginning) if match["headless"] is None), None)


def split_mbox(chunks: Iterator[bytes]) -> Iterator[bytes | None]:
    """Each message, unescaped and without its From line, or None for one past the size limit.

    The first chunk must satisfy `is_mbox`.
    """
    buffer = next(chunks)
    first = _FIRST.match(buffer)
    start = scanned = first.end() if first else 0
    of_patches = _PATCH_TIME in buffer[:start]
    earlier: list[bytes] = []  # The beginning of the open message, which the buffer no longer holds.
    size = 0
    for chunk in chain([b""], chunks):
        buffer += chunk
        for match in _SEPARATOR.finditer(buffer, scanned):
            if _separates(match, buffer, of_patches):
                end = match.start() - 3 * (buffer[match.start() - 1] != 0x0A)
                yield _message([*earlier, buffer[start:end]], size)
                start, earlier, size = match.end(), [], 0
        if (settled := len(buffer) - 2 * _REACH) > 0:
            if start < settled:
                size += settled - start
                earlier.append(buffer[start:settled])
            if size > MAX_MESSAGE_BYTES:
                earlier.clear()
            buffer, start = buffer[settled:], max(0, start - settled)
        scanned = max(start, len(buffer) - _REACH)
    yield _message([*earlier, buffer[start:]], size)


def _separates(match: re.Match[bytes], buffer: bytes, of_patches: bool) -> bool:
    before = buffer[max(0, match.start() - 400) : match.start()]
    return (
        (match["headless"] is None or before.endswith((b"\n\n", b"\n\r\n")))
        and (of_patches or match[0].find(_PATCH_TIME) < 0)
        and (before.find(b"/rfc822") < 0 or not re.search(_ENCLOSING_PART, before))
    )


def _message(pieces: list[bytes], earlier_size: int) -> bytes | None:
    if earlier_size > MAX_MESSAGE_BYTES:
        return None
    data = b"".join(pieces)
    # The blank line before the next From line is the mailbox's.
    if data.endswith(b"\n\n"):
        data = data[:-1]
    elif data.endswith(b"\r\n\r\n"):
        data = data[:-2]
    if _ESCAPED.search(data):
        data = re.sub(rb"\n>(>*From )", rb"\n\1", data)
    return data if len(data) <= MAX_MESSAGE_BYTES else None
