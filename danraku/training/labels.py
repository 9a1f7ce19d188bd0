"""Labels, and the messages that they belong to. docs/training.md describes the file format."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple, NotRequired

from typing_extensions import TypedDict  # pydantic refuses that of `typing` before Python 3.12

from danraku.errors import DataError, MissingInputError
from danraku.filters.record import Span, Zone, ZoneRun, zones_by_line
from danraku.mail.message import Message
from danraku.training.splits import Split, split_of


class Label(TypedDict):
    message_id: str
    zones: NotRequired[list[ZoneRun]]
    breaks: NotRequired[dict[int, Literal["join", "keep"]]]
    key: NotRequired[Span | None]
    act: NotRequired[str]
    best_answer: NotRequired[str | None]
    shifts: NotRequired[dict[int, int]]
    """How far the matter changes above a line, from 0 to 9. There need be no blank line."""
    purposes: NotRequired[dict[int, str]]
    """What the sentences do from this line on, as a letter that labels/README.md explains."""


@dataclass(slots=True)
class Example:
    message: Message
    label: Label
    """What it leaves out, such as the zone of some lines, is not learnt from."""
    thread: str
    """The Message-ID of the thread's first message."""
    coarse: bool = False
    """Whether its `prose` may be a list and its `closing` a signature."""

    @property
    def split(self) -> Split:
        return split_of(self.thread)


class MarkedLine(NamedTuple):
    """A line with its labels, in a form that survives moving lines about."""

    text: str
    zone: Zone | None = None
    joined: bool | None = None
    is_key: bool = False
    shift: int | None = None


def read_labels(path: Path) -> dict[str, Label]:
    from pydantic import TypeAdapter, ValidationError

    adapter = TypeAdapter(Label)
    try:
        rows = path.read_text(encoding="utf-8-sig").split("\n")
    except OSError as error:
        raise MissingInputError(f"{path}: {error.strerror}") from error
    except UnicodeDecodeError as error:
        raise DataError(f"{path}: not UTF-8 text") from error
    labels = {}
    for number, row in enumerate(rows, 1):
        if row.strip():
            try:
                label = adapter.validate_json(row)
            except ValidationError as error:
                fault = error.errors()[0]
                place = ".".join(map(str, fault["loc"])) or "label"
                raise DataError(f"{path}: line {number}: {place}: {fault['msg']}") from error
            labels[label["message_id"].strip("<>")] = label
    return labels


def marked_lines(example: Example) -> Iterator[MarkedLine]:
    zones, breaks = zones_by_line(example.label.get("zones", [])), example.label.get("breaks", {})
    first, last = example.label.get("key") or (0, 0)
    shifts = example.label.get("shifts", {})
    for number, text in enumerate(example.message.body.rstrip().split("\n"), 1):
        if text.strip():
            joined = breaks[number] == "join" if number in breaks else None
            yield MarkedLine(text, zones.get(number), joined, first <= number <= last, shifts.get(number))
        else:
            yield MarkedLine("")


def label_from_lines(message_id: str, lines: Sequence[MarkedLine]) -> Label:
    zones: list[ZoneRun] = []
    previous = None
    for number, line in enumerate(lines, 1):
        if line.text.strip():
            if line.zone and line.zone == previous:
                zones[-1] = (zones[-1][0], number, line.zone)
            elif line.zone:
                zones.append((number, number, line.zone))
            previous = line.zone
    key = [number for number, line in enumerate(lines, 1) if line.is_key]
    return {
        "message_id": message_id,
        "zones": zones,
        "breaks": {
            number: "join" if line.joined else "keep" for number, line in enumerate(lines, 1) if line.joined is not None
        },
        "key": (key[0], key[-1]) if key else None,
        "shifts": {number: line.shift for number, line in enumerate(lines, 1) if line.shift is not None},
    }
