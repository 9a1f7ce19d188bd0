"""Reads the labelled example mail in labels/written, which a language model wrote for this project.

It supplies what the corpus lacks: other communities, signatures, footers and the forms of many mail programs.
labels/README.md describes the format.
"""

import re
from collections.abc import Iterator
from email.utils import parseaddr
from pathlib import Path

from danraku.errors import DataError
from danraku.filters.record import ZONES, Zone
from danraku.mail.message import Address, Message
from danraku.training.labels import Example, MarkedLine, label_from_lines

ZONE_LETTERS: dict[str, Zone] = dict(zip("plcgzqasf", ZONES, strict=True))
_LINE = re.compile(r"([plcgzqasf])([+/]?)(k?)\|(.*)")
_HEAD = re.compile(r"(.*?) \| (.*) \| (question|answer|clarify|detail|solved|failed|other)((?: best| re1)*) *")
_SUBJECT_PREFIXES = re.compile(r"(?:\[[^]]*\]\s*|(?:re|fwd?)(?:\[\d+\]|\^\d+)?:\s*)*", re.IGNORECASE)


def read_written(path: Path) -> Iterator[Example]:
    for number, thread in enumerate(path.read_text(encoding="utf-8").split("@@@\n")[1:]):
        examples: list[Example] = []
        for text in ("\n" + thread).split("\n@@ ")[1:]:
            examples.append(_example(path, f"{path.stem}.{number}.{len(examples)}@example.org", text, examples))
        yield from examples


def _example(path: Path, message_id: str, text: str, earlier: list[Example]) -> Example:
    head, *rows = text.rstrip().split("\n")
    if not (match := _HEAD.fullmatch(head)):
        raise DataError(f"{path}: cannot read the heading {head!r}")
    sender, subject, act, flags = match.groups()
    lines = [_marked_line(path, row) for row in rows]
    name, address = sender.partition("<")[0].strip(' "'), parseaddr(sender[sender.find("<") :])[1]
    message = Message(
        "\n".join(line.text for line in lines) + "\n",
        id=message_id,
        message_id=message_id,
        in_reply_to=earlier[0 if "re1" in flags else -1].message.message_id if earlier else None,
        subject=subject,
        topic=_SUBJECT_PREFIXES.sub("", subject, count=1),
        sender=Address(name=name, address=address),
    )
    label = label_from_lines(message_id, lines)
    label["act"] = act
    if not earlier and act == "question":
        label["best_answer"] = None
    if "best" in flags and earlier and "best_answer" in earlier[0].label:
        earlier[0].label["best_answer"] = message_id
    return Example(message, label, earlier[0].thread if earlier else message_id)


def _marked_line(path: Path, row: str) -> MarkedLine:
    if not row.strip():
        return MarkedLine("")
    if not (match := _LINE.fullmatch(row)):
        raise DataError(f"{path}: cannot read the line {row!r}")
    zone, mark, key, text = match.groups()
    return MarkedLine(text, ZONE_LETTERS[zone], {"+": True, "/": False}.get(mark), bool(key))
