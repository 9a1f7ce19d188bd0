"""An entry in short, for a terminal: the question, its best answer, any correction of that, and the source."""

from collections.abc import Iterator, Sequence
from textwrap import indent
from typing import Final

from danraku.knowledge.entries import Entry, EntryAnswer, name_of
from danraku.knowledge.search.searcher import Hit
from danraku.terminal import one_line

_LONGEST_QUESTION, _LONGEST_ANSWER = 200, 1200
_MOST_LINES: Final = 24


def hits_text(hits: Sequence[Hit]) -> str:
    if not hits:
        return "No entry fits this question.\n\n"
    heading = "" if any(hit["fits"] for hit in hits) else "No entry fits this question well. The nearest:\n\n"
    return heading + "".join(entry_text(number, hit) for number, hit in enumerate(hits, 1))


def entry_text(number: int, entry: Entry, *facts: str) -> str:
    about = [*facts, entry["status"], (entry["date"] or "")[:10], *entry["lists"]]
    lines = [" · ".join(map(one_line, filter(None, about)))]
    if asked := one_line(entry["key_sentence"] or entry["question"]):
        lines.append(_labelled("Q", _shortened(asked, _LONGEST_QUESTION)))
    source = entry["answers"][0] if entry["best_answer"] else entry
    for answer in _standing(entry):
        lines.append(_labelled("A" if answer is source else "Correction", _shortened(answer["text"], _LONGEST_ANSWER)))
    lines.append(one_line(source["url"] or f"<{name_of(source)}>"))
    return f"{number}. {one_line(entry['topic']) or '(no subject)'}\n" + indent("\n".join(lines), "   ") + "\n\n"


def _standing(entry: Entry) -> Iterator[EntryAnswer]:
    answers = {answer["id"]: answer for answer in entry["answers"]}
    id = entry["best_answer_id"]
    while id:
        yield answers[id]
        id = answers[id]["superseded_by_id"]


def _labelled(label: str, text: str) -> str:
    return f"{label}: " + indent(text, "   ").removeprefix("   ")


def _shortened(text: str, most: int) -> str:
    start = "\n".join(text[:most].split("\n")[:_MOST_LINES])
    return text if start == text else start.rstrip() + " …"
