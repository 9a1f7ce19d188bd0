"""Keeps mail text from acting on a terminal or a log."""

import re

# Control characters but tab and line feed, and the bidirectional overrides that reorder what is shown.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _ACTIVE.sub("\ufffd", text)


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))
