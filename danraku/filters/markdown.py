"""Mail text as Markdown that renders as that same text: no link, image, heading or HTML of the sender's making."""

import re
from collections.abc import Iterable, Iterator

_ACTIVE = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])|^[#+=-]|(?<=^\d)[.)]|(?<=^\d\d)[.)]", re.MULTILINE)
_SINGLE_LINE_END = re.compile(r"(?<!\n)\n(?!\n)")


def escape(text: str) -> str:
    """Line ends are kept as hard breaks."""
    lines = "\n".join([line.strip() for line in text.strip().split("\n")])
    return _SINGLE_LINE_END.sub("  \n", _ACTIVE.sub(r"\\\g<0>", lines))


def escape_line(text: str) -> str:
    return escape(" ".join(text.split()))


def fenced(code: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", code)), default=0))
    return f"{fence}\n{code}\n{fence}"


def blocks(text: str, code: Iterable[tuple[int, int]]) -> Iterator[str]:
    """`code` gives the offsets of the parts to fence."""
    position = 0
    for start, end in code:
        if prose := escape(text[position:start]):
            yield prose
        yield fenced(text[start:end])
        position = end
    if prose := escape(text[position:]):
        yield prose
