"""Finds the header fields of a mail or MIME part, and turns their values into text.

A field's raw value keeps its folding, and its 8-bit bytes as surrogates; the functions that return text leave neither.
Only `read_fields` raises, and only LimitError.
"""

import binascii
import re
from collections.abc import Iterator

from danraku.mail import limits
from danraku.mail.charsets import codec_for, decode_text

Fields = dict[str, str]
"""The first raw value of each field, by lower-case name."""

FIELD_NAME = rb"[!-9;-~]{1,200}[ \t]{0,20}:"
# RFC 5322 2.1.1 allows 998 characters a line; no subject, name or file name needs sixteen such lines.
_LONGEST_TEXT = 16_000

_FIELD_START = re.compile(FIELD_NAME)
_END_OF_FIELDS = re.compile(rb"\n(?![ \t]|" + FIELD_NAME + rb")")
_BLANK_LINE = re.compile(rb"\n\r?\n")
_WELL_KNOWN = re.compile(
    rb"(?im)^(from|to|subject|date|message-id|received|return-path|mime-version|content-type|content-transfer-encoding)"
    rb"[ \t]*:"
)
_FIELD = re.compile(r"\n([!-9;-~]+)[ \t]*:[ \t]*(.*(?:\n[ \t].*)*)")
_STRAY_LINE = re.compile(r"\n(?![ \t]|[!-9;-~]+[ \t]*:)")
_BEFORE_FIELDS = re.compile(rb"(?:\xef\xbb\xbf)?(?:[ \t]*\r?\n){0,100}(?:>?From (?![ \t]*:).*\n){0,3}")
_ENCODED_WORD = re.compile(r"=\?([^?\s]{1,60})\?([bBqQ])\?([^?]*(?:\?(?!=)[^?]*){0,5})\?=")
_CONTROLS = re.compile(r"[\x00-\x08\x0a-\x1f\x7f]+")
_BRACKETED = re.compile(r"<([^<>]*)>")


def locate_mail(raw: bytes) -> tuple[bytes, int]:
    """A saved mail as UTF-8 or bytes with line feeds, and where its header starts: after a BOM or an mbox From line."""
    if raw.startswith((b"\xff\xfe", b"\xfe\xff")):
        raw = raw.decode("utf-16", "replace").encode()
    if b"\n" not in raw:
        raw = raw.replace(b"\r", b"\n")
    start = match.end() if (match := _BEFORE_FIELDS.match(raw)) else 0
    return raw, start if start and _FIELD_START.match(raw, start) else 3 * raw.startswith(b"\xef\xbb\xbf")


def looks_like_mail(beginning: bytes) -> bool:
    data, start = locate_mail(beginning)
    names = read_fields(data, start, len(data), [], limited=False)[0].keys()
    sure = names & {"from", "subject", "received", "message-id", "return-path", "mime-version", "content-type"}
    return bool(sure) or {"to", "date"} <= names or len(data) > 30_000 > 1_000 * len(names) > 10_000


def read_fields(data: bytes, start: int, end: int, defects: list[str], *, limited: bool = True) -> tuple[Fields, int]:
    """The fields of the entity in data[start:end], and where its body starts."""
    if not _FIELD_START.match(data, start, end):
        blank = 1 if data.startswith(b"\n", start, end) else 2 if data.startswith(b"\r\n", start, end) else 0
        return {}, start + blank
    reach = min(end, start + limits.MAX_HEADER_BYTES + 1_000) if limited else end
    match = _END_OF_FIELDS.search(data, start, reach)
    stop = match.end() if match else reach
    if limited and stop - start > limits.MAX_HEADER_BYTES:
        raise limits.HEADER_SIZE.error()
    damaged = stop < end and not data.startswith((b"\n", b"\r\n"), stop, end)
    if damaged:
        stop = _end_of_damaged_fields(data, start, stop, reach, defects)
    head = "\n" + data[start:stop].decode("ascii", "surrogateescape").replace("\r", "")
    if damaged:
        head = _STRAY_LINE.sub("\n ", head.rstrip("\n"))
    fields = {name.lower(): value for name, value in reversed(_FIELD.findall(head))}
    return fields, stop + (1 if data.startswith(b"\n", stop, end) else 2 * data.startswith(b"\r\n", stop, end))


def _end_of_damaged_fields(data: bytes, start: int, stray: int, reach: int, defects: list[str]) -> int:
    """A line that is no field is a badly folded one if the header plainly goes on, else the body's first."""
    blank = _BLANK_LINE.search(data, stray, reach)
    if blank:
        seen = {name.lower() for name in _WELL_KNOWN.findall(data, start, stray)}
        if any(name.lower() not in seen for name in _WELL_KNOWN.findall(data, stray, blank.start())):
            defects.append("bad-header-line")
            return blank.start() + 1
    defects.append("no-blank-line-after-header")
    return stray


def every_field(head: bytes) -> Iterator[tuple[str, str]]:
    """Each lower-case name and raw value of a header block, repeated fields too."""
    for name, value in _FIELD.findall("\n" + head.decode("ascii", "surrogateescape").replace("\r", "")):
        yield name.lower(), value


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
    return _CONTROLS.sub(" ", " ".join([line.strip(" \t") for line in value.split("\n")])).strip(" \t")


def decode_words(text: str, defects: list[str]) -> str:
    """RFC 2047. Neighbouring words are joined as bytes first, since senders split them inside a character."""
    if "=?" not in text:
        return text
    pieces = _ENCODED_WORD.split(text)
    decoded, pending, pending_label = [pieces[0]], b"", ""
    for index in range(1, len(pieces), 4):
        label, encoding, payload, after = pieces[index : index + 4]
        label = label.partition("*")[0]
        if pending and codec_for(label) != codec_for(pending_label):
            decoded.append(decode_text(pending, pending_label, defects, detect=False)[0])
            pending = b""
        pending += _word_bytes(payload.encode(), encoding, defects)
        pending_label = label
        if after.strip(" \t") or index + 4 == len(pieces):
            decoded += decode_text(pending, label, defects, detect=False)[0], after
            pending = b""
    text = "".join(decoded)
    return (text if text.isprintable() else _CONTROLS.sub(" ", text)).strip(" \t")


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
    return decode_words(raw_text(value, charset, defects), defects)


def identifiers(value: str) -> list[str]:
    """What stands in angle brackets, as in References or List-Id, without the white space that folding puts there."""
    if not value.isascii():
        value = value.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
    found: list[str] = _BRACKETED.findall(value)
    joined = "".join(found)
    if " " in joined or not joined.isprintable():
        found = ["".join(_CONTROLS.sub("", each).split()) for each in found]
    if "" in found:
        return [each for each in found if each]
    if not found and "<" not in value:
        return [word for word in _CONTROLS.sub(" ", value).split() if "@" in word]
    return found
