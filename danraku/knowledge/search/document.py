"""An entry as search sees it: how strongly it holds each term, and vectors of its meaning. Pure, and holds no text.

A term's strength is BM25F's saturated frequency. The usual lengths of the fields are fixed, not measured, so that
indexing an entry never changes another.
"""

from collections.abc import Sequence
from struct import Struct
from typing import Any, Final, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from danraku.knowledge.entries import Entry
from danraku.models.terms import (
    Keys,
    Word,
    letter_groups,
    normalised,
    topic_vector,
    word_pairs,
    wording_vector,
    words_in,
)
from danraku.models.vectors import unit_rows

MOST_TERMS: Final = 80_000
"""Of one entry. PostgreSQL's tsvector holds little more."""

MOST_LEAD_WORDS: Final = 24
FULL: Final = 255


class Field(NamedTuple):
    weight: float
    usual_length: int
    """In content words."""
    dilution: float
    """BM25's b."""


_SUBJECT, _KEY_SENTENCE, _QUESTION = Field(2.0, 6, 0.75), Field(0.4, 10, 0.5), Field(1.0, 40, 0.6)
_BEST_ANSWER, _OTHER_REPLIES = Field(1.3, 100, 0.75), Field(0.7, 100, 0.75)
_SATURATION: Final = 2.0
_SIZES: Final = Struct("<II")


class Document(NamedTuple):
    vectors: NDArray[np.int8]
    """Of its topic, then of the wording of its subject and key sentence."""
    terms: Keys
    """Sorted."""
    strengths: NDArray[np.uint8]
    """From 1 to FULL."""
    lead: Keys
    """The first content words of its subject and key sentence."""

    def pack(self) -> bytes:
        arrays = (self.terms, self.lead, self.strengths, self.vectors)
        return _SIZES.pack(len(self.terms), len(self.lead)) + b"".join(array.tobytes() for array in arrays)

    @classmethod
    def unpack(cls, data: bytes) -> Self:
        terms, lead = _SIZES.unpack_from(data)
        keys = np.frombuffer(data, "<u4", terms + lead, _SIZES.size)
        rest = np.frombuffer(data, np.uint8, offset=_SIZES.size + keys.nbytes)
        return cls(rest[terms:].view(np.int8), keys[:terms], rest[:terms], keys[terms:])


def document_of(entry: Entry) -> Document:
    replies = [reply["text"] for reply in (*entry["answers"], *entry["details"])]
    best = replies.pop(0) if entry["best_answer"] else ""
    texts = (entry["topic"], entry["key_sentence"] or "", entry["question"], best, "\n".join(replies))
    terms: list[int] = []
    sizes, shares, words = [], [], []
    for field, text in zip(
        (_SUBJECT, _KEY_SENTENCE, _QUESTION, _BEST_ANSWER, _OTHER_REPLIES), map(normalised, texts), strict=True
    ):
        words.append(found := words_in(text))
        own = _terms_of(text, found)
        length = sum([word.content for word in found]) / field.usual_length
        terms += own
        sizes.append(len(own))
        shares.append(field.weight / (1 - field.dilution + field.dilution * length))
    keys, places = np.unique(np.array(terms, dtype="<u4"), return_inverse=True)
    frequencies = np.bincount(places, np.repeat(shares, sizes))
    if len(keys) > MOST_TERMS:
        kept = _worth_keeping(keys, frequencies, [word for field in words for word in field])
        keys, frequencies = keys[kept], frequencies[kept]
    topic = unit_rows(topic_vector(words[0] + words[1] + words[2]) + topic_vector(words[3] or words[4]))
    vectors = np.concatenate([topic, wording_vector(words[0] + words[1])])
    strengths = np.ceil(FULL * frequencies / (frequencies + _SATURATION))
    lead = list(dict.fromkeys(word.key for word in words[0] + words[1] if word.content))[:MOST_LEAD_WORDS]
    return Document(np.round(vectors * 127).astype(np.int8), keys, strengths.astype(np.uint8), np.array(lead, "<u4"))


def _terms_of(text: str, words: Sequence[Word]) -> list[int]:
    parts = [part for word in words for part in word.parts]
    return [word.key for word in words] + parts + letter_groups(text) + word_pairs(words)


def _worth_keeping(keys: Keys, frequencies: NDArray[Any], words: Sequence[Word]) -> NDArray[np.intp]:
    """So many terms are a log's numbers and hashes. Its words stay, and the pairs of those."""
    plain = [word for word in words if word.base.isalpha()]
    wanted = np.isin(keys, [word.key for word in plain] + word_pairs(plain))
    return np.sort(np.lexsort((frequencies, wanted))[-MOST_TERMS:])
