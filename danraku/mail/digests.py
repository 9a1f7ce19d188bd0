"""Takes the mails out of a digest, MIME (RFC 2046 5.1.5) or plain text (RFC 1153, as Mailman writes it).

A digest's own text is dropped, so a mail in which a person may have written something is never taken for one: not a
reply to a digest, nor a bundle of mails forwarded with a comment.
"""

import re

from danraku.mail.head import read_list_id
from danraku.mail.mime import ENCLOSED_MAIL, Part
from danraku.mail.subjects import is_reply_or_forward

_DIGEST_WORDS = ("digest", "まとめ読み", "まとめ送り", "ダイジェスト")
_MAILMAN_SUBJECT = r".+ Digest, Vol \d+, Issue \d+"
_MASTHEAD = r"(?m)^.*(?:mailing list submissions to|メーリングリスト(?:の投稿先メールアドレス|への投稿は))"
_HEADER = r"\n{0,3}((?:[\w-]{1,40}:.*\n(?:[ \t].*\n){0,50}){1,50})(?:\n|\Z)"
_TRAILER = r"\n*(?:_{40,}\n(?:.*\n){0,12})?.*\n\*{5,}\s*\Z"
_FOOTER = r"Subject: .*\n\n"
# The digest has decoded the text, whatever these still say. "Message: 1" is its own numbering.
_STALE_FIELD = r"(?im)^(?:content-[\w-]+:.*|mime-version:.*|(?:message|[^\x00-\x7f]+):\s*\d+)\n(?:[ \t].*\n)*"
_SEPARATOR = f"\n{'-' * 30}\n\n"


def digest_members(mail: Part, subject: str) -> list[bytes]:
    """The bytes of each enclosed mail, with the digest's list added; nothing for a mail that is no digest."""
    is_reply = "in-reply-to" in mail.fields or "references" in mail.fields
    if is_reply and not mail.children:
        return []
    from_list = (
        not is_reply
        and ("-request" in mail.fields.get("from", "") or any(map(subject.lower().__contains__, _DIGEST_WORDS)))
        and not is_reply_or_forward(subject)
    )
    if mail.children:
        members = _mime_members(mail, subject, from_list)
    elif from_list and mail.content_type == "text/plain":
        members = _plain_members(mail.text([])[0])
    else:
        return []
    return [with_list_id(member, read_list_id(mail.fields)) for member in members]


def with_list_id(member: bytes, list_id: str | None) -> bytes:
    head = re.split(rb"\n\r?\n", member, maxsplit=1)[0]
    if not list_id or re.search(rb"(?im)^list-id:", head):
        return member
    return f"List-Id: <{list_id}>".encode() + (b"\r\n" if b"\r\n" in head else b"\n") + member


def _mime_members(mail: Part, subject: str, from_list: bool) -> list[bytes]:
    if mail.content_type not in ("multipart/digest", "multipart/mixed"):
        return []
    kinds = [part.content_type for part in (mail, *mail.children)]
    # Mailman 3 once put the mails straight into multipart/mixed.
    if "multipart/digest" not in kinds and not (from_list and re.fullmatch(_MAILMAN_SUBJECT, subject)):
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
    preamble, _, enclosed = f"\n{text}".partition(f"\n{'-' * 70}\n\n")
    masthead = re.search(_MASTHEAD, preamble)
    if not enclosed or (masthead and preamble[: masthead.start()].strip()):
        return []
    pieces = enclosed.split(_SEPARATOR)
    if len(pieces) > 1 and re.match(_TRAILER, pieces[-1]):
        pieces.pop()
        if len(pieces) > 1 and re.match(_FOOTER, pieces[-1]):
            pieces.pop()
    members: list[list[str]] = []
    for piece in pieces:
        header = re.match(_HEADER, piece)
        if header and re.search(r"(?im)^from:", header[1]) and re.search(r"(?im)^(?:date|subject):", header[1]):
            fields = re.sub(_STALE_FIELD, "", header[1])
            members.append([f"{fields}Content-Type: text/plain; charset=utf-8\n\n{piece[header.end() :]}"])
        elif members:
            members[-1].append(piece)  # An author's own line of thirty hyphens.
        else:
            return []
    return [_SEPARATOR.join(member).encode() for member in members]
