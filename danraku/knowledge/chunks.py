"""Cuts an entry into passages for retrieval. Pure.

A chunk holds whole merged paragraphs of one message, as many as fit. A longer paragraph is cut between sentences, and
a longer sentence between words. Code is never cut, so a block that is longer than the limit is the one thing that
exceeds it. An inline reply's chunks open with the quote that it answers. Those of a corrected answer end with the
correction; if that is too long to fit, the corrected answer is left out.

Where the cuts fall depends on lengths alone. So a `Shape`, which holds no text, is enough to name the chunks that an
entry used to have, whatever limit an export asks for.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import ceil
from typing import Final, Literal, TypedDict

from danraku.filters.sentences import find_sentences
from danraku.knowledge.dialogue import Confirmation, Status
from danraku.knowledge.entries import Draft, Part, Runs, Section, key_paragraph, name_of, parts_of, text_of

DEFAULT_MAX_CHARS: Final = 1000
LEAST_MAX_CHARS: Final = 20

_LONGEST_QUESTION = 300
_GAP = "\n\n"
_CORRECTION_LABELS = {"ja": "訂正: "}
_WORD_ENDS = " 、，,"

Units = list[int]
"""The lengths of a paragraph's sentences, and negated, of its blocks of code."""
Shape = tuple[int, list[tuple[int, list[Units]]]]
"""Of one message: the length of its correction, and for each section that of its quote and its paragraphs' units."""


class Chunk(TypedDict):
    id: str
    text: str
    question: str
    """The paragraph that states it; of a long one, the key sentence."""
    role: Literal["question", "detail", "answer"]
    message_id: str | None
    entry_id: str
    question_message_id: str | None
    thread_id: str
    subject: str
    list_id: str | None
    date: str | None
    url: str | None
    status: Status
    best: bool
    confirmation: Confirmation | None
    superseded_by: str | None


@dataclass(slots=True)
class _Cut:
    section: int
    quote_length: int
    start: int
    end: int
    slack: int = 0
    """How far back the ends inside a sentence may move, to fall between words."""
    loose: tuple[bool, bool] = (False, False)


def chunks_of(draft: Draft, max_chars: int = DEFAULT_MAX_CHARS) -> list[Chunk]:
    asked = draft["question"]["origin"]
    paragraph = key_paragraph(draft)
    question = (
        paragraph if paragraph and len(paragraph) <= _LONGEST_QUESTION else draft["key_sentence"] or draft["topic"]
    )
    answers = {answer["origin"]["id"]: answer for answer in draft["answers"]}
    first_answer = 1 + len(draft["details"])
    chunks: list[Chunk] = []
    for position, (part, correction) in enumerate(_with_corrections(draft)):
        origin = part["origin"]
        chunks += (
            {
                "id": chunk_id(asked["id"], origin["id"], number),
                "text": text,
                "question": question,
                "role": "answer" if position >= first_answer else "detail" if position else "question",
                "message_id": origin["message_id"],
                "entry_id": asked["id"],
                "question_message_id": asked["message_id"],
                "thread_id": draft["thread_id"],
                "subject": draft["subject"],
                "list_id": draft["list_id"],
                "date": origin["date"],
                "url": origin["url"],
                "status": draft["status"],
                "best": draft["has_best"] and position == first_answer,
                "confirmation": part["confirmation"],
                "superseded_by": part["superseded_by"] and name_of(answers[part["superseded_by"]]["origin"]),
            }
            for number, text in enumerate(_texts(part, correction, max_chars))
        )
    return chunks


def chunk_id(entry_id: str, id: str, number: int) -> str:
    return f"{entry_id}-{id}-{number}"


def count_chunks(shape: Shape, max_chars: int) -> int:
    return sum(1 for _ in _cuts(shape, max_chars))


def outdated_shapes(old: Draft, new: Draft | None) -> dict[str, Shape]:
    """By message id, the shapes of the parts of `old` that `new` lacks or has in other words."""
    kept = (
        {part["origin"]["id"]: (part["sections"], correction) for part, correction in _with_corrections(new)}
        if new
        else {}
    )
    return {
        part["origin"]["id"]: _shape(part, correction)
        for part, correction in _with_corrections(old)
        if kept.get(part["origin"]["id"]) != (part["sections"], correction)
    }


def _with_corrections(draft: Draft) -> Iterator[tuple[Part, str]]:
    """Each part with the text that must follow it."""
    label = _CORRECTION_LABELS.get(draft["language"] or "", "Correction: ")
    answers = {answer["origin"]["id"]: answer for answer in draft["answers"]}
    endings: dict[str, str] = {}

    def ending(id: str) -> str:
        """A correction may be corrected in turn: the last word counts."""
        passed = []
        while id not in endings and (later := answers[id]["superseded_by"]):
            passed.append(id)
            id = later
        if id not in endings:
            endings[id] = _GAP + label + text_of(answers[id]["sections"])
        endings.update(dict.fromkeys(passed, endings[id]))
        return endings[id]

    return ((part, ending(part["superseded_by"]) if part["superseded_by"] else "") for part in parts_of(draft))


def _texts(part: Part, correction: str, max_chars: int) -> Iterator[str]:
    sections = [(_quote(section), text_of([section])) for section in part["sections"]]
    for cut in _cuts(_shape(part, correction), max_chars):
        quote, text = sections[cut.section]
        if len(quote) > cut.quote_length:
            quote = quote[: cut.quote_length - len(_GAP) - 1] + "…" + _GAP
        start = _word_end(text, cut.start, cut.slack) if cut.loose[0] else cut.start
        end = _word_end(text, cut.end, cut.slack) if cut.loose[1] else cut.end
        yield quote + text[start:end].strip("\n").rstrip() + correction


def _word_end(text: str, position: int, slack: int) -> int:
    return max(text.rfind(mark, position - slack, position) for mark in _WORD_ENDS) + 1 or position


def _quote(section: Section) -> str:
    return "> " + section["quote"].replace("\n", "\n> ") + _GAP if section["quote"] else ""


def _shape(part: Part, correction: str) -> Shape:
    return len(correction), [(len(_quote(each)), list(map(_units, each["paragraphs"]))) for each in part["sections"]]


def _units(runs: Runs) -> Units:
    """White space goes with the unit before it."""
    starts: list[tuple[int, int]] = []
    offset = 0
    for number, run in enumerate(runs):
        starts += [(offset, -1)] if number % 2 else [(offset + found.start(), 1) for found in find_sentences(run)]
        offset += len(run)
    signs = [sign for _, sign in starts] or [1]
    bounds = [0, *(start for start, _ in starts[1:]), offset]
    return [sign * (end - start) for sign, (start, end) in zip(signs, pairwise(bounds), strict=True)]


def _cuts(shape: Shape, max_chars: int) -> Iterator[_Cut]:
    correction, sections = shape
    if correction > max_chars // 2:
        return
    room = max_chars - correction
    for number, (quote, paragraphs) in enumerate(sections):
        length = sum(sum(map(abs, units)) for units in paragraphs) + len(_GAP) * (len(paragraphs) - 1)
        quote = min(quote, max(room // 3, room - length))
        for cut in _pack(paragraphs, room - quote):
            cut.section, cut.quote_length = number, quote
            yield cut


def _pack(paragraphs: Sequence[Units], room: int) -> Iterator[_Cut]:
    start = end = position = 0
    for units in paragraphs:
        length = sum(map(abs, units))
        fits = length <= room
        if not fits and end > start:
            yield _Cut(0, 0, start, end)
            start = end
        for unit in [length] if fits else units:
            if end > start and position + abs(unit) - start > room:
                yield _Cut(0, 0, start, end)
                start = end
            if start == end:
                start = position
            end = position = position + abs(unit)
            if unit > room:
                yield from _split_sentence(start, end, room)
                start = end
        position += len(_GAP)
    if end > start:
        yield _Cut(0, 0, start, end)


def _split_sentence(start: int, end: int, room: int) -> Iterator[_Cut]:
    slack = room // 5
    count = ceil((end - start) / (room - slack))
    for left, right in pairwise(start + (end - start) * n // count for n in range(count + 1)):
        yield _Cut(0, 0, left, right, slack, (left > start, right < end))
