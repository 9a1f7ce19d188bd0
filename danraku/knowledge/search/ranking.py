"""Orders the entries that the index has named, and tells which of them fit the question. Pure."""

from collections.abc import Sequence
from itertools import compress
from typing import Final, NamedTuple, TypedDict

import numpy as np

from danraku.knowledge.dialogue import Status
from danraku.knowledge.search.document import MOST_LEAD_WORDS, Document
from danraku.knowledge.search.query import Query, Weights
from danraku.models.vectors import Matrix

BY_STATUS: Final[dict[Status, float]] = {"solved": 1.02, "answered": 1.0, "open": 0.9}
"""An answer's words draw its entry away from the bare question, which an open one must not gain by."""

_TOPIC, _WORDING, _ENCODER = 1.6, 1.0, 1.8
_FOCUS, _DISTINCTNESS = 0.5, 0.8
_NEIGHBOURS: Final = 20
_COPY_COSINE: Final = 0.97
# An entry fits if it holds enough of the question's words, or fewer and a like meaning.
_FITTING_COVER, _FITTING_SCORE, _FITTING_COSINE = 0.6, 1.4, 0.65
_NEAR_SCORE, _SHARE_OF_BEST = 0.8, 0.3


class Candidate(NamedTuple):
    id: str
    status: Status
    document: Document


class Match(TypedDict):
    score: float
    """Higher is better. It compares the hits of one question."""
    fits: bool
    """False if it is only among the nearest that there are."""
    matched: list[str]
    """The question's words that the entry holds. `Query.spans` finds them in its text."""


def rank(
    query: Query, weights: Weights, candidates: Sequence[Candidate], cosines: Matrix | None
) -> list[tuple[str, Match]]:
    """Best first, and equal ones in the given order. `cosines` are the encoder's, if there is one."""
    documents = [candidate.document for candidate in candidates]
    words, cover, by_terms = query.compare(documents, weights)
    vectors = np.divide([document.vectors for document in documents], 127, dtype=np.float32)
    topic, wording = (vectors * query.vectors).reshape(len(documents), 2, -1).sum(axis=2).T
    scores = by_terms + _TOPIC * topic + _WORDING * wording
    related = words.any(axis=1)
    fits = (cover >= _FITTING_COVER) | (related & (scores >= _FITTING_SCORE))
    if cosines is not None:
        fits |= cosines >= _FITTING_COSINE
    if not (fits | (related & (scores >= _NEAR_SCORE))).any():
        return []
    if cosines is not None:
        # The encoder does the work of the wording vector, and better.
        scores, related = by_terms + _TOPIC * topic + _ENCODER * cosines, related | (cosines > 0)
    shown = fits | (related & (scores >= _SHARE_OF_BEST * scores.max()))
    scores += _FOCUS * _focus(query, documents) - _DISTINCTNESS * _crowding(vectors)
    scores = scores.clip(0) * [BY_STATUS[candidate.status] for candidate in candidates]
    surfaces = [word.surface for word in query.words]

    def match(place: int) -> Match:
        matched = list(compress(surfaces, words[place]))
        return {"score": round(float(scores[place]), 3), "fits": bool(fits[place]), "matched": matched}

    order = np.argsort(-scores, kind="stable").tolist()
    return [(candidates[place].id, match(place)) for place in order if shown[place]]


def _focus(query: Query, documents: Sequence[Document]) -> Matrix:
    """1 for an entry that asks about nothing else, down to 0 for one that names many other things."""
    keys = {word.key for word in query.words}
    others = [len(set(document.lead.tolist()) - keys) for document in documents]
    focus: Matrix = 1 - np.log1p(others) / np.log1p(MOST_LEAD_WORDS)
    return focus


def _crowding(vectors: Matrix) -> Matrix:
    """How near each entry is to its neighbours. One that is like many others is near to any question.

    Copies do not count, or a question would sink for being asked often.
    """
    topics, wordings = (half @ half.T for half in np.hsplit(vectors, 2))
    nearest = np.sort((topics + wordings) / 2 * (wordings < _COPY_COSINE))[:, -_NEIGHBOURS:]
    crowding: Matrix = nearest.sum(axis=1) / _NEIGHBOURS
    return crowding
