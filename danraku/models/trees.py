"""Boosted trees, predicted in NumPy from arrays. `danraku.training.trees` fits them.

A row gives the same result alone and in a batch. NaN is a missing value and goes where training sent it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from danraku.models.weights import Arrays

# Rows times trees walked at once: small enough to stay in the processor's cache.
_BLOCK_CELLS = 1 << 15


@dataclass(frozen=True)
class Trees:
    """The nodes of all trees in one table. A node's children are neighbours, and a leaf is its own left child."""

    feature: NDArray[np.int32]
    threshold: NDArray[np.float32]
    """A greater value goes right. Infinite at a leaf."""
    missing_right: NDArray[np.bool_]
    left: NDArray[np.int32]
    value: NDArray[np.float32]
    roots: NDArray[np.int32]
    """Round by round, one tree for each output."""
    baseline: NDArray[np.float64]
    """One output for two classes, else one for each class."""
    depth: NDArray[np.int32]
    """Of each tree."""

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]], prefix: str = "") -> Self:
        return cls(*(arrays[prefix + field.name] for field in fields(cls)))

    def to_arrays(self, prefix: str = "") -> Arrays:
        """`prefix` lets several models share a file."""
        return {prefix + field.name: getattr(self, field.name) for field in fields(self)}

    def scores(self, rows: ArrayLike) -> NDArray[np.float64]:
        """Raw scores of shape (rows, outputs). With two classes, the one output is the log odds of the second."""
        table = np.ascontiguousarray(rows, dtype=np.float32)
        scores = np.tile(self.baseline, (len(table), 1))
        step = max(1, _BLOCK_CELLS // len(self.roots))
        for start in range(0, len(table), step):
            block = table[start : start + step]
            values = self.value.take(self._leaves(block)).reshape(-1, len(self.baseline), len(block))
            scores[start : start + step] += values.sum(axis=0, dtype=np.float64).T
        return scores

    def probabilities(self, rows: ArrayLike) -> NDArray[np.float64]:
        """Of shape (rows, classes), the classes in sorted order."""
        scores = self.scores(rows)
        return softmax(np.hstack([np.zeros_like(scores), scores]) if scores.shape[1] == 1 else scores)

    @cached_property
    def _plan(self) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.intp], NDArray[np.intp], list[int]]:
        """Deepest trees first, so that each level walks only the trees that reach it."""
        order = np.argsort(-self.depth, kind="stable")
        reaching = [int((self.depth > level).sum()) for level in range(self.depth.max())]
        roots, feature, left = (part.astype(np.intp) for part in (self.roots[order], self.feature, self.left))
        return roots, feature, left, np.argsort(order), reaching

    def _leaves(self, block: NDArray[np.float32]) -> NDArray[np.intp]:
        """The leaf of each tree (first axis) for each row."""
        if block.shape[1] <= self._last_feature:
            raise ValueError(f"rows of {block.shape[1]} features, but the trees read feature {self._last_feature}")
        roots, feature, left, restore, reaching = self._plan
        cells, row_starts = block.ravel(), np.arange(0, block.size, block.shape[1])
        any_missing = np.isnan(cells).any()
        nodes = np.repeat(roots[:, None], len(block), axis=1)
        for trees in reaching:
            at = nodes[:trees]
            columns = feature.take(at)
            columns += row_starts
            values = cells.take(columns)
            right = values > self.threshold.take(at)
            if any_missing:
                right |= np.isnan(values) & self.missing_right.take(at)
            np.add(left.take(at), right, out=at)
        return nodes[restore]

    @cached_property
    def _last_feature(self) -> int:
        return int(self.feature.max())


def softmax(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    """Along the last axis."""
    weights = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: NDArray[np.float64] = weights / weights.sum(axis=-1, keepdims=True)
    return shares
