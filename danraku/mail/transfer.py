"""Undoes a Content-Transfer-Encoding. Damage gives what could be read and a defect; only LimitError is raised."""

import binascii
import re

from danraku.mail import limits

_BASE64_DIGITS = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
_NOT_BASE64 = bytes(set(range(256)) - set(_BASE64_DIGITS))
_DIGITS_AND_LINE_ENDS = _BASE64_DIGITS + b"\r\n"
_PADDED_SOFT_BREAK = re.compile(rb"=[ \t]+(?=\r?\n)")
_UNENCODED = frozenset(("", "7bit", "8bit", "binary", "7-bit", "8-bit", "7bits", "8bits", "none"))


def decode_transfer(data: bytes, encoding: str, defects: list[str]) -> tuple[bytes, bytes]:
    """The content, and any unencoded text after it: some lists append their footer to base64 as it stands."""
    if encoding in _UNENCODED:
        return data, b""
    if encoding == "base64":
        return _base64(data, defects)
    if encoding == "quoted-printable":
        # RFC 2045 6.7 (3): white space at the end of a line was added on the way.
        return binascii.a2b_qp(_PADDED_SOFT_BREAK.sub(b"=", data)), b""
    if encoding in ("x-uuencode", "uuencode", "x-uue"):
        return _uuencoded(data, defects), b""
    defects.append("unknown-transfer-encoding")
    return data, b""


def _base64(data: bytes, defects: list[str]) -> tuple[bytes, bytes]:
    others = data.translate(None, _DIGITS_AND_LINE_ENDS)
    if others in (b"", b"=", b"==") and data[-100:].rstrip().endswith(others):
        try:
            return binascii.a2b_base64(data), b""
        except binascii.Error:
            pass
    limits.ENCODED_LINES.check(data.count(b"\n"))
    content, run, position = bytearray(), bytearray(), 0
    while position < len(data):
        end = data.find(b"\n", position) + 1 or len(data)
        line = data[position:end].strip()
        remark = re.match(rb"((?:[\w+/]{4}){1,18}[\w+/]{2}[\w+/=]=) ", line) if b"= " in line[:80] else None
        if remark:
            line, end = remark[1], data.index(remark[1], position) + len(remark[1])
        digits = line.translate(None, _NOT_BASE64)
        strays = len(line.rstrip(b"=")) - len(digits)
        # A long line with a stray byte or two is damaged base64. A line with more is text.
        if strays > len(line) // 30 or (not run and len(line) % 4 and len(line) < 40 and end < len(data)):
            break
        if strays:
            defects.append("bad-base64")
        run += digits
        if line.endswith(b"="):  # Some senders pad every line.
            content += _digits(run)
            run.clear()
        position = end
        if remark:
            break
    if len(run) % 4 or not position:
        defects.append("bad-base64")
    elif position < len(data):
        defects.append("text-after-base64")
    return bytes(content + _digits(run)), data[position:]


def _digits(run: bytearray) -> bytes:
    return binascii.a2b_base64((run[:-1] if len(run) % 4 == 1 else run) + b"==")


def _uuencoded(data: bytes, defects: list[str]) -> bytes:
    limits.ENCODED_LINES.check(data.count(b"\n"))
    begin = re.search(rb"(?m)^begin [0-7]+ .*\n", data)
    if begin:
        try:
            lines = data[begin.end() :].partition(b"\nend")[0].replace(b"\r", b"").split(b"\n")
            return b"".join(binascii.a2b_uu(line) for line in lines if line)
        except binascii.Error:
            pass
    defects.append("bad-uuencode")
    return data
