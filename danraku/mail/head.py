"""Which list a mail came through and who wrote it, from the header alone. Never raises."""

import re
from dataclasses import dataclass
from functools import lru_cache

from danraku.mail.addresses import read_addresses
from danraku.mail.headers import Fields, every_field, identifiers, locate_mail, raw_text, read_fields
from danraku.mail.message import Address

# To, Cc, Sender and List-Unsubscribe are not here: private mail and newsletters have them too.
_ADDRESS_FIELDS = ("list-post", "x-beenthere", "mailing-list", "x-mailing-list", "x-ml-address")
_LIST_FIELDS = ("list-id", "x-ml-name", *_ADDRESS_FIELDS)
_ADDRESS = r"(?a)(?<![\w.+=-])[\w.+=-]+@[\w.-]+"
_EZMLM = r"(?a)contact\s+([\w.+-]+)-help(@[\w.-]+)"
_LONGEST_FIELD = 2_000
# Mailman, Google Groups and Groups.io write "Name via List", Sympa "Name (via list Mailing List)".
_VIA = r"(.*?)(?:^| )\(?via |(.*) (?:- |\().{1,100}経由"
_ENCODED_SENDER = r"(.+)=(?:40([^=@]+)@dmarc\.[^@]+|([^=@]+)@groups\.io)|([^@]+@[^@.]+\.[^@]+)\.INVALID"


@dataclass(frozen=True, slots=True)
class Head:
    list_id: str | None
    list_names: tuple[str, ...]
    """The ids, names and addresses of the lists that it came through, in lower case."""
    no_archive: bool
    sender: str | None
    """The author's address, as in the Message."""


def read_head(raw: bytes) -> Head:
    data, start = locate_mail(raw)
    fields, body_start = read_fields(data, start, len(data), [], limited=False)
    names: list[str] = []
    no_archive = False
    for name, value in every_field(data[start:body_start]):
        if name in _LIST_FIELDS:
            names += _list_names(name, value[:_LONGEST_FIELD])
        elif name == "x-no-archive":
            no_archive |= value.strip().lower().startswith(("yes", "true"))
        elif name in ("x-archive", "archive"):
            no_archive |= value.strip().lower() == "no"
    author, _ = read_author(fields, None, [])
    return Head(read_list_id(fields), tuple(dict.fromkeys(names)), no_archive, author["address"])


def read_list_id(fields: Fields) -> str | None:
    """List-Id; for a list without one, fml's name for it, else its address."""
    for name in _LIST_FIELDS:
        if name in fields and (names := _list_names(name, fields[name][:_LONGEST_FIELD])):
            return names[0]
    return None


@lru_cache(maxsize=256)
def _list_names(name: str, value: str) -> tuple[str, ...]:
    if name == "list-id" and "<" in value:
        return tuple(found.lower() for found in identifiers(value)[-1:])
    text = raw_text(value, None, []).lower()
    if name in ("list-id", "x-ml-name"):
        return (text[:255],) if text else ()  # RFC 2919 2
    if name == "mailing-list" and text.startswith("contact"):
        return (ezmlm[1] + ezmlm[2],) if (ezmlm := re.match(_EZMLM, text)) else ()
    return tuple(re.findall(_ADDRESS, text)[:1])


def read_author(fields: Fields, charset: str | None, defects: list[str]) -> tuple[Address, bool]:
    """From, and whether a list put its own address there for DMARC's sake. If so, the author where that is known."""
    senders = read_addresses(fields["from"], charset, defects) if "from" in fields else None
    if not senders:
        return {"name": None, "address": None}, False
    sender = senders[0]
    address, name = sender["address"] or "", sender["name"] or ""
    via = re.match(_VIA, name) if "via " in name or "経由" in name else None
    if via:
        name = (via[1] or via[2] or "").strip("'\" ")
    if ("=" in address or address.endswith("INVALID")) and (encoded := re.fullmatch(_ENCODED_SENDER, address)):
        return {"name": name or None, "address": encoded[4] or f"{encoded[1]}@{encoded[2] or encoded[3]}"}, True
    if not ("reply-to" in fields or "cc" in fields or "x-original-from" in fields):
        return sender, False
    lists = {
        each for field in fields.keys() & _LIST_FIELDS for each in _list_names(field, fields[field][:_LONGEST_FIELD])
    }

    def is_list(address: str) -> bool:
        return address.lower() in lists or address.lower().replace("@", ".") in lists

    if not (is_list(address) or (via and lists)):
        return sender, False

    def others(field: str) -> list[Address]:
        found = read_addresses(fields.get(field, ""), charset, [])
        return [each for each in found if each["address"] and not is_list(each["address"])]

    def is_named(candidate: Address) -> bool:
        # For an author without a name, Mailman writes "user--- via List".
        mailbox = candidate["address"] or ""
        return name in (candidate["name"], mailbox, mailbox.partition("@")[0] + "---")

    reply_to = others("reply-to")
    authors = others("x-original-from") or [each for each in reply_to + others("cc") if is_named(each)]
    if not authors and via and is_list(address):
        authors = reply_to[-1:]
    return (authors[0], True) if authors else (sender, False)
