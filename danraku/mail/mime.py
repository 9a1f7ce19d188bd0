"""The MIME tree of a mail. Parts are offsets into the mail's bytes: nothing is copied or decoded until it is asked for,
and a caller can replace one part and leave every other byte alone. Damage gives defects; only LimitError is raised.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from danraku.mail import limits
from danraku.mail.charsets import decode_text
from danraku.mail.headers import Fields, locate_mail, read_fields
from danraku.mail.parameters import parameter_text, split_parameters
from danraku.mail.transfer import decode_transfer

ENCLOSED_MAIL = ("message/rfc822", "message/global", "message/news")
SMIME = ("application/pkcs7-mime", "application/x-pkcs7-mime")
_AFTER_BOUNDARY = re.compile(rb"(--)?[ \t]*\r*(?:\n|\Z)")
_FROM_LINE = re.compile(rb"(?:\r?\n)?(?:>?From (?![ \t]*:).*\n)?(?=[\w-]+:)")
_META_CHARSET = rb"""(?i)<meta[^<>]{0,200}charset\s?=\s?["']?([\w-]+)"""


@dataclass(slots=True)
class Part:
    data: bytes
    """The bytes that the offsets count: the whole mail, unless an enclosing part had a transfer encoding."""
    start: int
    body_start: int
    end: int
    fields: Fields
    content_type: str
    parameters: Mapping[str, str]
    children: list["Part"]
    """Of a multipart; for message/rfc822 and signed S/MIME, the one entity inside."""

    def walk(self) -> Iterator["Part"]:
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def transfer_encoding(self) -> str:
        value = self.fields.get("content-transfer-encoding", "")
        return value.lower() if value.isalnum() else split_parameters(value)[0]

    @property
    def disposition(self) -> str:
        return split_parameters(self.fields.get("content-disposition", ""))[0]

    def filename(self, charset: str | None, defects: list[str]) -> str | None:
        """As the sender wrote it: not safe as a path."""
        disposition = split_parameters(self.fields.get("content-disposition", ""))[1]
        name = parameter_text(disposition, "filename", charset, defects) if disposition else None
        return name or parameter_text(self.parameters, "name", charset, defects)

    def content(self, defects: list[str]) -> bytes:
        content, rest = decode_transfer(self.data[self.body_start : self.end], self.transfer_encoding, defects)
        return content or rest

    def text(self, defects: list[str]) -> tuple[str, str]:
        """The content as text with LF line ends, and its charset. Flowed text and HTML are as they were written."""
        content, rest = decode_transfer(self.data[self.body_start : self.end], self.transfer_encoding, defects)
        if len(content) + len(rest) > limits.MAX_TEXT_BYTES:
            raise limits.TEXT_SIZE.error()
        label = self.parameters.get("charset")
        if not label and self.content_type == "text/html" and (meta := re.search(_META_CHARSET, content[:4096])):
            label = meta[1].decode()
        text, charset = decode_text(content or rest, label, defects)
        if content and rest:
            text += ("" if text.endswith("\n") else "\n") + decode_text(rest, charset, [])[0]
        if "\r" in text:
            text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
        return text, charset


def read_mime(raw: bytes, defects: list[str]) -> Part:
    if len(raw) > limits.MAX_MESSAGE_BYTES:
        raise limits.MESSAGE_SIZE.error()
    data, start = locate_mail(raw)
    return _read_part(data, start, len(data), "text/plain", 0, [], defects)


def _read_part(
    data: bytes, start: int, end: int, default: str, depth: int, used: list[int], defects: list[str]
) -> Part:
    """`used` has an entry for each enclosed part so far: the size of all their headers up to that one."""
    fields, body_start = read_fields(data, start, end, defects)
    if depth:
        used.append((used[-1] if used else 0) + body_start - start)
        limits.MIME_DEPTH.check(depth)
        limits.MIME_PARTS.check(len(used))
        limits.HEADER_SIZE.check(used[-1])
    content_type, parameters = split_parameters(fields.get("content-type", default))
    if "/" not in content_type:
        content_type = "text/plain"  # RFC 2045 5.2
    part = Part(data, start, body_start, end, fields, content_type, parameters, [])
    if content_type.startswith("multipart/"):
        default = "message/rfc822" if content_type == "multipart/digest" else "text/plain"
        for first, last in _between_boundaries(part, defects):
            part.children.append(_read_part(data, first, last, default, depth + 1, used, defects))
        if not part.children:
            defects.append("boundary-not-found")
            part.content_type = "text/plain"
    elif content_type in SMIME:
        from danraku.mail.smime import signed_content

        if data := signed_content(part.content([])):
            part.children.append(_read_part(data, 0, len(data), "text/plain", depth + 1, used, defects))
    elif content_type in ENCLOSED_MAIL:
        if part.transfer_encoding in ("base64", "quoted-printable"):
            data = part.content(defects)
            body_start, end = 0, len(data)
        if before := _FROM_LINE.match(data, body_start, end):
            body_start = before.end()
        part.children.append(_read_part(data, body_start, end, "text/plain", depth + 1, used, defects))
    return part


def _between_boundaries(part: Part, defects: list[str]) -> Iterator[tuple[int, int]]:
    """RFC 2046 5.1.1: the line end before a boundary belongs to the boundary."""
    boundary = part.parameters.get("boundary") or parameter_text(part.parameters, "boundary", None, defects)
    if not boundary:
        return
    data, end = part.data, part.end
    delimiter = b"\n--" + boundary.replace("\r", "").rstrip().encode("utf-8", "surrogateescape")
    position, first = part.body_start - 1, None
    while (found := data.find(delimiter, position, end)) >= 0:
        position = found + len(delimiter)
        after = _AFTER_BOUNDARY.match(data, position, end)
        if not after:
            continue
        if first is not None:
            yield first, max(first, found - (data[found - 1] == 0x0D))
        if after[1]:
            return
        first = after.end()
    if first is not None:
        defects.append("no-closing-boundary")
        yield first, end
