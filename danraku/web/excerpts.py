"""Text cut into runs for a template: a hit's matching words, and an answer's repeated statements. Pure."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain, pairwise
from typing import NamedTuple

from danraku.filters.sentences import split_sentences
from danraku.knowledge.entries import Draft, name_of
from danraku.knowledge.search.query import Query

_MOST_TYPED = 8
_SEARCHED = 1500
_SHOWN = 130
"""In characters of Japanese; English gets twice as many."""


def marked(query: Query, text: str) -> list[str]:
    """The stretch with the most of the query's words, as unmarked and marked text in turn."""
    text = " ".join(text[: 2 * _SEARCHED].split())
    size = _SHOWN * (2 if text.isascii() else 1)
    spans = _spans(query, text[:_SEARCHED])

    def within(start: int) -> list[tuple[int, int]]:
        return [span for span in spans if start <= span[0] and span[1] <= start + size]

    starts = [0, *(max(min(start - size // 5, len(text) - size), 0) for start, _ in spans[:50])]
    start = max(starts, key=lambda each: len({text[first:last] for first, last in within(each)}))
    runs = [text[first:last] for first, last in pairwise((start, *chain(*within(start)), start + size))]
    runs[0] = "…" * (start > 0) + runs[0]
    runs[-1] += "…" * (start + size < len(text))
    return runs


def _spans(query: Query, text: str) -> list[tuple[int, int]]:
    """A word may be cut up otherwise in the text than in the question, so what was typed is looked for too."""
    typed = (word for word in query.text.split()[:_MOST_TYPED] if not word.isascii() and len(word) > 1)
    literal = [match.span() for word in typed for match in re.finditer(re.escape(word), text)]
    merged: list[tuple[int, int]] = []
    for start, end in sorted(query.spans(text) + literal):
        if merged and start <= merged[-1][1]:
            start, end = merged[-1][0], max(end, merged.pop()[1])
        merged.append((start, end))
    return merged


class Repeat(NamedTuple):
    folded: bool
    answers: tuple[int, ...]
    """If folded, the number of the answer that says it best. If not, those of the others that say it."""


def repeats_by_answer(draft: Draft) -> dict[int, dict[str, Repeat]]:
    """By the answer's number and the sentence. The first answer always stays whole."""
    numbers = {name_of(answer["origin"]): number for number, answer in enumerate(draft["answers"], 1)}
    found: dict[int, dict[str, Repeat]] = defaultdict(dict)
    for statement in draft["statements"]:
        best, *others = (numbers[source] for source in statement["sources"])
        found[best][statement["text"]] = Repeat(False, tuple(sorted(others)))
        for number, wording in zip(others, statement["wordings"][1:], strict=True):
            if number > 1:
                found[number][wording] = Repeat(True, (best,))
    return found


def split_at_repeats(prose: str, repeats: Mapping[str, Repeat]) -> Iterator[tuple[str, Repeat | None]]:
    """All of `prose`, in order. Neighbouring sentences that repeat the same answers make one run."""
    start = end = 0
    current = None
    for sentence in map(str.strip, split_sentences(prose)):
        position = prose.index(sentence, end)
        if repeats.get(sentence) != current:
            cut = end if current else position
            yield prose[start:cut], current
            start, current = cut, repeats.get(sentence)
        end = position + len(sentence)
    yield prose[start:], current
