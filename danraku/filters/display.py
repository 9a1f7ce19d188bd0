"""A mail for a pager: paragraphs merged, trailing quotes folded, and nothing in it that acts on a terminal.

Only blank lines and folded quotes go. Lines are never changed, so a pager's own colouring and wrapping still work.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from danraku.filters.record import OWN_TEXT, Record, ZoneRun, zones_by_line
from danraku.filters.rewrite import merged_lines
from danraku.mail.charsets import decode_text
from danraku.mail.message import Message
from danraku.mail.parse import parse_messages
from danraku.mail.shown import MARKER, is_raw, message_of, split_header
from danraku.mail.subjects import split_subject
from danraku.terminal import one_line, printable

_LEAST_FOLDED = 4
_CLIENT_LINES = re.compile(rf"^((?:{MARKER.pattern}.*\n?)+(?:(?i:content-|mime-).*\n(?:[ \t].*\n)*)*\n?)", re.MULTILINE)
_OVERSTRIKE = re.compile(r"_\x08|(.)\x08(?=\1)")
_FORWARD = re.compile(r"(?i)\bfwd?\b|forwarded|転送")
_QUOTE_MARKS = tuple(">＞|｜")


@dataclass(slots=True)
class Piece:
    """What is shown as it is, and the text below it."""

    head: str
    text: str
    message: Message | None
    """None for text that is only shown, such as an attachment."""
    foot: str = ""


def pieces_of(data: bytes) -> list[Piece]:
    """Of a raw mail, or of text. This and the next two raise LimitError."""
    if is_raw(data):
        return [Piece(_head(message), message.body, message, _foot(message)) for message in parse_messages(data)]
    return neomutt_pieces(decode_text(data, None, [])[0].replace("\r\n", "\n"), keep_markers=False)


def neomutt_pieces(text: str, *, keep_markers: bool = True) -> list[Piece]:
    """Only NeoMutt can tell its markers from forged ones: keep them for it alone."""

    def shown(line: str) -> str:
        marker = match[0] if (match := MARKER.match(line)) else ""
        return (marker if keep_markers else "") + printable(line[len(marker) :])

    header, rest = split_header(_OVERSTRIKE.sub("", text) if "\b" in text else text)
    parts = [header, *_CLIENT_LINES.split(rest)]
    pieces = [
        Piece("\n".join(map(shown, head.split("\n"))), body, None)
        for head, body in zip(parts[::2], parts[1::2], strict=True)
    ]
    # The first text is the mail's own. Later ones are attachments, in which every blank line may count.
    if first := next((piece for piece in pieces if piece.text.strip()), None):
        first.message = message_of(header, first.text)
    return pieces


def body_piece(text: str, subject: str, sender: str) -> Piece:
    return Piece("", text, message_of(f"From: {one_line(sender)}\nSubject: {one_line(subject)}\n\n", text))


def displayed(pieces: Iterable[Piece], records: Iterable[Record], *, fold: bool = True) -> str:
    """`records` are those of the pieces' messages. Where they run out, the text stays as it is."""
    records = iter(records)
    shown: list[str] = []
    for piece in pieces:
        record = next(records, None) if piece.message else None
        text = printable("\n".join(_lines(record, fold)) if record else piece.text)
        shown += (piece.head, text, "\n" if text and not text.endswith("\n") else "", piece.foot)
    return "".join(shown)


def _lines(record: Record, fold: bool) -> Iterator[str]:
    folded = _trailing_quotes(record) if fold else set()
    for is_folded, run in groupby(merged_lines(record), lambda numbered: numbered[0] in folded):
        lines = [line for _, line in run]
        if is_folded and len(lines) >= _LEAST_FOLDED:
            yield f"> [… 引用 {len(lines)} 行]" if record["language"] == "ja" else f"> [… {len(lines)} quoted lines]"
        else:
            yield from lines


def _trailing_quotes(record: Record) -> set[int]:
    """The quoted lines below the author's last words. In a forward they are the point of the mail, and stay."""
    last_own = max((last for _, last, zone in record["zones"] if zone in OWN_TEXT), default=0)
    if not last_own or _FORWARD.search(split_subject(record["subject"])[0]):
        return set()
    lines = record["body"].split("\n")
    runs: list[ZoneRun] = []
    introduced = False
    for first, last, zone in record["zones"]:
        if first > last_own and zone == "attribution":
            if _FORWARD.search(lines[first - 1]):
                break
            introduced = True
        # A quote with no mark and no introduction may be the author's words, misjudged.
        elif first > last_own and zone == "quote" and (introduced or lines[first - 1].lstrip()[:1] in _QUOTE_MARKS):
            runs.append((first, last, zone))
    return set(zones_by_line(runs))


def _head(message: Message) -> str:
    name, address = message.sender["name"], message.sender["address"]
    sender = f"{name} <{address}>" if name and address else name or address
    fields = {"Date": message.date, "From": sender, "List-Id": message.list_id, "Subject": message.subject}
    return "".join(f"{name}: {one_line(value)}\n" for name, value in fields.items() if value) + "\n"


def _foot(message: Message) -> str:
    return "".join(
        f"[Attachment: {one_line(each['filename'] or '')} ({one_line(each['content_type'])}, {each['size']:,} bytes)]\n"
        for each in message.attachments
    )
