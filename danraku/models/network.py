"""The small neural network behind zones, breaks and key sentences. It scores rows: lines, breaks or sentences.

A row is some bags of hashed features and some measures. The bags are looked up in a table of vectors and pooled;
residual layers then mix each row with its context, such as the rows above and below it.

Weights and activations lie on a grid coarse enough that every float32 sum is exact. A row therefore gets the very
same score alone or in a batch, whatever the order in which a BLAS adds.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from danraku.models.units import Hashes, Indices
from danraku.models.weights import Arrays

Floats = NDArray[np.float32]

ACTIVATION_STEPS = np.float32(64)
WEIGHT_STEPS = np.float32(512)


@dataclass(slots=True)
class Bag:
    hashes: Hashes
    """One column for each item, holding the item's few features."""
    counts: Indices | None = None
    """Items in each row, at least one. None when each row is one item."""

    def slots(self, place: int, table_size: int) -> Hashes:
        """The same feature gets another vector in another bag: 。 before a break is not 。 after it."""
        salted = (self.hashes + np.uint32(place * 0x632BE5AB % 2**32)) * np.uint32(0x9E3779B1)
        return salted >> np.uint32(33 - table_size.bit_length())

    def row_weights(self) -> Floats:
        """Keeps long and short rows on one scale."""
        counts = np.ones(self.hashes.shape[1]) if self.counts is None else self.counts
        weights: Floats = (1 / np.sqrt(counts * len(self.hashes))).astype(np.float32)
        return weights


class View(Protocol):
    """A linear map that gives each row something of other rows."""

    def __call__(self, values: Floats) -> Floats: ...

    def transposed(self, values: Floats) -> Floats: ...


class Pick:
    """Another row of the same group for each row, or zeros. `source` never decreases."""

    def __init__(self, group: Indices, source: Indices) -> None:
        self._source = source.clip(0, len(group) - 1)
        self._missing = (source != self._source) | (group[self._source] != group)

    def __call__(self, values: Floats) -> Floats:
        picked = values.take(self._source, axis=0)
        picked[self._missing] = 0
        return picked

    def transposed(self, values: Floats) -> Floats:
        source, values = self._source[~self._missing], values[~self._missing]
        starts = np.flatnonzero(np.diff(source, prepend=-1))
        sums = np.zeros((len(self._source), values.shape[1]), np.float32)
        sums[source[starts]] = values if len(starts) == len(source) else np.add.reduceat(values, starts)
        return sums


def neighbours(group: Indices, distance: int = 1) -> tuple[Pick, Pick]:
    index = np.arange(len(group))
    return Pick(group, index - distance), Pick(group, index + distance)


class GroupMean:
    def __init__(self, group: Indices) -> None:
        self._starts = np.flatnonzero(np.diff(group, prepend=-1))
        self._counts = np.diff(self._starts, append=len(group))

    def __call__(self, values: Floats) -> Floats:
        means = np.add.reduceat(values, self._starts) / self._counts[:, None].astype(np.float32)
        return np.repeat(means, self._counts, axis=0)

    transposed = __call__


@dataclass(slots=True)
class Rows:
    bags: list[Bag]
    measures: Floats
    contexts: Sequence[Sequence[View]]
    """For each residual layer, what a row sees besides itself."""


def stack_measures(columns: Sequence[NDArray[np.generic]]) -> Floats:
    """Each column is one value, or several, for each row."""
    return np.concatenate([column.reshape(len(column), -1) for column in columns], axis=1, dtype=np.float32)


def softmax(scores: Floats) -> Floats:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: Floats = powers / powers.sum(axis=-1, keepdims=True)
    return shares


def sigmoid(scores: Floats) -> Floats:
    return (0.5 + 0.5 * np.tanh(scores / 2)).astype(np.float32)


class Network:
    """`arrays` holds `table` (int8) with its `scale`; `weights0`, `bias0`, … for each layer, the output last;
    `sharpness`, which calibrates the scores; and `usual`, the mean of the inputs in training.
    """

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self.table: NDArray[np.int8] = arrays["table"]
        self.scale = np.float32(arrays["scale"])
        self.sharpness = np.float32(arrays["sharpness"])
        self.layers: list[tuple[Floats, Floats]] = [
            ((arrays[f"weights{depth}"] / WEIGHT_STEPS).astype(np.float32), arrays[f"bias{depth}"].astype(np.float32))
            for depth in range(sum(name.startswith("weights") for name in arrays))
        ]

    def scores(self, rows: Rows) -> Floats:
        return self.scores_from(self.inputs(rows), rows.contexts)

    def inputs(self, rows: Rows) -> Floats:
        """The pooled bags and then the measures, counted in activation steps."""
        pooled = [self._pool(bag, place) for place, bag in enumerate(rows.bags)]
        inputs: Floats = np.concatenate([*pooled, rows.measures], axis=1)
        inputs *= ACTIVATION_STEPS
        np.rint(inputs, out=inputs)
        return inputs

    def scores_from(self, inputs: Floats, contexts: Sequence[Sequence[View]]) -> Floats:
        hidden = self._layer(0, inputs)
        for depth, views in enumerate(contexts, 1):
            seen = np.concatenate([hidden, *(view(hidden) for view in views)], axis=1)
            hidden += self._layer(depth, np.rint(seen, out=seen))
        weights, bias = self.layers[-1]
        scores: Floats = (hidden @ weights + bias) * (self.sharpness / ACTIVATION_STEPS)
        return scores

    def _layer(self, depth: int, inputs: Floats) -> Floats:
        weights, bias = self.layers[depth]
        outputs: Floats = inputs @ weights
        outputs += bias
        return np.rint(np.maximum(outputs, 0, out=outputs), out=outputs)

    def _pool(self, bag: Bag, place: int) -> Floats:
        sums = self.table.take(bag.slots(place, len(self.table)), axis=0).sum(axis=0, dtype=np.int16)
        if bag.counts is not None:
            sums = np.add.reduceat(sums, np.cumsum(bag.counts) - bag.counts, dtype=np.int32)
        pooled: Floats = sums.astype(np.float32) * (bag.row_weights() * self.scale)[:, None]
        return pooled
