"""The small neural network behind zones, breaks and key sentences. It scores rows: lines, breaks or sentences.

A row is some bags of hashed features and some measures. The bags are looked up in a table of vectors and pooled;
residual layers then mix each row with its context, such as the rows above and below it.

Weights and activations lie on a grid coarse enough that every float32 sum is exact. A row therefore gets the very
same score alone or in a batch, whatever the order in which a BLAS adds.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from danraku.models.arrays import Flags, Indices, runs
from danraku.models.units import Hashes
from danraku.models.weights import Arrays

Floats = NDArray[np.float32]

ACTIVATION_STEPS = np.float32(64)
WEIGHT_STEPS = np.float32(512)
_ROWS_IN_CACHE = 384
_SIGN_BITS = np.uint64(0x8000_8000_8000_8000)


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
        counts = np.ones(self.hashes.shape[1], np.float32) if self.counts is None else self.counts.astype(np.float32)
        weights: Floats = np.reciprocal(np.sqrt(counts * len(self.hashes)))
        return weights


class Context:
    """What each row sees in one layer: itself, some other rows of its message, and the means of some of its groups."""

    def __init__(self, message: Indices, others: Sequence[Indices], group_starts: Sequence[Flags] = ()) -> None:
        count = len(message)
        self.groups = [runs(starts) for starts in group_starts]
        # `sources` index the rows, then one row of zeros that stands for none, then the groups' means.
        columns = [np.arange(count)]
        for other in others:
            is_there = (other >= 0) & (other < count) & (message.take(other, mode="clip") == message)
            columns.append(np.where(is_there, other, count))
        self.size = count + 1
        for _, counts in self.groups:
            columns.append(np.arange(self.size, self.size + len(counts)).repeat(counts))
            self.size += len(counts)
        self.sources: Indices = np.array(columns).T.copy()

    def stacked(self, hidden: Floats) -> Floats:
        """What `sources` index."""
        means = [np.add.reduceat(hidden, starts) / counts[:, None].astype(np.float32) for starts, counts in self.groups]
        rows: Floats = np.concatenate([hidden, np.zeros_like(hidden[:1]), *means])
        return rows

    def seen(self, stacked: Floats, rows: slice = slice(None)) -> Floats:
        return stacked.take(self.sources[rows], axis=0).reshape(-1, self.sources.shape[1] * stacked.shape[1])


def around(message: Indices, distance: int = 1) -> list[Indices]:
    """The rows so far above and below each."""
    index = np.arange(len(message))
    return [index - distance, index + distance]


@dataclass(slots=True)
class Rows:
    bags: list[Bag]
    measures: Floats
    contexts: Sequence[Context]
    """One for each residual layer."""
    is_japanese: Flags | bool = False
    """Where it is given, the two languages are calibrated apart."""

    def by_language(self, pair: Floats) -> Floats:
        """For each row, the first value or, in Japanese, the second."""
        column: Floats = np.where(self.is_japanese, pair[1], pair[0]).reshape(-1, 1)
        return column


def stack_measures(columns: Sequence[NDArray[np.generic]]) -> Floats:
    """Each column is one value, or several, for each row."""
    # Stacked across and then turned, since writing one column at a time would touch every cache line each time.
    return np.concatenate([column[None] if column.ndim == 1 else column.T for column in columns], dtype=np.float32).T


def softmax(scores: Floats) -> Floats:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: Floats = powers / powers.sum(axis=-1, keepdims=True)
    return shares


def sigmoid(scores: Floats) -> Floats:
    return (0.5 + 0.5 * np.tanh(scores / 2)).astype(np.float32)


def _sum_runs(vectors: NDArray[np.int16], counts: Indices) -> NDArray[np.int16]:
    """Adds four columns at a time as one 64-bit number, since `reduceat` goes column by column.

    Flipping a lane's sign bit adds 2**15 to it. Taking that off the whole number borrows as a negative lane should.
    """
    lanes = vectors.view(np.uint64) ^ _SIGN_BITS
    lanes -= _SIGN_BITS
    sums = np.add.reduceat(lanes, counts.cumsum() - counts) + _SIGN_BITS
    return (sums ^ _SIGN_BITS).view(np.int16)


class Network:
    """`arrays` holds `table` (int8) with its `scale`; `weights0`, `bias0`, … for each layer, the output last;
    `sharpness`, which calibrates the scores; and `usual`, the mean of the inputs in training.
    """

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self.table: NDArray[np.int8] = arrays["table"]
        self.scale = np.float32(arrays["scale"])
        self.sharpness: Floats = arrays["sharpness"]
        self.layers: list[tuple[Floats, Floats]] = [
            ((arrays[f"weights{depth}"] / WEIGHT_STEPS).astype(np.float32), arrays[f"bias{depth}"].astype(np.float32))
            for depth in range(sum(name.startswith("weights") for name in arrays))
        ]

    def scores(self, rows: Rows) -> Floats:
        return self.scores_from(self.inputs(rows), rows)

    def inputs(self, rows: Rows) -> Floats:
        """The pooled bags and then the measures, counted in activation steps."""
        pooled = [self._pool(bag, place) for place, bag in enumerate(rows.bags)]
        width = sum(part.shape[1] for part in pooled) + rows.measures.shape[1]
        inputs = np.concatenate([*pooled, rows.measures], axis=1, out=np.empty((len(rows.measures), width), np.float32))
        inputs *= ACTIVATION_STEPS
        np.rint(inputs, out=inputs)
        return inputs

    def scores_from(self, inputs: Floats, rows: Rows) -> Floats:
        hidden = self._layer(0, inputs)
        for depth, context in enumerate(rows.contexts, 1):
            stacked = context.stacked(hidden)
            np.rint(stacked[len(hidden) :], out=stacked[len(hidden) :])
            for start in range(0, len(hidden), _ROWS_IN_CACHE):
                some = slice(start, start + _ROWS_IN_CACHE)
                hidden[some] += self._layer(depth, context.seen(stacked, some))
        weights, bias = self.layers[-1]
        scores: Floats = (hidden @ weights + bias) * (rows.by_language(self.sharpness) / ACTIVATION_STEPS)
        return scores

    def _layer(self, depth: int, inputs: Floats) -> Floats:
        weights, bias = self.layers[depth]
        outputs: Floats = inputs @ weights
        outputs += bias
        return np.rint(np.maximum(outputs, 0, out=outputs), out=outputs)

    def _pool(self, bag: Bag, place: int) -> Floats:
        first, *others = self.table.take(bag.slots(place, len(self.table)), axis=0)
        sums = first.astype(np.int16)
        for vectors in others:
            sums += vectors
        if bag.counts is not None:
            sums = _sum_runs(sums, bag.counts)
        pooled: Floats = sums.astype(np.float32) * (bag.row_weights() * self.scale)[:, None]
        return pooled
