"""The edits of the modes `annotate` and `rewrite`. Whatever a mail says, a header of ours is short, folded ASCII."""

import re
from email.charset import BASE64, Charset
from email.header import Header
from pathlib import Path

from danraku.daemon.body_rewrite import rewrite_body
from danraku.daemon.edit import PREFIX, Edit, Mode, without_our_headers
from danraku.filters.methods import Method
from danraku.filters.pipeline import Normalizer
from danraku.filters.record import Record
from danraku.mail.parse import parse_message
from danraku.terminal import one_line

_LONGEST_TEXT = 300
_MOST_ITEMS = 100
_LINE_WIDTH = 76
_PLAIN_WORDS = re.compile(r"(?!.*=\?)(?:[!-~]{1,50}+(?: |\Z))*+")
_UTF8 = Charset("utf-8")
_UTF8.header_encoding = BASE64


class Annotator:
    def __init__(self, mode: Mode, rewrite_dkim_signed: bool, method: Method, threshold: float, model: Path | None):
        self._rewrites = mode == "rewrite"
        self._rewrite_dkim_signed = rewrite_dkim_signed
        self._normalizer = Normalizer(method=method, threshold=threshold, model=model)

    def __call__(self, raw: bytes) -> Edit:
        """The edit, still without the id. Raises DataError for a mail that cannot be analysed."""
        (record,) = self._normalizer.records([parse_message(raw)])
        rewritten = rewrite_body(raw, record, self._rewrite_dkim_signed) if self._rewrites else None
        fields = annotations(record) | ({"Rewritten": "yes"} if rewritten else {})
        headers = tuple(_header(name, text) for name, text in fields.items() if text)
        return Edit(headers, without_our_headers(rewritten or raw), changes_body=bool(rewritten))


def annotations(record: Record) -> dict[str, str]:
    key = one_line(record["key_sentence"] or "")
    return {
        "Language": record["language"] or "",
        "Key": key if len(key) <= _LONGEST_TEXT else key[:_LONGEST_TEXT] + "…",
        "Paragraphs": str(len(record["paragraphs"])),
        "Joined": _listed([str(each["line"]) for each in record["breaks"] if each["joined"]]),
        "Zones": _listed([f"{first}-{last}:{zone}" for first, last, zone in record["zones"]]),
    }


def _listed(items: list[str]) -> str:
    return " ".join(items if len(items) <= _MOST_ITEMS else [*items[:_MOST_ITEMS], "..."])


def _header(name: str, text: str) -> tuple[bytes, bytes]:
    full_name = PREFIX.decode() + name
    header = Header(text, None if _PLAIN_WORDS.fullmatch(text) else _UTF8, _LINE_WIDTH, full_name)
    return full_name.encode(), header.encode(splitchars=" ").encode()
