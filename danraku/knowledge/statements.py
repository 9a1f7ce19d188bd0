"""What several answers of an entry say, said once with all its sources. The more detailed wording wins. Pure.

Only prose is read, and only of answers that stand: not those that were corrected, or that did not help. Sentences in
the same words are folded however many answers there are. Of the others, the model compares a bounded number of pairs
that share most of their words, so time grows linearly with an entry's length.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Final

from danraku.filters.sentences import split_sentences
from danraku.knowledge.entries import Draft, Statement, name_of
from danraku.models.equivalence.default import judge
from danraku.models.equivalence.relations import BRIEFER, DETAILED, OTHER, Sentence
from danraku.models.terms import normalised, rarity, words_in

_LONGEST_SENTENCE: Final = 300
# A step means little outside its procedure, and a sentence that runs on into code is half a statement.
_NO_STATEMENT = re.compile(r"^\W*\d{1,2}[.)、](?!\d)|[はをにでとの、,:]$")
_MOST_SENTENCES, _MOST_PAIRS = 400, 100
_COMMON_RARITY, _LEAST_SUBSTANCE = 3.5, 1.5
_LEAST_SHARED: Final = 0.4
_SURE: Final = 0.4


@dataclass(slots=True)
class _Said:
    text: str
    wordings: dict[int, str] = field(default_factory=dict)
    """By the rank of the answer."""


def repeated_statements(drafts: Sequence[Draft]) -> list[list[Statement]]:
    """For each entry, in the order of its answers."""
    sentences = list(map(_sentences, drafts))
    pairs = [(number, *pair) for number, said in enumerate(sentences) for pair in _look_alikes(said)]
    covers: list[dict[int, list[int]]] = [defaultdict(list) for _ in drafts]
    if pairs:
        _, table = judge([(Sentence(sentences[n][a].text), Sentence(sentences[n][b].text)) for n, a, b in pairs])
        for (number, a, b), probabilities in zip(pairs, table.round(3), strict=True):
            if 1 - probabilities[OTHER] >= _SURE:
                later_wins = probabilities[DETAILED] > probabilities[BRIEFER]
                covers[number][b if later_wins else a].append(a if later_wins else b)
    return [list(_fold(*each)) for each in zip(drafts, sentences, covers, strict=True)]


def _sentences(draft: Draft) -> list[_Said]:
    standing = {
        rank: answer["sections"]
        for rank, answer in enumerate(draft["answers"])
        if not answer["superseded_by"] and answer["confirmation"] != "failed"
    }
    said: dict[str, _Said] = {}
    for rank, sections in standing.items() if len(standing) > 1 else ():
        prose = (run for section in sections for runs in section["paragraphs"] for run in runs[::2])
        for sentence in (each.strip() for run in prose for each in split_sentences(run)):
            plain = "".join(normalised(sentence).split())
            if len(sentence) <= _LONGEST_SENTENCE and not _NO_STATEMENT.search(plain):
                said.setdefault(plain.rstrip("。.!"), _Said(sentence)).wordings.setdefault(rank, sentence)
    return list(said.values())


def _substance(sentence: str) -> dict[int, float]:
    """Its words by weight; none if it is as empty as "Please try it"."""
    words = (word for word in words_in(normalised(sentence)) if word.content)
    weights = {word.key: max(0.1, min(rarity(word.base) - _COMMON_RARITY, 1.2)) for word in words}
    return weights if sum(weights.values()) >= _LEAST_SUBSTANCE else {}


def _look_alikes(said: Sequence[_Said]) -> list[tuple[int, int]]:
    holders: dict[int, list[int]] = defaultdict(list)
    totals: list[float] = []
    found: list[tuple[float, int, int]] = []
    for later, sentence in enumerate(said[:_MOST_SENTENCES]):
        weights = _substance(sentence.text)
        totals.append(sum(weights.values()))
        shared: dict[int, float] = defaultdict(float)
        for key, weight in weights.items():
            for earlier in holders[key]:
                shared[earlier] += weight
            holders[key].append(later)
        for earlier, weight in shared.items():
            if weight >= max(_LEAST_SUBSTANCE, _LEAST_SHARED * min(totals[earlier], totals[later])) and (
                said[earlier].wordings.keys() != sentence.wordings.keys()
            ):
                found.append((-weight / (totals[earlier] + totals[later]), earlier, later))
    return [(earlier, later) for _, earlier, later in sorted(found)[:_MOST_PAIRS]]


def _fold(draft: Draft, said: Sequence[_Said], covers: dict[int, list[int]]) -> Iterator[Statement]:
    """A sentence is folded only into one that it was compared with, so that no chain of near misses forms."""
    covered = {place for places in covers.values() for place in places}
    taken: set[int] = set()
    folded: dict[int, dict[int, str]] = {}
    for winner in sorted(range(len(said)), key=lambda place: place in covered):
        if winner not in taken:
            members = [winner, *(place for place in sorted(covers.get(winner, ())) if place not in taken)]
            taken.update(members)
            wordings: dict[int, str] = {}
            for place in members:
                wordings |= {rank: text for rank, text in said[place].wordings.items() if rank not in wordings}
            if len(wordings) > 1 and _substance(said[winner].text):
                folded[winner] = wordings
    for winner, wordings in sorted(folded.items()):
        sources = [name_of(draft["answers"][rank]["origin"]) for rank in wordings]
        yield {"text": said[winner].text, "sources": sources, "wordings": list(wordings.values())}
