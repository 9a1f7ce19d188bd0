"""The features of table 4 and their sets. A feature is present or absent, and a break has none twice."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Final

from danraku.models.connectivity import cues
from danraku.models.connectivity.sentence import Gap

Feature = tuple[str, str]
"""Its kind, and the cue or word. An empty word stands for any of that kind."""

_LONGEST_OPENING = 10
_MOST_SHOWN = 3

_WORDING = {
    "opening": "the next sentence starts with {}",
    "greeting before": "the sentence before has the greeting {}",
    "greeting after": "the next sentence has the greeting {}",
    "conjunction": "the next sentence opens with the conjunction {}",
    "backward": "the next sentence points back with {}",
    "forward": "the sentence before points ahead with {}",
    "term": "both sentences have the term {}",
    "quoted before": "a reply quotes the sentence before",
    "quoted after": "a reply quotes the next sentence",
    "subject before": "the subject of the sentence before, {}, comes back",
    "subject after": "the subject of the next sentence, {}, was just mentioned",
    "word before": "the text before has {}",
    "word": "the next sentence has {}",
    "word later": "the text further on has {}",
}


def worded(kind: str, words: list[str]) -> str:
    """Features of one kind in plain English. Openings come shortest first, and the last holds the others."""
    shown = words[-1:] if kind == "opening" else words[:_MOST_SHOWN]
    return _WORDING[kind].format(", ".join(f'"{word}"' for word in shown))


def _presence(kind: str, *found: str | None) -> list[Feature]:
    """The paper's 有無とその種類: whether there is any, and which."""
    words = list(filter(None, found))
    return [(kind, word) for word in ("", *words)] if words else []


def _opening(gap: Gap) -> list[Feature]:
    opening = gap.after.text[:_LONGEST_OPENING]
    return [("opening", opening[:length]) for length in range(1, len(opening) + 1)]


def _greetings(gap: Gap) -> list[Feature]:
    before, after = cues.greeting(gap.before), cues.greeting(gap.after)
    return _presence("greeting before", before) + _presence("greeting after", after)


def _conjunction(gap: Gap) -> list[Feature]:
    return _presence("conjunction", cues.linking_conjunction(gap.after) or cues.turning_conjunction(gap.after))


def _references(gap: Gap) -> list[Feature]:
    backward = _presence("backward", cues.demonstrative(gap.after), cues.backward_reference(gap.after))
    return backward + _presence("forward", cues.forward_reference(gap.before))


def _terms(gap: Gap) -> list[Feature]:
    return _presence("term", *gap.shared_terms)


def _quotation(gap: Gap) -> list[Feature]:
    return [(kind, "") for kind, at in (("quoted before", gap.at - 1), ("quoted after", gap.at)) if at in gap.quoted]


def _subjects(gap: Gap) -> list[Feature]:
    repeated, taken_up = gap.after.holding(gap.before.subjects), gap.before.holding(gap.after.subjects)
    return _presence("subject before", *repeated) + _presence("subject after", *taken_up)


def _words(gap: Gap, reach: int | None) -> Iterator[Feature]:
    """Words are marked by side. Unmarked, s12 would be the same for every break of a mail."""
    reach = len(gap.sentences) if reach is None else reach
    for kind, start, end in (
        ("word before", max(0, gap.at - reach), gap.at),
        ("word", gap.at, gap.at + 1),
        ("word later", gap.at + 1, gap.at + 1 + reach),
    ):
        yield from dict.fromkeys([(kind, word) for sentence in gap.sentences[start:end] for word in sentence.words])


FAMILIES: Final[dict[str, Callable[[Gap], Iterable[Feature]]]] = {
    "s1": _opening,
    "s2": _greetings,
    "s3": _conjunction,
    "s4": _references,
    "s5": _terms,
    "s6": _quotation,
    "s7": _subjects,
    "s8": partial(_words, reach=0),
    "s9": partial(_words, reach=1),
    "s10": partial(_words, reach=2),
    "s11": partial(_words, reach=3),
    "s12": partial(_words, reach=None),
}

FeatureSet = tuple[str, ...]
"""Names of families."""

_SURFACE = ("s1", "s2", "s3", "s4", "s5", "s6", "s7")
SETS: Final[dict[str, FeatureSet]] = {
    "s13": (*_SURFACE, "s8"),
    "s14": (*_SURFACE, "s9"),
    "s15": (*_SURFACE, "s10"),
    "s16": (*_SURFACE, "s11"),
    "s17": (*_SURFACE, "s12"),
}


def without(families: FeatureSet, left_out: str) -> FeatureSet:
    return tuple(family for family in families if family != left_out)


def features_of(gap: Gap, families: FeatureSet) -> list[Feature]:
    return [feature for family in families for feature in FAMILIES[family](gap)]
