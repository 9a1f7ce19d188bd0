"""Which of the mail that passes through is stored (delivery rule 5). When in doubt, a mail is private.

A pattern is matched against the ids and addresses that a list has put in the header. A mail also belongs to a list if
it is addressed to it. But a wildcard cannot tell a list's address from a person's, so for that the pattern must be the
exact address, unless the host's name says that it is given over to lists.
"""

import fnmatch
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from danraku.mail.addresses import read_addresses
from danraku.mail.head import read_head
from danraku.mail.headers import locate_mail, read_fields
from danraku.mail.limits import MAX_HEADER_BYTES

_SHORT_HEADER = 16_000
_LONGEST_NAME = 320
_AT_A_LIST_HOST = re.compile(r"[^@]+@(?:lists?|ml|groups|mailman)\.[^@]+")
# Mail for a list's owner or its robot is private, and may hold a password.
_ROLES = (
    "admin|approval|bounces?|confirm|ctl|editor|help|join|leave|listmaster|mailman|majordomo|moderators?|owner"
    "|postmaster|abuse|request|root|subscribe|sympa|unsubscribe"
)
_ROLE_ADDRESS = re.compile(rf"(?:owner-|[^@]*\+|(?:[^@]*-)?(?:{_ROLES})@)")


class Choice(NamedTuple):
    is_list_mail: bool
    is_stored: bool


def has_short_header(raw: bytes) -> bool:
    """Whether `choose` is sure to be quick."""
    return len(raw) <= _SHORT_HEADER or _header_end(raw, _SHORT_HEADER) >= 0


def _header_end(raw: bytes, reach: int) -> int:
    end = raw.find(b"\n\r\n", 0, reach)
    return end if end >= 0 else raw.find(b"\n\n", 0, reach)


class Selection:
    def __init__(self, patterns: Iterable[str]) -> None:
        self._exact = frozenset(pattern.strip("<> ").lower() for pattern in patterns)
        self._pattern = re.compile("|".join(map(fnmatch.translate, self._exact)) or "(?!)")

    def choose(self, raw: bytes, recipients: Sequence[str]) -> Choice:
        end = _header_end(raw, MAX_HEADER_BYTES)
        header = raw[: end + 1 if end >= 0 else MAX_HEADER_BYTES]
        head = read_head(header)
        is_list_mail = (
            any(map(self._matches, head.list_names))
            or any(map(self._is_list_address, recipients))
            # A list that is only an alias adds no header.
            or (not head.list_names and any(map(self._is_list_address, _addressees(header))))
        )
        unread_wish = end < 0 and len(raw) > len(header) and b"archive:" in raw.lower()
        return Choice(is_list_mail, is_list_mail and not head.no_archive and not unread_wish)

    def _matches(self, name: str) -> bool:
        return len(name) <= _LONGEST_NAME and self._pattern.match(name) is not None

    def _is_list_address(self, address: str) -> bool:
        address = address.lower()
        if address in self._exact:
            return True
        return self._matches(address) and bool(_AT_A_LIST_HOST.fullmatch(address)) and not _ROLE_ADDRESS.match(address)


def _addressees(header: bytes) -> Iterator[str]:
    data, start = locate_mail(header)
    fields, _ = read_fields(data, start, len(data), [], limited=False)
    for name in ("to", "cc"):
        if name in fields:
            yield from (each["address"] for each in read_addresses(fields[name], None, []) if each["address"])
