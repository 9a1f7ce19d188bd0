"""Finds the header fields of a mail or MIME part, and turns their values into text.

A raw value has a CR where it was folded, and its 8-bit bytes as surrogates; the functions that return text leave
neither. Only `read_fields` raises, and only LimitError.
"""

import binascii
import re
from collections.abc import Iterator
from functools import lru_cache

from danraku.mail import limits
from danraku.mail.charsets import codec_for, decode_text

Fields = dict[str, str]
"""The first raw value of each field, by lower-case name."""

FIELD_NAME = rb"[!-9;-~]{1,200}[ \t]{0,20}:"
# RFC 5322 2.1.1 allows 998 characters a line; no subject, name or file name needs sixteen such lines.
_LONGEST_TEXT = 16_000

_LONGEST_IDENTIFIER = 998

_FIELD_START = re.compile(FIELD_NAME)
_BLANK_LINE = re.compile(rb"\n\r?\n")
_BEFORE_FIELDS = re.compile(rb"(?:\xef\xbb\xbf)?(?:[ \t]*\r?\n){0,100}(?:>?From (?![ \t]*:).*\n){0,3}")
_ENCODED_WORD = re.compile(r"=\?([^?\s]{1,60})\?([bBqQ])\?([^?]*(?:\?(?!=)[^?]*){0,5})\?=")
_CONTROLS = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]+")
_BRACKETED = re.compile(r"<([^<>]{1,998})>")
_PLAIN_BRACKETED = re.compile(r"<([!-;=?-~]{1,998})>")
_WELL_KNOWN = ("from", "subject", "received", "message-id", "return-path", "mime-version", "content-type")


def locate_mail(raw: bytes) -> tuple[bytes, int]:
    """A saved mail without UTF-16 or lone CRs for line ends, and where its header starts after a BOM or From line."""
    if 0x0A in raw and _FIELD_START.match(raw):
        return raw, 0
    if raw.startswith((b"\xff\xfe", b"\xfe\xff")):
        raw = raw.decode("utf-16", "replace").encode()
    if b"\n" not in raw:
        raw = raw.replace(b"\r", b"\n")
    start = match.end() if (match := _BEFORE_FIELDS.match(raw)) else 0
    return raw, start if _FIELD_START.match(raw, start) else 3 * raw.startswith(b"\xef\xbb\xbf")


def looks_like_mail(beginning: bytes) -> bool:
    data, start = locate_mail(beginning)
    names = read_fields(data, start, len(data), [], limited=False)[0].keys()
    return not names.isdisjoint(_WELL_KNOWN) or {"to", "date"} <= names


def read_fields(data: bytes, start: int, end: int, defects: list[str], *, limited: bool = True) -> tuple[Fields, int]:
    """The fields of the entity in data[start:end], and where its body starts."""
    if not _FIELD_START.match(data, start, end):
        blank_size = 1 if data.startswith(b"\n", start, end) else 2 * data.startswith(b"\r\n", start, end)
        return {}, start + blank_size
    reach = start + limits.MAX_HEADER_BYTES if limited and end - start > limits.MAX_HEADER_BYTES else end
    blank = _BLANK_LINE.search(data, start, reach)
    stop, body_start = blank.span() if blank else (reach, reach)
    fields = {}
    for line in reversed(_unfolded_lines(data[start:stop])):
        name, colon, value = line.partition(":")
        fields[name.lower() if colon else " "] = value.lstrip()
    names = "".join(fields)
    if " " in names or not names.isprintable():  # Some line is no field.
        fields, body_start = _read_damaged_fields(data, start, stop, body_start, defects)
    if not blank and reach < end and body_start > reach - 1_000:  # The limit may have cut a field's name in two.
        raise limits.HEADER_SIZE.error()
    return fields, body_start


def _unfolded_lines(head: bytes) -> list[str]:
    text = head.decode("ascii", "surrogateescape").replace("\r", "").rstrip("\n")
    return (text.replace("\n\t", "\r\t") if "\t" in text else text).replace("\n ", "\r ").split("\n")


def _read_damaged_fields(data: bytes, start: int, stop: int, body_start: int, defects: list[str]) -> tuple[Fields, int]:
    """A line that is no field is a badly folded one if the header plainly goes on after it, else the body's first."""
    stray = re.compile(rb"\n(?![ \t]|%b|\Z)" % FIELD_NAME).search(data, start, stop)
    fields = dict(reversed(list(every_field(data[start:stop]))))
    if stray is None:
        return fields, body_start
    before = dict(reversed(list(every_field(data[start : stray.start()]))))
    if stop < body_start and (fields.keys() - before.keys()) & {
        *_WELL_KNOWN,
        "to",
        "date",
        "content-transfer-encoding",
    }:
        defects.append("bad-header-line")
        return fields, body_start
    defects.append("no-blank-line-after-header")
    return before, stray.end()


def every_field(head: bytes) -> Iterator[tuple[str, str]]:
    """Each lower-case name and raw value of a header block, repeated fields too."""
    text = re.sub(r"\n(?![!-9;-~]+[ \t]*:)", "\r", "\n".join(_unfolded_lines(head)))
    for line in text.split("\n"):
        name, _, value = line.partition(":")
        yield name.rstrip().lower(), value.lstrip()


def raw_text(value: str, charset: str | None, defects: list[str]) -> str:
    """Unfolded, with raw JIS and 8-bit bytes decoded (`charset` is the body's) but encoded words left as they are."""
    if len(value) > _LONGEST_TEXT:
        defects.append("field-cut-short")
        value = value[:_LONGEST_TEXT]
    if value.isascii() and value.isprintable():
        return value.strip()
    if not value.isascii() or "\x1b" in value:
        data = value.encode("utf-8", "surrogateescape")
        found: list[str] = []
        wide = charset is not None and charset.startswith(("utf-16", "utf-32"))
        value = decode_text(data, None if wide else charset, found)[0]
        defects += [defect for defect in found if defect == "undecodable-bytes"]
    return _CONTROLS.sub(" ", " ".join([line.strip(" \t") for line in value.split("\r")])).strip(" \t")


def decode_words(text: str, defects: list[str]) -> str:
    """RFC 2047. Neighbouring words are joined as bytes first, since senders split them inside a character."""
    if "=?" not in text:
        return text
    text, found = _decode_common_words(text) if len(text) < 500 else _decode_words(text)
    defects += found
    return text


def _decode_words(text: str) -> tuple[str, list[str]]:
    defects: list[str] = []
    pieces = _ENCODED_WORD.split(text)
    decoded, pending, pending_label = [pieces[0]], b"", ""
    for index in range(1, len(pieces), 4):
        label, encoding, payload, after = pieces[index : index + 4]
        label = label.partition("*")[0]
        if pending and label != pending_label and codec_for(label) != codec_for(pending_label):
            decoded.append(decode_text(pending, pending_label, defects, detect=False)[0])
            pending = b""
        pending += _word_bytes(payload.encode(), encoding, defects)
        pending_label = label
        if after.strip(" \t") or index + 4 == len(pieces):
            decoded += decode_text(pending, label, defects, detect=False)[0], after
            pending = b""
    text = "".join(decoded)
    return (text if text.isprintable() else _CONTROLS.sub(" ", text)).strip(" \t"), defects


# The names and subjects of a list come again and again.
_decode_common_words = lru_cache(maxsize=1024)(_decode_words)


def _word_bytes(payload: bytes, encoding: str, defects: list[str]) -> bytes:
    if encoding in "qQ":
        return binascii.a2b_qp(payload, header=True)
    try:
        return binascii.a2b_base64(payload + b"==")
    except binascii.Error:
        defects.append("bad-encoded-word")
        digits = re.sub(rb"[^A-Za-z0-9+/]", b"", payload)
        return binascii.a2b_base64(digits[: len(digits) // 4 * 4])


def field_text(value: str, charset: str | None, defects: list[str]) -> str:
    """A field such as Subject as one line of text."""
    return decode_words(raw_text(value, charset, defects), defects)


def identifiers(value: str) -> list[str]:
    """What stands in angle brackets, as in References or List-Id, without the white space that folding puts there."""
    found: list[str] = _PLAIN_BRACKETED.findall(value)
    if found and len(found) == value.count("<"):
        return found
    text = _CONTROLS.sub(" ", value.encode("utf-8", "surrogateescape").decode("utf-8", "replace"))
    if "<" in text:
        return [joined for each in _BRACKETED.findall(text) if (joined := "".join(each.split()))]
    return [word[:_LONGEST_IDENTIFIER] for word in text.split() if "@" in word]
