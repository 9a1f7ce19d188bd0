"""A question boiled down to a record of fixed size, which holds no text and depends on that question alone."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, combinations, pairwise
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from danraku.models.duplicates.lexicon import Lexicon
from danraku.models.terms import Keys, Word, normalised, pair_key, words_in
from danraku.models.vectors import Matrix, unit_rows

Profiles = NDArray[np.void]

LONGEST_TEXT: Final = 1500
"""What a question asks stands near its start or in its key sentence. The rest is code and logs."""

QUESTION, LEAD, WHOLE, REPLIES = range(4)
"""The vectors of a profile. The lead is the subject and key sentence, the whole is the question with its replies."""

_WORDS, _PAIRS, _WHOLE_TERMS, _DIMENSIONS = 40, 48, 64, 128
_REPLIES_READ: Final = 6
_FLATTENING: Final = 0.7
_SINGLE_TOPICS, _PAIRED_TOPICS = 8, 5

PROFILE: Final = np.dtype(
    [
        # The heaviest first. Weights are of length 1, and unused places have none.
        ("words", "<u4", _WORDS),
        ("weights", "<f2", _WORDS),
        ("lead_weights", "<f2", _WORDS),
        ("pairs", "<u4", _PAIRS),
        ("pair_weights", "<f2", _PAIRS),
        ("whole_words", "<u4", _WHOLE_TERMS),
        ("whole_weights", "<f2", _WHOLE_TERMS),
        ("whole_pairs", "<u4", _WHOLE_TERMS),
        ("whole_pair_weights", "<f2", _WHOLE_TERMS),
        ("vectors", "i1", (4, _DIMENSIONS)),
        ("opens", "u1"),
    ]
)


class Asked(NamedTuple):
    subject: str | None
    """None in the middle of a thread, where the subject is another question's."""
    key_sentence: str
    text: str
    replies: Sequence[str]
    """The answers, best first, then what the asker added."""


class Bag(NamedTuple):
    """The content words of a question and its replies."""

    keys: Keys
    worth: Matrix
    vectors: Matrix
    weights: Matrix
    """A row of length 1 for each vector of the profile."""
    fields: list[tuple[Word, ...]]
    """All the words of each field of `Asked`."""


def bag_of(asked: Asked, lexicon: Lexicon) -> Bag:
    fields = [_words(text) for text in (asked.subject or "", asked.key_sentence, asked.text)]
    fields.append(tuple(chain.from_iterable(map(_words, asked.replies[:_REPLIES_READ]))))
    content = {word.key: word for field in fields for word in field if word.content}
    worth, vectors = lexicon.describe(list(content.values()))
    subject, key, text, replies = (_counts(field, list(content)) for field in fields)
    lead = 2 * subject + key
    weights = np.log1p(np.stack([lead + text, lead, subject + key + text + replies, replies])) * worth
    # A whole thread is told by how many words it shares, more than by how rare or frequent they are.
    weights[WHOLE] **= _FLATTENING
    return Bag(np.array(list(content), dtype=np.uint32), worth, vectors, unit_rows(weights), fields)


def profile_of(asked: Asked, lexicon: Lexicon) -> Profiles:
    """Of no dimensions."""
    keys, worth, vectors, weights, fields = bag_of(asked, lexicon)
    profile = np.zeros((), dtype=PROFILE)
    heaviest = _keep(profile, "words", "weights", keys, weights[QUESTION])
    profile["lead_weights"][: len(heaviest)] = weights[LEAD, heaviest]
    _keep(profile, "whole_words", "whole_weights", keys, weights[WHOLE])
    worths = dict(zip(keys.tolist(), worth.tolist(), strict=True))
    _keep(profile, "pairs", "pair_weights", *_pairs([fields[0], *fields[:3]], worths))
    _keep(profile, "whole_pairs", "whole_pair_weights", *_pairs(fields, worths))
    profile["vectors"] = np.round(unit_rows(weights @ vectors) * 127)
    profile["opens"] = asked.subject is not None
    return profile


def topics_of(profile: Profiles) -> set[int]:
    """Questions are compared only if they share one: a heaviest word, or two heavy ones, which reach further back."""
    words: list[int] = profile["words"][profile["weights"] > 0].tolist()
    return {*words[:_SINGLE_TOPICS], *(pair_key(*pair) for pair in combinations(sorted(words[:_PAIRED_TOPICS]), 2))}


def _words(text: str) -> tuple[Word, ...]:
    return words_in(normalised(text[:LONGEST_TEXT]))


def _counts(words: Sequence[Word], keys: Sequence[int]) -> Matrix:
    counts = Counter([word.key for word in words if word.content])
    return np.array([counts.get(key, 0) for key in keys], dtype=np.float32)


def _pairs(fields: Sequence[Sequence[Word]], worth: dict[int, float]) -> tuple[Keys, Matrix]:
    counts = Counter((first.key, second.key) for field in fields for first, second in pairwise(field))
    keys = np.array([pair_key(*pair) for pair in counts], dtype=np.uint32)
    weights = np.array([worth.get(first, 0) + worth.get(second, 0) for first, second in counts], dtype=np.float32)
    return keys, np.sqrt(weights) * np.log1p(np.array(list(counts.values()), dtype=np.float32))


def _keep(profile: Profiles, keys_field: str, weights_field: str, keys: Keys, weights: Matrix) -> NDArray[np.intp]:
    heaviest = np.argsort(-weights, kind="stable")[: min(len(profile[keys_field]), np.count_nonzero(weights))]
    profile[keys_field][: len(heaviest)] = keys[heaviest]
    profile[weights_field][: len(heaviest)] = unit_rows(weights[heaviest])
    return heaviest
