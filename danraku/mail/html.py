"""HTML mail as the plain text that its author would have sent: blockquotes as `> ` lines, <pre> line by line, list
items with their marks, and link targets at the end of their line, where they break no sentence.

Nothing is fetched or run. Only LimitError is raised.
"""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

from danraku.mail import limits
from danraku.mail.markup import BLOCKS, SPACED, simplify

_SPACES = re.compile(r"[ \t\n\r\f]+")
_WIDE = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
# CSS Text 3, 4.1.3: a line end of the source between two wide characters is no space.
_WIDE_BREAK = re.compile(rf"(?<=[{_WIDE}])\n[ \t]*(?=[{_WIDE}])")
_HIDDEN = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_KEEPS_LINES = re.compile(r"white-space(?:-collapse)?\s*:\s*(?:pre|break-spaces)", re.IGNORECASE)
_NO_MARGIN = re.compile(r"margin(?:-bottom)?\s*:\s*0(?![.\d])", re.IGNORECASE)
# Gmail's "indent" button makes a blockquote without a border.
_INDENT_ONLY = re.compile(r"(?=.*40px)(?=.*border\s*:\s*none)", re.IGNORECASE | re.DOTALL)


def html_to_text(html: str) -> str:
    body = LexborHTMLParser(simplify(html)).body
    writer = _Writer()
    node = body.first_child if body else None
    entered: list[tuple[LexborNode, _Style]] = []
    while node is not None or entered:
        if node is None:
            node, outer = entered.pop()
            writer.leave(node, outer)
        elif node.tag == "-text":
            writer.write(node.text_content or "")
        elif (style := writer.enter(node)) is not None:
            entered.append((node, style))
            node = node.first_child
            continue
        node = node.next
    return writer.finish()


_Style = tuple[int, bool, bool, int]
"""Outside an element: quote depth and whether lines are kept. Then whether it has margins, and the text before it."""


class _Writer:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.size = 0
        self.line: list[str] = []
        self.links: list[str] = []
        self.mark = ""
        self.depth = 0
        self.keeps_lines = False
        self.gap_depth: int | None = None
        """The quote depth of a blank line that is due before the next text."""
        self.after_text = False
        self.numbers: list[int | None] = []
        """The last number of each open list, None for bullets."""

    def enter(self, node: LexborNode) -> _Style | None:
        """None when there is nothing to read inside."""
        tag = node.tag
        if tag == "br":
            self.end_line()
            return None
        attributes = node.attributes
        style = attributes.get("style") or ""
        if style and _HIDDEN.search(style):
            return None
        # Outlook's paragraphs are lines.
        is_line = tag == "p" and ("Mso" in (attributes.get("class") or "") or bool(_NO_MARGIN.search(style)))
        outer = self.depth, self.keeps_lines, tag in SPACED and not is_line and not self.numbers, len(self.line)
        if tag in BLOCKS:
            self.end_block(spaced=outer[2] and tag != "blockquote")
        if tag == "pre" or (style and _KEEPS_LINES.search(style)):
            self.keeps_lines = True
        if tag == "blockquote" and not _INDENT_ONLY.match(style):
            self.depth += 1
        elif tag in ("ul", "ol"):
            start = attributes.get("start") or ""
            self.numbers.append(None if tag == "ul" else int(start) - 1 if re.fullmatch("[0-9]{1,6}", start) else 0)
        elif tag == "li":
            self.begin_item()
        elif tag in ("td", "th") and self.line:
            self.line.append("\t")
        elif tag == "hr":
            self.line.append("_" * 32)
        elif tag == "img" and len(alt := attributes.get("alt") or "") <= 2:
            self.write(alt)  # Emoji are sent as images.
        return outer

    def leave(self, node: LexborNode, outer: _Style) -> None:
        tag = node.tag
        depth, keeps_lines, spaced, written = outer
        if tag in BLOCKS:
            self.end_block(spaced=False)
        self.depth, self.keeps_lines = depth, keeps_lines
        if spaced:
            self.end_block(spaced=True)
        if tag in ("ul", "ol"):
            self.numbers.pop()
        elif tag == "a":
            target = "".join((node.attributes.get("href") or "").split())
            shown = "".join(self.line[written:]).strip()
            address = target.partition("://")[2].partition("?utm_")[0].rstrip("/")
            if shown and target.lower().startswith(("http://", "https://", "ftp://")) and address not in shown:
                self.links.append(f" <{target}>")

    def begin_item(self) -> None:
        number = self.numbers[-1] if self.numbers else None
        if number is not None:
            self.numbers[-1] = number = number + 1
        self.mark = "  " * (len(self.numbers) - 1) + ("- " if number is None else f"{number}. ")

    def write(self, text: str) -> None:
        if self.keeps_lines:
            *whole, text = text.split("\n")
            for line in whole:
                self.line.append(line)
                self.end_line()
        else:
            text = _SPACES.sub(" ", _WIDE_BREAK.sub("", text) if "\n" in text else text)
            if not self.line or self.line[-1].endswith((" ", "\t")):
                text = text.lstrip(" ")
        if text:
            self.line.append(text)

    def end_block(self, *, spaced: bool) -> None:
        if self.line:
            self.end_line()
        if spaced:
            self.gap_depth = self.depth if self.gap_depth is None else min(self.gap_depth, self.depth)

    def end_line(self) -> None:
        text = "".join(self.line).replace("\xa0", " ")
        text = text if text == "-- " else text.rstrip(" \t")
        if text:
            if self.gap_depth is not None and self.after_text:
                self.lines.append(("> " * min(self.gap_depth, self.depth)).rstrip())
            text, self.mark = self.mark + text + "".join(self.links), ""
        self.lines.append("> " * self.depth + text if text else ("> " * self.depth).rstrip())
        self.size += len(self.lines[-1])
        limits.TEXT_SIZE.check(self.size)
        limits.LINES.check(len(self.lines))
        self.line, self.links, self.gap_depth, self.after_text = [], [], None, bool(text)

    def finish(self) -> str:
        self.end_block(spaced=False)
        text = "\n".join(self.lines).strip("\n")
        return text and text + "\n"
