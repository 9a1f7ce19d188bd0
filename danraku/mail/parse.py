"""The bytes of a mail to a Message.

Damage gives `defects`, never an exception; only LimitError is raised. Parsing a Message's `raw` again gives the same
Message.
"""

import re
from datetime import datetime

from danraku.mail import limits
from danraku.mail.content import Content, join_texts
from danraku.mail.dates import read_date
from danraku.mail.digests import digest_members, with_list_id
from danraku.mail.head import read_author, read_list_id
from danraku.mail.headers import Fields, every_field, field_text, identifiers, raw_text
from danraku.mail.identity import mail_id
from danraku.mail.message import Address, Message
from danraku.mail.mime import ENCLOSED_MAIL, Part, read_mime
from danraku.mail.subjects import topic_of

_AUTOMATIC_FIELDS = frozenset(("auto-submitted", "precedence", "x-autoreply", "x-autorespond", "x-failed-recipients"))
_AUTOMATIC_SUBJECTS = ("Automatic reply:", "Out of Office:", "Out of Office AutoReply:", "自動応答:", "自動返信:")
# Pipermail writes a question mark for each character that its charset lacks. An author's follow a word.
_LOST_CHARACTERS = r"(?<![\w?!)])\?{5}|\?{5}[^\s?!]"


def parse_messages(raw: bytes) -> list[Message]:
    """One Message, or one for each mail of a digest and none for the digest itself."""
    return _parse_all(raw, 0)


def _parse_all(raw: bytes, depth: int) -> list[Message]:
    defects: list[str] = []
    mail = read_mime(raw, defects)
    message = _message(raw, mail, defects)
    members = digest_members(mail, message.subject)
    if not members:
        return [message]
    limits.MIME_PARTS.check(len(members))
    limits.MIME_DEPTH.check(depth)
    return [each for member in members for each in _parse_all(member, depth + 1)]


def parse_message(raw: bytes) -> Message:
    """Always one Message: a digest is read as a whole."""
    defects: list[str] = []
    return _message(raw, read_mime(raw, defects), defects)


def _message(raw: bytes, mail: Part, defects: list[str]) -> Message:
    fields = mail.fields
    if not fields:
        defects.append("no-header")
    content = Content(mail, defects)
    body, charset = join_texts(content.texts), content.charset
    if len(body) > limits.MAX_LINES:
        limits.LINES.check(body.count("\n"))
    subject = field_text(fields.get("subject", ""), charset, defects)
    author, rewritten = read_author(fields, charset, defects)
    if rewritten and mail.children and (original := _wrapped_original(mail, author)):
        return parse_message(original)
    written = read_date(fields["date"]) if "date" in fields else None
    if not written and "date" in fields:
        defects.append("bad-date")
    date = written or _received_date(mail)
    message_id = _message_id(fields.get("message-id", ""))
    parents = identifiers(fields["in-reply-to"]) if "in-reply-to" in fields else None
    in_reply_to = parents[0] if parents else None
    if "?????" in body or "?????" in subject:
        defects += ["lost-characters" for text in (subject, body) if _has_lost_characters(text, fields)]
    as_written = join_texts(content.as_written)
    return Message(
        body,
        mail_id(
            message_id, in_reply_to, author["address"], written and written[1], subject, as_written, content.digests
        ),
        raw,
        message_id,
        in_reply_to,
        identifiers(fields["references"]) if "references" in fields else [],
        read_list_id(fields),
        subject,
        topic_of(subject),
        author,
        date and date[0],
        _archive_url(fields),
        _is_automatic(mail, author["address"] or "", subject),
        charset,
        content.attachments,
        sorted(set(defects)) if defects else defects,
    )


def _wrapped_original(mail: Part, author: Address) -> bytes | None:
    """For DMARC's sake Mailman can wrap a post in a mail of its own, with the same author, Date and Subject."""
    enclosed = [part for part in mail.walk() if part.content_type in ENCLOSED_MAIL]
    if not enclosed:
        return None
    inner = enclosed[0].children[0]
    outer_topic, inner_topic = (
        topic_of(field_text(part.fields.get("subject", ""), None, [])) for part in (mail, inner)
    )
    inside = {id(part) for part in enclosed[0].walk()}
    beside = [part for part in mail.walk() if not part.children and id(part) not in inside]
    if (
        inner.fields.get("date", "").split() != mail.fields.get("date", "").split()
        or read_author(inner.fields, None, [])[0]["address"] != author["address"]
        or inner_topic != outer_topic
        or any(part.content_type != "text/plain" for part in beside)
    ):
        return None
    return with_list_id(inner.data[inner.start : inner.end], read_list_id(mail.fields))


def _has_lost_characters(text: str, fields: Fields) -> bool:
    """Not where a labelled charset has plainly carried other characters: the author pasted the question marks."""
    return (text.isascii() or "content-type" not in fields) and re.search(_LOST_CHARACTERS, text) is not None


def _message_id(value: str) -> str | None:
    found = identifiers(value)
    return found[0] if found else raw_text(value[:998], None, []).strip("<> ") or None


def _received_date(mail: Part) -> tuple[str, datetime] | None:
    """The first hop's time: it is nearest to the writing, and the same in every copy."""
    if "received" not in mail.fields:
        return None
    hops = [value for name, value in every_field(mail.data[mail.start : mail.body_start]) if name == "received"]
    return next(filter(None, (read_date(hop.rpartition(";")[2].strip()) for hop in reversed(hops))), None)


def _archive_url(fields: Fields) -> str | None:
    value = fields.get("archived-at") or fields.get("x-archived-at")
    if not value:
        return None
    url = "".join(field_text(value, None, []).split()).removeprefix("<").partition(">")[0]
    return url if url.lower().startswith(("https://", "http://")) else None


def _is_automatic(mail: Part, author: str, subject: str) -> bool:
    """RFC 3834. Not auto-generated or Precedence: bulk, which forums and lists put on people's posts."""
    if mail.content_type == "multipart/report" or author[:13].lower() == "mailer-daemon":
        return True
    if subject.startswith(_AUTOMATIC_SUBJECTS):
        return True
    for name in _AUTOMATIC_FIELDS.intersection(mail.fields):
        if name.startswith("x-") or mail.fields[name].lower().startswith(("auto-replied", "auto_reply")):
            return True
    return False
