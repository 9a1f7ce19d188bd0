"""Who is who in a thread: which posts are by one person, and whom a text names.

People write from several addresses, and a list or a gateway may give many people one address. So a name identifies a
person as well as an address does, and an address that is plainly shared identifies nobody.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise

from danraku.filters.record import Record

_RELAYED = re.compile(r" via .*|\(.{1,60}経由\)", re.IGNORECASE)
_SHARED_ADDRESS = re.compile(r"no-?reply|do-?not-?reply|^notifications?@|^nobody@|^anonymous@")
_NO_NAME = re.compile(r"匿名.{0,4}|名無し.{0,4}|ななし.{0,3}|通りすがり.{0,4}|anonymous|guest|unknown|noname")
_AFFILIATION = re.compile(r"(?<=.)[(@/<].*")
_WORD = re.compile(r"[^\W_]+")
_HONORIFIC = re.compile(r" ?(?:さん|さま|(?<![仕同模多])様|氏|殿|先生|くん|君|[課部係室]長|-san)")
_CAPITALISED = re.compile(r"\b[A-Z][a-z]{1,20}\b", re.ASCII)
_LONGEST_NAME = 200
_LONGEST_MENTION = 16
_SURNAME_LENGTH = 2


class People:
    """Meets the posts of one thread in order. A person is known by the position of their first post."""

    def __init__(self) -> None:
        self._by_sign: dict[str, int] = {}
        self._by_call: dict[str, int] = {}

    def meet(self, position: int, record: Record) -> int:
        name = unicodedata.normalize("NFKC", (record["from"]["name"] or "")[:_LONGEST_NAME]).casefold()
        address = (record["from"]["address"] or "").casefold()
        name, relayed = _RELAYED.subn("", name)
        if relayed or _SHARED_ADDRESS.search(address) or address.replace("@", ".") == record["list_id"]:
            address = ""
        words = _WORD.findall(name if name == address else _AFFILIATION.sub("", name))
        if _NO_NAME.fullmatch("".join(words)):
            words = []
        # Sorted, because "Yamada, Taro" and "Taro Yamada" are one person.
        signs = [sign for sign in (address, "".join(words), "".join(sorted(words))) if sign]
        person = next((self._by_sign[sign] for sign in signs if sign in self._by_sign), position)
        for sign in signs:
            self._by_sign.setdefault(sign, person)
        for call in _calls(words):
            self._by_call[call] = person
        return person

    def named_in(self, text: str) -> dict[int, str]:
        """The people met so far whom `text` names, each with what it goes on to say, up to the next name."""
        text = unicodedata.normalize("NFKC", text)
        found = []
        for match in _CAPITALISED.finditer(text):
            if (person := self._by_call.get(match[0].casefold())) is not None:
                found.append((match.start(), person))
        for match in _HONORIFIC.finditer(text):
            before = "".join(_WORD.findall(text[max(match.start() - _LONGEST_MENTION, 0) : match.start()].casefold()))
            endings = (before[start:] for start in range(len(before)))
            if call := next((ending for ending in endings if ending in self._by_call), None):
                found.append((match.start(), self._by_call[call]))
        remarks: dict[int, str] = {}
        for (start, person), (end, _) in pairwise([*sorted(found), (len(text), 0)]):
            remarks[person] = remarks.get(person, "") + text[start:end]
        return remarks


def _calls(words: list[str]) -> Iterator[str]:
    """What others may call a person: the whole name, a part of it, or the surname of an unspaced name in kanji."""
    if whole := "".join(words):
        yield whole
        yield from (word for word in words if len(word) > 1 or not word.isascii())
        if whole[0] >= "\u4e00":
            yield whole[:_SURNAME_LENGTH]
