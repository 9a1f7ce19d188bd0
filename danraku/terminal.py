"""Keeps mail text from acting on a terminal or a log."""

import re

# Control characters but tab and line feed, and the bidirectional overrides that reorder what is shown.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,20}m")


def printable(text: str) -> str:
    """The colour codes of a pasted log are dropped; anything else that could act shows as a replacement mark."""
    return _ACTIVE.sub("\ufffd", _COLOUR.sub("", text))


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))
