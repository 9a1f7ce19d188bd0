"""Names and addresses in From and its fellows, read leniently: carrier addresses and Pipermail's "user at host" too."""

import re

from danraku.mail.headers import decode_words, raw_text
from danraku.mail.message import Address

_USUAL = re.compile(r'(?:"([^"\\]*)"|([^"\\<>(),:;]*)) ?<([^\s<>"(),:;@]{1,160}@[^\s<>"(),:;]{1,160})>')
_TOKEN = r"""(?x) =\?[^?\s]{1,60}\?[bBqQ]\?[^?]*\?= | "(?:\\.|[^"\\])*" | <[^<>]*>
    | \((?:\\.|[^()\\]|\([^()]*\))*\) | [^"<(,:;=]+ | ."""
_OBSCURED = r"([^\s@]+) (?:at|AT|＠|@) ([^\s@]+)"
_LONGEST = 4_000
_LONGEST_ADDRESS = 321


def read_addresses(value: str, charset: str | None, defects: list[str]) -> list[Address]:
    text = raw_text(value, charset, defects)[:_LONGEST]
    if usual := _USUAL.fullmatch(text):
        name = decode_words((usual[1] or usual[2] or "").strip(), defects)
        return [{"name": _unquoted(name) or None, "address": usual[3]}]
    found = _split(text, defects)
    if "=?" in text and not any(each["address"] for each in found):
        return _split(decode_words(text, defects), defects)  # The whole field was encoded, address and all.
    return found


def _split(text: str, defects: list[str]) -> list[Address]:
    found: list[Address] = []
    tokens: list[str] = []
    has_address = False
    for token in re.findall(_TOKEN, text):
        if token in ",;" and has_address:
            found.append(_mailbox(tokens, defects))
            tokens, has_address = [], False
        elif token == ":" and text.endswith(";"):
            tokens, has_address = [], False  # The name of a group.
        elif token != ";":
            tokens.append(token)
            has_address |= token[0] == "<" or (token[0] not in '"(=' and "@" in token)
    if tokens:
        found.append(_mailbox(tokens, defects))
    return [each for each in found if each["name"] or each["address"]]


def _mailbox(tokens: list[str], defects: list[str]) -> Address:
    def enclosed(token: str, marks: str) -> bool:
        return len(token) > 1 and token[0] + token[-1] == marks

    def inside(token: str) -> str:
        return re.sub(r"\\(.)", r"\1", token[1:-1])

    angled = [token for token in tokens if enclosed(token, "<>")]
    if angled:
        address = re.sub(r"\([^()]*\)|^@[^:]*:|^mailto:", "", angled[-1][1:-1])
        name = "".join(inside(token) if enclosed(token, '""') else token for token in tokens if token != angled[-1])
        name = inside(name.strip()) if name.strip() in tokens and enclosed(name.strip(), "()") else name
    else:
        address = "".join(token for token in tokens if not enclosed(token, "()"))
        name = " ".join(inside(token) for token in tokens if enclosed(token, "()"))
    address = address.strip(" ,")
    if (obscured := re.fullmatch(_OBSCURED, address)) and "." in obscured[2]:
        address = f"{obscured[1]}@{obscured[2]}"
    elif not angled and " " in address and not address.startswith('"'):
        words, _, last = address.rpartition(" ")
        name, address = (name or words, last) if "@" in last else (f"{address} {name}", "")
    elif not angled and "@" not in address and (not address.isascii() or address.startswith(("=?", '"'))):
        name, address = name or address, ""
    return {
        "name": _unquoted(decode_words(name.strip(" ,"), defects)) or None,
        "address": address.strip()[:_LONGEST_ADDRESS] or None,
    }


def _unquoted(name: str) -> str:
    return name[1:-1] if len(name) > 1 and name[0] == name[-1] and name[0] in "'\"" else name
