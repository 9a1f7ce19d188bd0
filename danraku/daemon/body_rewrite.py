"""Takes the blank lines of joined breaks out of a mail's plain-text part, and changes nothing else.

Lines are removed as bytes, so the charset, the headers and the other parts stay as they are. The result is read back,
and is given up unless it says exactly what it should. Signed and encrypted mail is never touched.
"""

import base64
import re
from itertools import groupby

from danraku.filters.record import Record
from danraku.filters.rewrite import merged_body
from danraku.mail.mime import Part, read_mime
from danraku.mail.parse import parse_message

_PROTECTED_TYPES = ("multipart/signed", "multipart/encrypted", "application/pkcs7", "application/x-pkcs7")
_INLINE_PGP = re.compile(r"^-----BEGIN PGP (?:SIGNED )?MESSAGE-----", re.MULTILINE)
_VOUCH_FOR_THE_BODY = {"content-md5", "content-length"}
_DOMAIN_SIGNATURES = {"dkim-signature", "domainkey-signature", "arc-message-signature"}
_LINE = re.compile(rb"[^\n]*+\n|[^\n]++")
_QUOTED_PRINTABLE_LINE = re.compile(rb"(?:[^\n]*=[ \t]*+\r?\n)*+(?:[^\n]*+\n|[^\n]++)")


def rewrite_body(raw: bytes, record: Record, rewrite_dkim_signed: bool) -> bytes | None:
    """The whole mail with its paragraphs merged, or None if it is to stay as it is."""
    if not any(each["joined"] for each in record["breaks"]) or _INLINE_PGP.search(record["body"]):
        return None
    mail = read_mime(raw, [])
    parts = list(mail.walk())
    if not rewrite_dkim_signed and not _DOMAIN_SIGNATURES.isdisjoint(mail.fields):
        return None
    if any(
        each.content_type.startswith(_PROTECTED_TYPES) or _VOUCH_FOR_THE_BODY & each.fields.keys() for each in parts
    ):
        return None
    part = next(
        (each for each in parts if each.content_type == "text/plain" and each.disposition != "attachment"), None
    )
    if part is None or part.data is not raw:
        return None
    merged, record = _merge(part, record)
    rewritten = raw[: part.body_start] + merged + raw[part.end :]
    return rewritten if rewritten != raw and parse_message(rewritten).body == merged_body(record) else None


def _merge(part: Part, record: Record) -> tuple[bytes, Record]:
    """The part's new payload, and the record with only the breaks that lie in this part."""
    payload = part.data[part.body_start : part.end]
    if part.transfer_encoding == "quoted-printable":
        lines = _QUOTED_PRINTABLE_LINE.findall(payload)
    else:
        lines = _LINE.findall(part.content([]))
    # format=flowed makes line numbers differ between the part and the record, but not the order of the breaks.
    in_part = _breaks(part.text([])[0])
    joined = {each["line"] for each in record["breaks"] if each["joined"]}
    dropped: set[int] = set()
    merged_lines = set()
    for blank, in_record in zip(in_part, _breaks(record["body"]), strict=False):
        if in_record.stop + 1 in joined:
            dropped.update(blank)
            merged_lines.add(in_record.stop + 1)
    merged = b"".join(line for number, line in enumerate(lines) if number not in dropped)
    if part.transfer_encoding == "base64":
        newline = b"\r\n" if b"\r\n" in payload else b"\n"
        ending = payload[len(payload.rstrip()) :]
        merged = base64.encodebytes(merged).rstrip().replace(b"\n", newline) + ending
    return merged, {**record, "breaks": [each for each in record["breaks"] if each["line"] in merged_lines]}


def _breaks(text: str) -> list[range]:
    """Each run of blank lines that has text after it, counted from 0."""
    runs = []
    start = 0
    for blank, lines in groupby(text.rstrip().split("\n"), lambda line: not line.strip()):
        stop = start + sum(1 for _ in lines)
        if blank:
            runs.append(range(start, stop))
        start = stop
    return runs
