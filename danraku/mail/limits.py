"""The most that one mail may hold. Past a limit, reading stops at once with a LimitError that names it."""

from typing import NamedTuple

from danraku.errors import LimitError

MAX_MESSAGE_BYTES = 50_000_000
MAX_HEADER_BYTES = 1_000_000
MAX_MIME_DEPTH = 50
MAX_MIME_PARTS = 2_000
MAX_TEXT_BYTES = 10_000_000
MAX_LINES = 200_000
MAX_ENCODED_LINES = 1_000_000
MAX_HTML_TAGS = 200_000
MAX_HTML_DEPTH = 1_000
MAX_GZIP_RATIO = 200
GZIP_RATIO_FROM_BYTES = 100_000_000
"""A file that unpacks to less is harmless, however well it was packed."""


class Limit(NamedTuple):
    name: str
    most: int
    shown: str

    def error(self) -> LimitError:
        return LimitError(f"over the {self.name} limit of {self.shown}")

    def check(self, amount: int) -> None:
        if amount > self.most:
            raise self.error()


def _megabytes(name: str, most: int) -> Limit:
    return Limit(name, most, f"{most // 1_000_000} MB")


def _count(name: str, most: int, unit: str) -> Limit:
    return Limit(name, most, f"{most:,} {unit}")


MESSAGE_SIZE = _megabytes("message size", MAX_MESSAGE_BYTES)
HEADER_SIZE = _megabytes("header size", MAX_HEADER_BYTES)
TEXT_SIZE = _megabytes("text size", MAX_TEXT_BYTES)
MIME_DEPTH = _count("MIME depth", MAX_MIME_DEPTH, "levels")
MIME_PARTS = _count("MIME parts", MAX_MIME_PARTS, "parts")
LINES = _count("text length", MAX_LINES, "lines")
ENCODED_LINES = _count("encoded length", MAX_ENCODED_LINES, "lines")
HTML_TAGS = _count("HTML size", MAX_HTML_TAGS, "tags")
HTML_DEPTH = _count("HTML depth", MAX_HTML_DEPTH, "levels")
GZIP_RATIO = _count("gzip expansion", MAX_GZIP_RATIO, "times")
