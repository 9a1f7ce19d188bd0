"""Picks the candidates that are worth a closer look, and tells how each pair stands among the others."""

from collections.abc import Sequence
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray

from danraku.models.duplicates.profile import QUESTION, WHOLE, Profiles
from danraku.models.vectors import Matrix, unit_rows

MOST_LINKS: Final = 12

_LEAST_NEARNESS: Final = 0.26
_NEIGHBOURS, _CROWD = 48, 10
# Within these bounds, a nearly empty archive does not make any two questions alike, nor a crowd of copies unlike.
_THINNEST_CROWD, _DENSEST_CROWD = 0.3, 0.6


class Pair(NamedTuple):
    """Two places in an array of profiles."""

    earlier: int
    later: int
    near: float
    """Of the questions alone, from 0 to 1."""
    standing: Matrix


def shortlist(
    profiles: Profiles, later: int, candidates: Sequence[int], chosen: Sequence[int] | None = None
) -> list[Pair]:
    """Of equally near ones, the first win. Training asks for its labelled pairs, as `chosen`."""
    places = np.array(candidates, dtype=np.intp)
    asked, whole = (_nearness(profiles, [later], places, whole=each)[0] for each in (False, True))
    near = (asked + whole) / 2
    order = np.argsort(-near, kind="stable")
    if chosen is None:
        best = order[:MOST_LINKS][near[order[:MOST_LINKS]] >= _LEAST_NEARNESS]
        chosen, nears = places[best].tolist(), asked[best].tolist()
    else:
        nears = _nearness(profiles, [later], np.array(chosen), whole=False)[0].tolist()
    if not chosen:
        return []
    standings = _standings(profiles, later, chosen, places[order[:_NEIGHBOURS]])
    return [Pair(earlier, later, *rest) for earlier, *rest in zip(chosen, nears, standings, strict=True)]


def _standings(profiles: Profiles, later: int, chosen: Sequence[int], neighbours: NDArray[np.intp]) -> Matrix:
    """Two threads on one matter are nearer to each other than to the rest, and near to the same ones."""
    table = _nearness(profiles, [later, *chosen], np.append(later, neighbours), whole=True)
    own, others = table[1:, :1], np.array(chosen)[:, None] != neighbours
    sides = np.zeros((2, len(chosen), len(neighbours) + _CROWD), dtype=np.float32)
    sides[:, :, _CROWD:] = table[1:, 1:] * others, table[:1, 1:] * others
    sides = sides.clip(_THINNEST_CROWD, _DENSEST_CROWD)
    crowds = np.sort(sides)[:, :, -_CROWD:]
    above, margins = sides - crowds[:, :, :1], (own - crowds[:, :, :1]).clip(0)
    itself = np.full_like(own, _DENSEST_CROWD - _THINNEST_CROWD)
    shared = unit_rows(np.hstack([above[0].clip(0), itself, margins[0]])) * unit_rows(
        np.hstack([above[1].clip(0), margins[1], itself])
    )
    columns = [own[:, 0], *(own[:, 0] - crowds.mean(axis=2)), *np.log1p((sides > own).sum(axis=2)), shared.sum(axis=1)]
    return np.array(columns, dtype=np.float32).T


def _nearness(profiles: Profiles, rows: Sequence[int], columns: NDArray[np.intp], *, whole: bool) -> Matrix:
    """The mean of the cosines by words and by vectors."""
    words, weights = (profiles[f"whole_{name}" if whole else name] for name in ("words", "weights"))
    keys, places = np.unique(words[rows], return_inverse=True)
    table = np.zeros((len(keys), len(rows)), dtype=np.float32)
    table[places, np.arange(len(rows))[:, None]] = weights[rows]
    theirs = words[columns]
    places = keys.searchsorted(theirs).clip(max=len(keys) - 1)
    by_words = np.einsum("cw,cwr->rc", (keys[places] == theirs) * weights[columns].astype(np.float32), table[places])
    vectors = profiles["vectors"][:, WHOLE if whole else QUESTION]
    by_vectors = vectors[rows].astype(np.float32) @ vectors[columns].astype(np.float32).T / 127**2
    near: Matrix = (by_words + by_vectors) / 2
    return near
