"""Small steps over rows that lie end to end in groups. Each is a few plain NumPy calls, to be cheap on one mail too."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.intp]
Flags = NDArray[np.bool_]
Array = TypeVar("Array", bound=NDArray[Any])


def previous(values: Array) -> Array:
    """For each item the one before it, and zero for the first."""
    shifted = values.copy()
    shifted[1:], shifted[:1] = values[:-1], 0
    return shifted


def following(values: Array) -> Array:
    shifted = values.copy()
    shifted[:-1], shifted[-1:] = values[1:], 0
    return shifted


def changes(values: NDArray[np.generic]) -> Flags:
    """Where a value differs from the one before it, and the first."""
    flags = np.empty(len(values), np.bool_)
    flags[:1] = True
    np.not_equal(values[1:], values[:-1], out=flags[1:])
    return flags


def runs(starts_run: Flags) -> tuple[Indices, Indices]:
    """For each run, the index of its first item and its length."""
    firsts = starts_run.nonzero()[0]
    ends = following(firsts)
    ends[-1:] = len(starts_run)
    return firsts, ends - firsts


def run_bounds(starts_run: Flags) -> tuple[Indices, Indices]:
    """For each item, the index of its run's first item and of its last."""
    firsts, counts = runs(starts_run)
    return firsts.repeat(counts), (firsts + counts - 1).repeat(counts)


def neighbours_in(group: Indices) -> tuple[Indices, Indices]:
    """The rows before and after each in its group, or -1."""
    order = np.argsort(group, kind="stable")
    same = group[order[1:]] == group[order[:-1]]
    before, after = np.full((2, len(group)), -1)
    before[order[1:][same]], after[order[:-1][same]] = order[:-1][same], order[1:][same]
    return before, after


def ranges(starts: Indices, counts: Indices) -> Indices:
    """The indices of all the ranges, end to end."""
    shifts = (starts + counts - counts.cumsum()).repeat(counts)
    indices: Indices = shifts + np.arange(len(shifts))
    return indices


def character_set(characters: str) -> Flags:
    """A table by code point, to index with characters."""
    table = np.zeros(0x10000, np.bool_)
    table[[ord(character) for character in characters]] = True
    return table
