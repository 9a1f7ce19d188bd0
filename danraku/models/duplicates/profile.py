"""A question boiled down to a record of fixed size, which holds no text and depends on that question alone."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import combinations, pairwise
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from danraku.models.duplicates.lexicon import Lexicon
from danraku.models.terms import Keys, Word, normalised, pair_key, words_in
from danraku.models.vectors import Matrix, unit_rows

Profiles = NDArray[np.void]

LONGEST_TEXT: Final = 1500
"""What a question asks stands near its start or in its key sentence. The rest is code and logs."""

_WORDS, _PAIRS, _DIMENSIONS = 40, 48, 128
_SINGLE_TOPICS, _PAIRED_TOPICS = 8, 5
_MOODS: Final = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"不具合|バグ|落ち|エラー|異常|おかし|現象|再現|\b(?:bug|error|crash|fail|wrong|broken)",
        r"要望|[欲ほ]しい|実装|いただけ|頂け|[う嬉]れ?しい|便利|\b(?:feature|wish|would be|request)",
        r"方法|どのように|どう[すし]|教えて|でしょうか|\b(?:how|way to|possible to|want to)\b",
    )
]

PROFILE: Final = np.dtype(
    [
        # The heaviest first. Weights are of length 1, and unused places have none.
        ("words", "<u4", _WORDS),
        ("weights", "<f2", _WORDS),
        ("lead_weights", "<f2", _WORDS),
        ("subject_weights", "<f2", _WORDS),
        ("pairs", "<u4", _PAIRS),
        ("pair_weights", "<f2", _PAIRS),
        ("whole_words", "<u4", _WORDS),
        ("whole_weights", "<f2", _WORDS),
        # Of the question, its subject and key sentence, the question with its answer, and the answer.
        ("vectors", "i1", (4, _DIMENSIONS)),
        ("length", "<u2"),
        ("opens", "u1"),
        ("moods", "u1", len(_MOODS)),
    ]
)


class Asked(NamedTuple):
    subject: str | None
    """None in the middle of a thread, where the subject is another question's."""
    key_sentence: str
    text: str
    answer: str
    """The best one, or nothing."""


def profile_of(asked: Asked, lexicon: Lexicon) -> Profiles:
    """Of no dimensions."""
    texts = [normalised((text or "")[:LONGEST_TEXT]) for text in asked]
    fields = [words_in(text) for text in texts]
    content = {word.key: word for field in fields for word in field if word.content}
    keys = np.array(list(content), dtype=np.uint32)
    worth, vectors = lexicon.describe(list(content.values()))
    subject, key, text, answer = (_counts(field, list(content)) for field in fields)
    lead = 2 * subject + key
    weights = unit_rows(np.log1p(np.stack([lead + text, lead, lead + text + 0.7 * answer, answer, subject])) * worth)

    profile = np.zeros((), dtype=PROFILE)
    heaviest = _keep(profile, "words", "weights", keys, weights[0])
    profile["lead_weights"][: len(heaviest)] = weights[1, heaviest]
    profile["subject_weights"][: len(heaviest)] = weights[4, heaviest]
    _keep(profile, "whole_words", "whole_weights", keys, weights[2])
    _keep(
        profile,
        "pairs",
        "pair_weights",
        *_pairs([fields[0], *fields[:3]], dict(zip(content, worth.tolist(), strict=True))),
    )
    profile["vectors"] = np.round(unit_rows(weights[:4] @ vectors) * 127)
    profile["length"], profile["opens"] = np.count_nonzero(text), asked.subject is not None
    profile["moods"] = [min(2, len(mood.findall(f"{texts[0]}\n{texts[2]}"))) for mood in _MOODS]
    return profile


def topics_of(profile: Profiles) -> set[int]:
    """Questions are compared only if they share one: a heaviest word, or two heavy ones, which reach further back."""
    words: list[int] = profile["words"][profile["weights"] > 0].tolist()
    return {*words[:_SINGLE_TOPICS], *(pair_key(*pair) for pair in combinations(sorted(words[:_PAIRED_TOPICS]), 2))}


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
