"""What the model knows of pairs of profiles. A pair gives the same row alone and in a batch."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from danraku.models.duplicates.profile import LEAD, QUESTION, REPLIES, Profiles
from danraku.models.duplicates.shortlist import Pair
from danraku.models.vectors import Matrix


def features_of(profiles: Profiles, pairs: Sequence[Pair]) -> Matrix:
    earlier, later, near, standing = map(np.array, zip(*pairs, strict=True))
    a, b = profiles[earlier], profiles[later]
    same = _same(a, b, "words")
    covers = np.stack([_covers(a, same), _covers(b, same.transpose(0, 2, 1))])
    vectors = a["vectors"].astype(np.int32) @ b["vectors"].astype(np.int32).transpose(0, 2, 1) / 127**2
    columns = [
        near,
        *standing.T,
        *covers.min(axis=0),
        *covers.max(axis=0),
        _cosines(a, b, same, "lead_weights"),
        _cosines(a, b, _same(a, b, "pairs"), "pair_weights"),
        _cosines(a, b, _same(a, b, "whole_words"), "whole_weights"),
        np.sqrt(_cosines(a, b, _same(a, b, "whole_pairs"), "whole_pair_weights")),
        *vectors.diagonal(axis1=1, axis2=2).T,
        np.maximum(vectors[:, QUESTION, REPLIES], vectors[:, REPLIES, QUESTION]),
        np.minimum(vectors[:, QUESTION, LEAD], vectors[:, LEAD, QUESTION]),
        a["vectors"][:, REPLIES].any(axis=1) & b["vectors"][:, REPLIES].any(axis=1),
        a["opens"] + b["opens"],
    ]
    return np.array(columns, dtype=np.float32).T


def _same(a: Profiles, b: Profiles, field: str) -> NDArray[np.bool_]:
    """The unused places hold 0, which must match nothing."""
    same: NDArray[np.bool_] = a[field][:, :, None] == b[field].clip(1)[:, None, :]
    return same


def _cosines(a: Profiles, b: Profiles, same: NDArray[np.bool_], field: str) -> Matrix:
    pairs, in_a, in_b = np.unravel_index(np.flatnonzero(same), same.shape)
    products = a[field][pairs, in_a].astype(np.float32) * b[field][pairs, in_b]
    return np.bincount(pairs, products, len(a)).astype(np.float32)


def _covers(own: Profiles, same: NDArray[np.bool_]) -> Matrix:
    """How much of a question, and of its subject and key sentence, the other holds; and the heaviest word it lacks."""
    found, columns = same.any(axis=2), []
    for field in ("weights", "lead_weights"):
        weights = own[field].astype(np.float32)
        columns += [(weights**2 * found).sum(axis=1), (weights * ~found).max(axis=1)]
    return np.array(columns)
