"""Which list a mail came through and who wrote it, from the header alone. Never raises."""

import re
from dataclasses import dataclass

from danraku.mail.addresses import read_addresses
from danraku.mail.headers import Fields, every_field, identifiers, locate_mail, raw_text, read_fields
from danraku.mail.message import Address

# To, Cc, Sender and List-Unsubscribe are not here: private mail and newsletters have them too.
_ADDRESS_FIELDS = ("list-post", "x-beenthere", "mailing-list", "x-mailing-list", "x-ml-address")
_LIST_FIELDS = frozenset(("list-id", "x-ml-name", *_ADDRESS_FIELDS))
_ADDRESS = re.compile(r"(?<![\w.+=-])[\w.+=-]+@[\w.-]+", re.ASCII)
_EZMLM = re.compile(r"contact\s+([\w.+-]+)-help(@[\w.-]+)", re.ASCII)
# Mailman, Google Groups and Groups.io write "Name via List", Sympa "Name (via list Mailing List)".
_VIA = re.compile(r"(.*?)(?:^| )\(?via |(.*) \([^()]*経由\)", re.IGNORECASE)
_ENCODED_SENDER = re.compile(r"(.+)=(?:40([^=@]+)@dmarc\.[^@]+|([^=@]+)@groups\.io)|(.+@.+\..+)\.INVALID")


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
    names, no_archive = [], False
    for name, value in every_field(data[start:body_start]):
        if name in _LIST_FIELDS:
            names += _list_names(name, value)
        elif name == "x-no-archive":
            no_archive |= value.strip().lower().startswith(("yes", "true"))
        elif name in ("x-archive", "archive"):
            no_archive |= value.strip().lower() == "no"
    author, _ = read_author(fields, None, [])
    return Head(read_list_id(fields), tuple(dict.fromkeys(names)), no_archive, author["address"])


def read_list_id(fields: Fields) -> str | None:
    """List-Id; for a list without one, fml's name for it, else its address."""
    for name in ("list-id", "x-ml-name", *_ADDRESS_FIELDS):
        if name in fields and (names := _list_names(name, fields[name])):
            return names[0]
    return None


def _list_names(name: str, value: str) -> list[str]:
    if name == "list-id" and "<" in value:
        return [found.lower() for found in identifiers(value)[-1:]]
    text = raw_text(value, None, []).lower()
    if name in ("list-id", "x-ml-name"):
        return [text] if text else []
    if name == "mailing-list" and text.startswith("contact"):
        return [ezmlm[1] + ezmlm[2]] if (ezmlm := _EZMLM.match(text)) else []
    return _ADDRESS.findall(text)[:1]


def read_author(fields: Fields, charset: str | None, defects: list[str]) -> tuple[Address, bool]:
    """From, and whether a list put its own address there for DMARC's sake. If so, the author where that is known."""
    senders = read_addresses(fields["from"], charset, defects) if "from" in fields else None
    if not senders:
        return {"name": None, "address": None}, False
    sender = senders[0]
    address, name = sender["address"] or "", sender["name"] or ""
    via = _VIA.match(name) if "via " in name or "経由" in name else None
    if via:
        name = (via[1] or via[2] or "").strip("'\" ")
    if ("=" in address or address.endswith("INVALID")) and (encoded := _ENCODED_SENDER.fullmatch(address)):
        return {"name": name or None, "address": encoded[4] or f"{encoded[1]}@{encoded[2] or encoded[3]}"}, True
    if not ("reply-to" in fields or "cc" in fields or "x-original-from" in fields):
        return sender, False
    lists = {each for field in _LIST_FIELDS & fields.keys() for each in _list_names(field, fields[field])}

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
