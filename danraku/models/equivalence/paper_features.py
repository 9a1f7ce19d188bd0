"""The binary features of Miyabe, Takamura and Okumura (sections 4.2 and 4.4), in families that can be left out.

A number from 0 to 1 becomes one of ten features. A family that needs context is empty without it.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Final

from danraku.models.equivalence.features import cosine
from danraku.models.equivalence.grammar import RELATIVE_UNITS, Grammar, word_counts
from danraku.models.equivalence.relations import Sentence
from danraku.models.equivalence.thesaurus import category

BASIC: Final = (
    "cosine",
    "bigrams",
    "trigrams",
    "chunks",
    "paragraphs",
    "documents",
    "length",
    "morpheme count",
    "chunk count",
    "date",
    "position",
    "predicate meaning",
    "noun meaning",
    "conjunction",
    "ending",
    "entities",
    "particles",
)
FINE: Final = ("chunk count", "entities", "main verb", "numbers", "differing words")
FAMILIES: Final = tuple(dict.fromkeys(BASIC + FINE))

Feature = tuple[str, str]
"""Its family and its name."""

_SENTENCE_END = re.compile(r"[。．？！]|\n\n|\. ")
_grammar = lru_cache(maxsize=1024)(Grammar)


def word_cosine(a: str, b: str) -> float:
    """Equation 1. Rounded as in the labels, so that 4 words of 5 are not just under 0.8."""
    return round(cosine(word_counts(a), word_counts(b)), 3)


def tenth(share: float) -> int:
    return min(9, int(share * 10 + 1e-9))


def paper_features(first: Sentence, second: Sentence) -> set[Feature]:
    a, b = _grammar(first.text), _grammar(second.text)
    longest = max(len(a.text), len(b.text), 1)
    shares = {
        ("cosine", ""): word_cosine(first.text, second.text),
        ("bigrams", ""): cosine(a.bigrams, b.bigrams),
        ("trigrams", ""): cosine(a.trigrams, b.trigrams),
        ("chunks", ""): cosine(a.chunks, b.chunks),
        ("morpheme count", ""): _balance(len(a.tokens), len(b.tokens)),
        ("chunk count", ""): _balance(a.chunks.total(), b.chunks.total()),
    }
    features = {*_of_sentence("a", a), *_of_sentence("b", b), *_of_both(a, b)}
    if (x := first.context) and (y := second.context):
        longest = max(longest, _longest_sentence(x.message), _longest_sentence(y.message))
        shares |= {
            ("paragraphs", ""): word_cosine(x.paragraph, y.paragraph),
            ("documents", ""): word_cosine(x.message, y.message),
            ("position", "a"): x.position,
            ("position", "b"): y.position,
        }
        if x.date and y.date and x.date[:10] == y.date[:10]:
            features.add(("date", "same"))
    shares |= {("length", "a"): len(a.text) / longest, ("length", "b"): len(b.text) / longest}
    return features | {(family, f"{side}{tenth(share)}") for (family, side), share in shares.items()}


def _of_sentence(side: str, sentence: Grammar) -> Iterator[Feature]:
    for noun, number in sentence.categories.values():
        yield "noun meaning" if noun else "predicate meaning", f"{side} {number}"
    if sentence.conjunction:
        yield "conjunction", f"{side} {sentence.conjunction}"
    yield from (("ending", f"{side} {name}") for name in sentence.endings)
    yield from (("entities", f"{side} {kind}") for kind in sentence.entities)
    yield from (("numbers", f"{side} {unit}") for unit in sentence.units.intersection(RELATIVE_UNITS))
    if not sentence.main_verb:
        yield "main verb", f"{side} none"


def _of_both(a: Grammar, b: Grammar) -> Iterator[Feature]:
    yield from (("entities", f"same {kind}") for kind, names in a.entities.items() if names == b.entities.get(kind))
    yield from (("particles", f"{kind} {particle}") for kind, particle in a.particles & b.particles)
    if a.main_verb and b.main_verb:
        if a.main_verb == b.main_verb:
            yield "main verb", "same word"
        if category(a.main_verb, noun=False) == category(b.main_verb, noun=False):
            yield "main verb", "same meaning"
    if a.numbers and a.numbers == b.numbers:
        yield "numbers", "same numbers"
    if a.units and a.units == b.units:
        yield "numbers", "same units"
    only_a, only_b = ({x.categories[word] for word in x.words.keys() - y.words.keys()} for x, y in ((a, b), (b, a)))
    yield from (("differing words", f"{noun} {number}") for noun, number in only_a & only_b)


def _balance(first: int, second: int) -> float:
    """Equations 3 and 4."""
    return 1 - abs(first - second) / max(first, second, 1)


@lru_cache(maxsize=256)
def _longest_sentence(message: str) -> int:
    return max(map(len, _SENTENCE_END.split(message)))
