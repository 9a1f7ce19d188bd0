"""Splits an mbox that arrives in chunks, holding one message at a time.

Many writers leave a body's "From " unescaped, so a From line separates only where it has a time and a header field
follows, or two fields follow a line with nothing but a sender.
"""

import re
from collections.abc import Iterable, Iterator

from danraku.mail.headers import FIELD_NAME
from danraku.mail.limits import MAX_MESSAGE_BYTES

_FROM_LINE = (
    rb"From (?:[^\n]{0,300}\d:\d\d[^\n]{0,80}\n(?:>From [^\n]{0,300}\n)?(?:\r?\n(?=(?:From|Return-Path|Received): ))?"
    rb"|[^\s:]{0,300} ?\r?\n(?=%b[^\n]{0,1000}\n(?:%b|[ \t])))(?=%b)" % (FIELD_NAME, FIELD_NAME, FIELD_NAME)
)
# git format-patch writes this fixed time. In a list's archive, such a line is a patch pasted into a mail.
_PATCH = rb"From [0-9a-f]{40,64} Mon Sep 17 00:00:00 2001"
_BOM = rb"(?:\xef\xbb\xbf)?"
_FIRST = re.compile(_BOM + rb"\s{0,200}" + _FROM_LINE)
_ANY_SEPARATOR = re.compile(rb"\n" + _BOM + _FROM_LINE)
_MAIL_SEPARATOR = re.compile(rb"\n(?=[F\xef])" + _BOM + rb"(?!" + _PATCH + rb")" + _FROM_LINE)
_ESCAPED = re.compile(rb"\n>(>*From )")
SEPARATOR_REACH = 4_096
"""No separator, with what must follow it, is longer."""


def is_mbox(beginning: bytes) -> bool:
    return _FIRST.match(beginning) is not None


def split_mbox(chunks: Iterable[bytes]) -> Iterator[bytes | None]:
    """Each message, unescaped and without its From line, or None for one past the size limit.

    The first chunk must satisfy `is_mbox`.
    """
    separator = None
    buffer, scanned, too_big = bytearray(), 0, False
    for chunk in chunks:
        if separator is None:
            separator = _ANY_SEPARATOR if re.match(_PATCH, chunk) else _MAIL_SEPARATOR
            chunk = chunk[first.end() :] if (first := _FIRST.match(chunk)) else chunk
        buffer += chunk
        start = 0
        for end, following in [match.span() for match in separator.finditer(buffer, scanned)]:
            yield None if too_big else _message(bytes(buffer[start : end + 1]))
            start, too_big = following, False
        del buffer[:start]
        if len(buffer) > MAX_MESSAGE_BYTES + SEPARATOR_REACH:
            too_big = True
        if too_big:
            del buffer[:-SEPARATOR_REACH]
        scanned = max(0, len(buffer) - SEPARATOR_REACH)
    yield None if too_big else _message(bytes(buffer))


def _message(data: bytes) -> bytes | None:
    # The blank line before the next From line is the mailbox's.
    if data.endswith(b"\n\n"):
        data = data[:-1]
    elif data.endswith(b"\r\n\r\n"):
        data = data[:-2]
    if b">From " in data:
        data = _ESCAPED.sub(rb"\n\1", data)
    return data if len(data) <= MAX_MESSAGE_BYTES else None
