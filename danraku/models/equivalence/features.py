"""What the default model knows of a pair: how well each word finds a partner, and what is left over."""

from collections import Counter
from collections.abc import Hashable, Sequence, Set
from itertools import pairwise, takewhile
from math import hypot, nan
from operator import eq
from typing import NamedTuple, TypeVar

import numpy as np

from danraku.models.equivalence.contrasts import Contrasts, contrasts
from danraku.models.equivalence.network import Batch
from danraku.models.equivalence.sentence import FUNCTION, NUMBER, Analysis
from danraku.models.vectors import Matrix

_SYNONYM, _PART_OF_WORD, _MATCHED = 0.9, 0.8, 0.65


T = TypeVar("T")


class Description(NamedTuple):
    """Of a pair with its longer sentence first, so that the order in which they were given makes no difference."""

    mirrored: bool
    same: bool
    """Whether they differ in nothing but spelling, punctuation and list marks."""
    contrasts: Contrasts
    features: Matrix
    words: tuple[Matrix, Matrix]


def describe(a: Analysis, b: Analysis) -> Description:
    mirrored = (len(b.letters), b.text) > (len(a.letters), a.text)
    if mirrored:
        a, b = b, a
    found = contrasts(a, b)
    a_match, b_match = _match_words(a, b)
    features = np.array([*_pair_features(a, b, a_match, b_match), *found], dtype=np.float32)
    same = a.bases == b.bases and a.signs == b.signs and a.moods == b.moods and not any(found)
    return Description(mirrored, same, found, features, (_word_rows(a, b, a_match), _word_rows(b, a, b_match)))


def batch_of(descriptions: Sequence[Description]) -> Batch:
    sentences = [rows for description in descriptions for rows in description.words]
    lengths = np.array(list(map(len, sentences)))
    return Batch(np.concatenate(sentences), lengths, np.array([each.features for each in descriptions]))


def cosine(first: Counter[T], second: Counter[T]) -> float:
    shared = sum(first[key] * second[key] for key in first.keys() & second.keys())
    return shared / (hypot(*first.values()) * hypot(*second.values())) if shared else 0.0


def _word_rows(own: Analysis, other: Analysis, match: list[float]) -> Matrix:
    rows = np.zeros((len(own.words), 4 + own.traits.shape[1]), dtype=np.float32)
    rows[:, 0] = rows[:, 1] = [key in other.key_set for key in own.keys]
    rows[own.content_places, 0] = match
    rows[1:, 2] = rows[:-1, 3] = [pair in other.bigrams for pair in pairwise(own.keys)]
    rows[:, 4:] = own.traits
    return rows


def _match_words(a: Analysis, b: Analysis) -> tuple[list[float], list[float]]:
    """For each content word of either sentence, how like its best partner it is, from 0 to 1."""
    likeness = a.units @ b.units.T
    return _best(a, b, likeness.max(axis=1)), _best(b, a, likeness.max(axis=0))


def _best(own: Analysis, other: Analysis, nearest: Matrix) -> list[float]:
    found = []
    for word, likeness in zip(own.content, nearest.tolist(), strict=True):
        if word.key in other.counts:
            likeness = 1.0
        elif word.kind == NUMBER:
            likeness = 0.0
        elif not word.groups.isdisjoint(other.groups):
            likeness = _SYNONYM
        elif len(word.base) > (3 if word.base.isascii() else 1) and word.base in other.letters:
            likeness = _PART_OF_WORD
        else:
            likeness = min(max(likeness, 0.0), _PART_OF_WORD)
        found.append(likeness)
    return found


def _pair_features(a: Analysis, b: Analysis, a_match: list[float], b_match: list[float]) -> list[float]:
    a_side, a_rest = _side(a, b, a_match)
    b_side, b_rest = _side(b, a, b_match)
    shorter = max(1, min(len(a.letters), len(b.letters)))
    a_norm, b_norm = float(a_rest @ a_rest) ** 0.5, float(b_rest @ b_rest) ** 0.5
    letters, words = _common_length(a.letters, b.letters), _common_length(a.content_keys, b.content_keys)
    shared = a.counts.keys() & b.counts.keys()
    a_slots, b_slots = _open_slots(a, b), _open_slots(b, a)
    swaps = [float(a.units[a_slots[slot]] @ b.units[b_slots[slot]]) for slot in a_slots.keys() & b_slots.keys()]
    a_roles, b_roles = ({role for role in side.roles if role[0] in shared} for side in (a, b))
    return [
        *a_side,
        *b_side,
        *(min(x, y) for x, y in zip(a_side[:8], b_side[:8], strict=True)),
        *(x + y for x, y in zip(a_side[:8], b_side[:8], strict=True)),
        a_side[4] - b_side[4],
        a.japanese + b.japanese,
        cosine(a.counts, b.counts),
        float(a.vector @ b.vector),
        float(a_rest @ b_rest) / (a_norm * b_norm) if a_norm and b_norm else nan,
        a_norm,
        b_norm,
        float(np.linalg.norm(a_rest - b_rest)),
        len(shared),
        sum(word.rarity - 2 for word in a.content if word.key in shared),
        max((word.rarity for word in a.content if word.key in shared), default=0),
        _overlap(a.bigrams, b.bigrams),
        _overlap(a.content_bigrams, b.content_bigrams),
        _overlap(a.function_keys, b.function_keys),
        _overlap(a.letter_pairs, b.letter_pairs),
        _overlap(a.kanji, b.kanji),
        _overlap(a.numbers, b.numbers),
        _overlap(a.names, b.names),
        _overlap(a.quoted, b.quoted),
        _overlap(a_roles, b_roles),
        min(len(a.numbers - b.numbers), len(b.numbers - a.numbers)),
        min(len(a.names - b.names), len(b.names - a.names)),
        (a.signs - b.signs).total(),
        (b.signs - a.signs).total(),
        shorter / max(1, len(a.letters), len(b.letters)),
        letters / shorter,
        letters / max(1, len(a.letters), len(b.letters)),
        words / max(1, (a.counts & b.counts).total()),
        _common_start(a.letters, b.letters) / shorter,
        _common_start(a.letters[::-1], b.letters[::-1]) / shorter,
        len(swaps),
        min(swaps, default=nan),
        abs(len(a.negated) - len(b.negated)),
        bool(a.negated) != bool(b.negated),
        len(shared & (set(a.negated) ^ set(b.negated))),
        sum(x != y for x, y in zip(a.moods.values(), b.moods.values(), strict=True)),
        *(x + y for x, y in zip(a.moods.values(), b.moods.values(), strict=True)),
        float(a.units[-1] @ b.units[-1]),
    ]


def _side(own: Analysis, other: Analysis, match: list[float]) -> tuple[list[float], Matrix]:
    """How much of `own` the other sentence holds, and the vector of what it lacks."""
    weights: list[float] = own.weights.tolist()
    by_kind, by_third = [0.0] * FUNCTION, [0.0] * 3
    exact = soft = rare_total = rare_missing = rarest = heaviest = 0.0
    missing = run = longest_run = 0
    for place, (word, weight, likeness) in enumerate(zip(own.content, weights, match, strict=True)):
        gap = min(1.0, (1 - likeness) * 1.4)
        exact += weight * (likeness == 1)
        soft += weight * gap
        rare_total += word.rarity - 1
        rare_missing += (word.rarity - 1) * gap
        by_kind[word.kind % FUNCTION] += gap
        by_third[3 * place // len(match)] += weight * gap
        if likeness < _MATCHED:
            missing, run = missing + 1, run + 1
            longest_run, rarest, heaviest = max(longest_run, run), max(rarest, word.rarity), max(heaviest, weight * gap)
        else:
            run = 0
    total = sum(weights) or 1.0
    rest = (own.weights * (np.array(match) < 1)) @ own.units
    return [
        exact / total,
        1 - soft / total,
        1 - rare_missing / (rare_total or 1.0),
        len(own.letter_pairs & other.letter_pairs) / max(1, len(own.letter_pairs)),
        soft,
        rare_missing,
        heaviest,
        rarest,
        missing,
        longest_run,
        *by_kind,
        *by_third,
        len(own.content),
        len(own.words),
        len(own.kanji - other.kanji),
        len(own.numbers - other.numbers),
        len(own.names - other.names),
        sum(quoted not in other.text for quoted in own.quoted),
        len(own.negated),
        match[0],
        match[-1],
        *own.moods.values(),
    ], rest


def _open_slots(own: Analysis, other: Analysis) -> dict[tuple[int, int], int]:
    """Words that the other sentence lacks, by their neighbours. A slot that both fill differently is a swap."""
    keys = [0, *own.content_keys, 0]
    return {(keys[at], keys[at + 2]): at for at, key in enumerate(own.content_keys) if key not in other.counts}


def _overlap(first: Set[Hashable], second: Set[Hashable]) -> float:
    return 2 * len(first & second) / (len(first) + len(second)) if first or second else nan


def _common_start(first: str, second: str) -> int:
    return sum(takewhile(bool, map(eq, first, second)))


def _common_length(first: Sequence[Hashable], second: Sequence[Hashable]) -> int:
    """Of the longest common subsequence, with one bit for each item of `first`."""
    places: dict[Hashable, int] = {}
    for place, item in enumerate(first):
        places[item] = places.get(item, 0) | 1 << place
    row = every = (1 << len(first)) - 1
    for item in second:
        matched = row & places.get(item, 0)
        row = ((row + matched) | (row - matched)) & every
    return len(first) - row.bit_count()
