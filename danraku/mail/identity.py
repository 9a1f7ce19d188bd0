"""A mail's id: 32 hex digits of SHA-256 over what its author wrote.

That is the Message-ID, the author's address, the time in Date, the subject, the text and the attachments, each without
what a relay, a list or an archive changes. Ids are stored for good: tests/mail/test_identity.py pins them, and any
change here must keep those.
"""

import re
from datetime import datetime
from hashlib import sha256

from danraku.mail.charsets import decode_text
from danraku.mail.footers import list_footer_start
from danraku.mail.japanese import as_cp932_reads
from danraku.mail.limits import MAX_TEXT_BYTES
from danraku.mail.subjects import split_subject

_ESCAPED_FROM = re.compile(r"\n>+From ")


def unparsed_id(raw: bytes) -> str:
    """For a mail that cannot be parsed."""
    return sha256(raw).hexdigest()[:32]


def mail_id(
    message_id: str | None,
    in_reply_to: str | None,
    author: str | None,
    date: datetime | None,
    subject: str,
    text: str,
    attachment_digests: list[str],
) -> str:
    # A list may choose any tag, and moves or drops "Re:". But none numbers its posts 2/3.
    tags, subject = split_subject(subject)
    if "/" in tags:
        subject += "".join(re.findall(r"[0-9]+/[0-9]+", tags))
    facts = (
        # Archives rewrite In-Reply-To, so it counts only where there is no Message-ID to tell mails apart.
        message_id or f" {in_reply_to or ''}",
        (author or "").lower(),
        str(int(date.timestamp())) if date else "",
        "".join(subject.split()),
        _authors_text(text),
        *attachment_digests,
    )
    # No fact holds a NUL, so none can pass for a part of its neighbour.
    joined = "\0".join(facts)
    return sha256((joined if joined.isascii() else as_cp932_reads(joined)).encode()).hexdigest()[:32]


def attachment_digest(name: str | None, content: bytes, charset: str | None) -> str:
    """Text is compared as text, since relays change its line ends and charset. Anything else byte for byte."""
    if b"\0" not in content:
        if charset and len(content) <= MAX_TEXT_BYTES and not (content.isascii() and b"\x1b" not in content):
            defects: list[str] = []
            text = as_cp932_reads(decode_text(content, charset, defects, detect=False)[0])
            content = content if defects else text.encode()
        lines = "\n" + content.replace(b"\r\n", b"\n").rstrip(b"\n").decode("latin-1")
        content = _ESCAPED_FROM.sub("\nFrom ", lines).encode("latin-1")
    return f"{name or ''}/{sha256(content).hexdigest()}"


def _authors_text(text: str) -> str:
    lines = text.split("\n")
    footer = list_footer_start(lines)
    # Blank lines do not count, so a mail whose paragraphs danraku has merged on its way keeps its id.
    text = "\n" + "\n".join(filter(None, map(str.rstrip, lines if footer is None else lines[:footer])))
    if ">From " in text:
        text = _ESCAPED_FROM.sub("\nFrom ", text)
    return text.strip("\n").removesuffix("\n--").rstrip("\n")  # Google Groups has doubled its footer's "-- ".
