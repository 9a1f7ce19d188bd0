"""Takes the mails out of a digest, MIME (RFC 2046 5.1.5) or plain text (RFC 1153, as Mailman writes it).

A digest's own text is dropped, so a mail in which a person may have written something is never taken for one: not a
reply to a digest, nor a bundle of mails forwarded with a comment.
"""

import re

from danraku.mail.head import read_list_id
from danraku.mail.mime import ENCLOSED_MAIL, Part
from danraku.mail.subjects import is_reply_or_forward

_DIGEST_SUBJECT = re.compile(r"digest|まとめ読み|まとめ送り|ダイジェスト", re.IGNORECASE)
_MAILMAN_SUBJECT = re.compile(r"\S+ Digest, Vol \d+, Issue \d+")
_MASTHEAD = re.compile(r"Send \S+ mailing list submissions to")
_FIELDS = r"(?:[\w-]{1,40}:.*\n(?:[ \t].*\n){0,50}){1,50}"
_FIRST_SEPARATOR = re.compile(r"(?m)^-{70}\n\n")
_SEPARATOR = re.compile(r"\n-{30}\n\n")
_HEADER = re.compile(rf"\n{{0,3}}({_FIELDS})(?:\n|\Z)")
_TRAILER = re.compile(r"\n*(?:Subject: Digest Footer\n|_{40,}\n|End of .*\n\*+\s*\Z|.*\n\*{10,}\s*\Z)")
# The digest has decoded the text, whatever these still say. "Message: 1" is its own numbering.
_STALE_FIELD = re.compile(
    r"(?im)^(?:content-[\w-]+:.*|mime-version:.*|(?:message|\w*[^\x00-\x7f]):\s*\d+)\n(?:[ \t].*\n)*"
)


def digest_members(mail: Part, subject: str) -> list[bytes]:
    """The bytes of each enclosed mail, with the digest's list added; nothing for a mail that is no digest."""
    if not (mail.children or "-request" in mail.fields.get("from", "") or _DIGEST_SUBJECT.search(subject)):
        return []
    from_list = (
        ("-request" in mail.fields.get("from", "") or _DIGEST_SUBJECT.search(subject) is not None)
        and not is_reply_or_forward(subject)
        and not ("in-reply-to" in mail.fields or "references" in mail.fields)
    )
    members = _mime_members(mail, subject, from_list)
    if not members and from_list and mail.content_type == "text/plain":
        members = _plain_members(mail.text([])[0])
    list_id = read_list_id(mail.fields) if members else None
    return [with_list_id(member, list_id) for member in members]


def with_list_id(member: bytes, list_id: str | None) -> bytes:
    head = re.split(rb"\n\r?\n", member, maxsplit=1)[0]
    if not list_id or re.search(rb"(?im)^list-id:", head):
        return member
    return f"List-Id: <{list_id[:255]}>".encode() + (b"\r\n" if b"\r\n" in head else b"\n") + member


def _mime_members(mail: Part, subject: str, from_list: bool) -> list[bytes]:
    if mail.content_type not in ("multipart/digest", "multipart/mixed"):
        return []
    kinds = [part.content_type for part in (mail, *mail.children)]
    # Mailman 3 once put the mails straight into multipart/mixed.
    if "multipart/digest" not in kinds and not (from_list and _MAILMAN_SUBJECT.fullmatch(subject)):
        return []
    parts = [
        each
        for part in mail.children
        for each in (part.children if part.content_type == "multipart/digest" else [part])
    ]
    others = [part for part in parts if part.content_type not in ENCLOSED_MAIL]
    if others and not (from_list and all(part.content_type.startswith("text/") for part in others)):
        return []
    enclosed = [part.children[0] for part in parts if part.content_type in ENCLOSED_MAIL]
    return [each.data[each.start : each.end] for each in enclosed]


def _plain_members(text: str) -> list[bytes]:
    first = _FIRST_SEPARATOR.search(text)
    masthead = _MASTHEAD.search(text)
    if not first or (masthead and text[: masthead.start()].strip()):
        return []
    members: list[list[str]] = []
    pieces = _SEPARATOR.split(text[first.end() :])
    for number, piece in enumerate(pieces):
        header = _HEADER.match(piece)
        if header and re.search(r"(?im)^from:", header[1]) and re.search(r"(?im)^(?:date|subject):", header[1]):
            fields = _STALE_FIELD.sub("", header[1])
            members.append([f"{fields}Content-Type: text/plain; charset=utf-8\n\n{piece[header.end() :]}"])
        elif not members:
            return []
        elif not (number >= len(pieces) - 2 and _TRAILER.match(piece)):
            members[-1].append(piece)  # An author's own line of thirty hyphens.
    return [f"\n{'-' * 30}\n\n".join(member).encode() for member in members]
