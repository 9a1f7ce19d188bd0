"""What the model knows of pairs of profiles. A pair gives the same row alone and in a batch."""

from typing import Final

import numpy as np
from numpy.typing import NDArray

from danraku.models.duplicates.lexicon import Lexicon
from danraku.models.duplicates.profile import Profiles
from danraku.models.vectors import Matrix, unit_rows

_UNRELATED: Final = 0.2
"""The cosine of two words that have nothing in common."""


def nearness(earlier: Profiles, later: Profiles) -> Matrix:
    """From 0 to 1, and cheap. `later` is one profile, and only its question counts."""
    order = np.argsort(later["words"], kind="stable")
    words, weights = later["words"][order], later["weights"][order].astype(np.float32)
    places = words.searchsorted(earlier["words"]).clip(max=len(words) - 1)
    shared = ((words[places] == earlier["words"]) * weights[places] * earlier["weights"]).sum(axis=1)
    cosines = earlier["vectors"][:, 0].astype(np.int32) @ later["vectors"][0].astype(np.int32) / 127**2
    near: Matrix = ((shared + cosines) / 2).astype(np.float32)
    return near


def pair_features(a: Profiles, b: Profiles, near: Matrix, crowd: Matrix, lexicon: Lexicon) -> Matrix:
    """`crowd` is how near the later question `b` is to earlier ones in general."""
    same = _same(a, b, "words")
    a_words, b_words = (unit_rows(lexicon.vectors[lexicon.rows(side["words"])]) for side in (a, b))
    alike = np.maximum(same, (a_words @ b_words.transpose(0, 2, 1) - _UNRELATED) / (1 - _UNRELATED))
    sides = np.stack([_side(a, same.max(axis=2), alike.max(axis=2)), _side(b, same.max(axis=1), alike.max(axis=1))])
    products = -np.sort(-_products(a, b, same, "weights"), axis=1)
    same_pairs = _same(a, b, "pairs")
    vectors = a["vectors"].astype(np.int32) @ b["vectors"].astype(np.int32).transpose(0, 2, 1) / 127**2
    lengths = np.log1p(np.stack([a["length"], b["length"]]).astype(np.float32))
    moods = np.stack([a["moods"].T, b["moods"].T]).astype(np.float32)
    columns = [
        near,
        crowd,
        near - crowd,
        *sides.min(axis=0),
        *sides.max(axis=0),
        *products[:, :3].T,
        products[:, 3:].sum(axis=1),
        products.sum(axis=1),
        _products(a, b, same, "lead_weights").sum(axis=1),
        _products(a, b, same, "subject_weights").sum(axis=1),
        _products(a, b, same_pairs, "pair_weights").sum(axis=1),
        np.log1p(same_pairs.sum(axis=(1, 2))),
        _products(a, b, _same(a, b, "whole_words"), "whole_weights").sum(axis=1),
        *vectors.diagonal(axis1=1, axis2=2).T,
        vectors[:, 2, 2] - crowd,
        np.maximum(vectors[:, 0, 3], vectors[:, 3, 0]),
        np.minimum(vectors[:, 0, 1], vectors[:, 1, 0]),
        a["vectors"][:, 3].any(axis=1) & b["vectors"][:, 3].any(axis=1),
        a["opens"] + b["opens"],
        lengths.min(axis=0),
        lengths.max(axis=0),
        *moods.min(axis=0),
        *np.abs(moods[0] - moods[1]),
    ]
    return np.array(columns, dtype=np.float32).T


def _same(a: Profiles, b: Profiles, field: str) -> NDArray[np.bool_]:
    same: NDArray[np.bool_] = (a[field][:, :, None] == b[field][:, None, :]) & (a[field] != 0)[:, :, None]
    return same


def _products(a: Profiles, b: Profiles, same: NDArray[np.bool_], field: str) -> Matrix:
    """For each term of `a`, its weight times its weight in `b`."""
    products: Matrix = a[field] * (same @ b[field].astype(np.float32)[:, :, None])[:, :, 0]
    return products


def _side(own: Profiles, found: NDArray[np.bool_], alike: Matrix) -> Matrix:
    """How much of a question, and of its subject and key sentence, the other holds; and the heaviest word it lacks."""
    columns = []
    for field in ("weights", "lead_weights"):
        weights = own[field].astype(np.float32)
        columns += [
            (weights**2 * found).sum(axis=1),
            (weights**2 * alike).sum(axis=1),
            (weights * (1 - alike)).max(axis=1),
        ]
    return np.array(columns)
