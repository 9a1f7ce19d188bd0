"""A batch of threads as arrays with one row for each post: who replies to whom, and what each post's form says.

A link is the row of another post of the same thread, or NONE. Nothing here reaches from one thread into another.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from danraku.models.arrays import Flags, Indices, neighbours_in
from danraku.models.dialogue.turn import Turn
from danraku.models.network import Floats

NONE = -1


class Forest:
    def __init__(self, threads: Sequence[Sequence[Turn]]) -> None:
        self.turns = [turn for thread in threads for turn in thread]
        sizes = np.array([len(thread) for thread in threads])
        self.starts: Indices = np.cumsum(sizes) - sizes
        self.row: Indices = np.arange(len(self.turns))
        self.first: Indices = np.repeat(self.starts, sizes)
        self.size: Indices = np.repeat(sizes, sizes)
        self.speaker: Indices = self._links([turn.speaker for turn in self.turns])
        self.parent = self._links([turn.parent for turn in self.turns])
        self.quoted = self._links([next(iter(turn.quoted), None) for turn in self.turns])
        self.mentioned = self._links([next(iter(turn.mentioned), None) for turn in self.turns])
        self.grandparent: Indices = np.where(self.parent == NONE, NONE, self.parent[self.parent])
        self.previous: Indices = np.where(self.row == self.first, NONE, self.row - 1)
        self.next: Indices = np.where(self.row == self.first + self.size - 1, NONE, self.row + 1)
        self.own_previous, self.own_next = neighbours_in(self.speaker)
        self.instant = np.array([turn.instant for turn in self.turns], np.float64)

    def _links(self, positions: list[int | None]) -> Indices:
        local = np.array([NONE if position is None else position for position in positions])
        return np.where(local == NONE, NONE, local + self.first)

    def is_by(self, link: Indices, other: Indices | None = None) -> Flags:
        """Whether the linked post has the author of this one, or of `other`."""
        other = self.row if other is None else other
        same: Flags = (link != NONE) & (other != NONE) & (self.speaker[link] == self.speaker[other])
        return same

    def hours_after(self, link: Indices) -> Floats:
        """On a log scale. A missing date counts as a few hours, the usual gap."""
        hours = np.nan_to_num(np.abs(self.instant - self.instant[link]) / 3600, nan=4)
        return np.where(link == NONE, 0, scaled(np.minimum(hours, 5000)))

    def nearest_above(self, marked: Flags) -> Indices:
        """The nearest marked ancestor."""
        nearest = [NONE] * len(self.turns)
        is_marked = marked.tolist()
        for row, parent in enumerate(self.parent.tolist()):
            if parent != NONE:
                nearest[row] = parent if is_marked[parent] else nearest[parent]
        return np.array(nearest)

    @cached_property
    def depth(self) -> Indices:
        depths = [0] * len(self.turns)
        for row, parent in enumerate(self.parent.tolist()):
            if parent != NONE:
                depths[row] = depths[parent] + 1
        return np.array(depths)

    def count_of(self, link: Indices) -> Indices:
        """How many posts link to each."""
        return np.bincount(link[link != NONE], minlength=len(link))


def scaled(counts: NDArray[np.number]) -> Floats:
    logarithms: Floats = (np.log1p(counts) / 3).astype(np.float32)
    return logarithms


def pick(values: Floats, link: Indices) -> Floats:
    """The linked rows of `values`, or zeros."""
    picked: Floats = values[link] * (link != NONE)[:, None]
    return picked


def most(values: Floats, link: Indices, where: Flags | bool = True) -> Floats:
    """For each post, the highest values among the posts that link to it, or zeros."""
    rows = np.flatnonzero((link != NONE) & where)
    highest = np.zeros_like(values)
    np.maximum.at(highest, link[rows], values[rows])
    return highest


def most_before(shares: Floats, group: Indices, *, backwards: bool = False) -> Floats:
    """For each post, the highest shares among the earlier (or later) posts of its group, or zeros."""
    order = np.argsort(group, kind="stable")[:: -1 if backwards else 1]
    starts = np.diff(group[order], prepend=NONE - 1) != 0
    # Each group stands on a step above the one before, so one running maximum serves all. Integers keep it exact.
    steps = np.cumsum(starts)[:, None] << 11
    running = np.maximum.accumulate((shares[order] * 1024).astype(np.int64) + steps) - steps
    highest = np.empty_like(shares)
    highest[order] = np.roll(running, 1, axis=0) * ~starts[:, None] / 1024
    return highest
