"""Sets a body's content lines as paragraphs and segments, given its zones and breaks.

Every visible character of a `prose`, `list` or `code` line comes out once and in order, and nothing else does.
"""

import re
from collections.abc import Container, Iterable
from dataclasses import dataclass

from danraku.filters.record import CONTENT, Paragraph, Segment, Zone, ZoneRun
from danraku.filters.sentences import split_sentences
from danraku.filters.unwrap import separator

_QUOTE_MARK = re.compile(r"^[ \t\u3000]*+(?:[\w.-]{1,20}>(?= |$)|[>＞|｜])[ \u3000]?", re.MULTILINE)


@dataclass(slots=True)
class Layout:
    zones: list[ZoneRun]
    paragraphs: list[Paragraph]
    segments: list[Segment]


def lay_out(lines: list[str], blocks: Iterable[ZoneRun], joined: Container[int]) -> Layout:
    """`blocks` are the runs of one zone with no blank line inside; `joined` names the breaks to close."""
    layout = Layout([], [], [])
    zones = layout.zones
    paragraph_blocks: list[ZoneRun] = []
    previous_zone: Zone | None = None
    previous_last = 0
    for block in blocks:
        first, last, zone = block
        if zone == previous_zone:
            zones[-1] = (zones[-1][0], last, zone)
        else:
            zones.append(block)
        goes_on = first == previous_last + 1 or first in joined or zone == previous_zone == "code"
        if paragraph_blocks and not (goes_on and zone in CONTENT):
            layout.paragraphs.append(_paragraph(lines, paragraph_blocks))
            paragraph_blocks = []
        if zone in CONTENT:
            paragraph_blocks.append(block)
        previous_zone, previous_last = zone, last
    if paragraph_blocks:
        layout.paragraphs.append(_paragraph(lines, paragraph_blocks))
    layout.segments = _segments(lines, zones, layout.paragraphs)
    return layout


def _paragraph(lines: list[str], blocks: list[ZoneRun]) -> Paragraph:
    pieces: list[str] = []
    code_pieces: list[int] = []
    open_prose = ""  # the last line, while prose may still run on from it
    previous_last = 0
    for first, last, zone in blocks:
        if zone == "prose":
            adjacent = False
            for line in lines[first - 1 : last]:
                line = line.strip()
                pieces += (separator(open_prose, line, adjacent=adjacent) if open_prose else "\n", line)
                open_prose, adjacent = line, True
        else:
            text = "\n".join(map(str.rstrip, lines[first - 1 : last]))
            in_code = zone == "code" and bool(code_pieces) and code_pieces[-1] == len(pieces) - 1
            pieces += ("\n" * (first - previous_last) if in_code else "\n", text)
            if zone == "code":
                code_pieces.append(len(pieces) - 1)
            open_prose = ""
        previous_last = last
    pieces[0] = ""
    text = "".join(pieces)
    code = _code_offsets(pieces, code_pieces) if code_pieces else []
    sentences: list[str] = []
    start = 0
    for end, after in code:
        sentences += split_sentences(text, start, end)
        start = after
    sentences += split_sentences(text, start)
    return {"text": text, "sentences": sentences, "lines": (blocks[0][0], previous_last), "code": code}


def _code_offsets(pieces: list[str], code_pieces: list[int]) -> list[tuple[int, int]]:
    offsets: list[tuple[int, int]] = []
    position = done = 0
    for index in code_pieces:
        position += sum(map(len, pieces[done:index]))
        start = offsets.pop()[0] if offsets and index == done + 2 else position
        offsets.append((start, position + len(pieces[index])))
        done = index
    return offsets


def _segments(lines: list[str], zones: list[ZoneRun], paragraphs: list[Paragraph]) -> list[Segment]:
    """Each run of paragraphs with the quote just above it. History below the last own line answers nothing."""
    segments: list[Segment] = []
    quotes = [run for run in reversed(zones) if run[2] == "quote"]
    runs: list[tuple[ZoneRun | None, list[Paragraph]]] = []
    for paragraph in paragraphs:
        quote = None
        while quotes and quotes[-1][0] < paragraph["lines"][0]:
            quote = quotes.pop()
        if quote or not runs:
            runs.append((quote, [paragraph]))
        else:
            runs[-1][1].append(paragraph)
    for quote, run in runs:
        segments.append(
            {
                "quote": quote and _QUOTE_MARK.sub("", "\n".join(lines[quote[0] - 1 : quote[1]])).strip(),
                "text": "\n\n".join([paragraph["text"] for paragraph in run]),
                "lines": (run[0]["lines"][0], run[-1]["lines"][1]),
                "quote_lines": quote and quote[:2],
            }
        )
    return segments
