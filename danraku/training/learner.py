"""Fits a `Network` by gradient descent in NumPy, from nothing or from a fitted one.

The table learns by Adagrad and the layers by Adam. `network()` rounds the result onto the grid that prediction needs.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csc_matrix, csr_matrix

from danraku.models.network import ACTIVATION_STEPS, WEIGHT_STEPS, Context, Floats, Network, Rows
from danraku.models.weights import Arrays

Gradient = Callable[[Floats], Floats]
"""From the rows' scores to the slope of the loss at each."""


@dataclass(frozen=True)
class Recipe:
    table_bits: int
    vector_size: int
    width: int
    outputs: int
    epochs: int
    batch: int = 32
    """Messages in a step."""
    table_rate: float = 0.1
    layer_rate: float = 0.003
    feature_dropout: float = 0.3
    input_dropout: float = 0.1
    hidden_dropout: float = 0.1
    weight_decay: float = 0.05
    table_damping: float = 3
    """Adagrad's starting sum. The higher it is, the less a feature seen once or twice can learn."""


def back_through(context: Context, slope: Floats) -> Floats:
    """From the slope at what the rows saw to the slope at the rows."""
    sources = context.sources.ravel()
    spread = csc_matrix(
        (np.ones(len(sources), np.float32), sources, np.arange(len(sources) + 1)), (context.size, len(sources))
    )
    sums = spread @ slope.reshape(len(sources), -1)
    total: Floats = sums[: len(slope)]
    start = len(slope) + 1
    for _, counts in context.groups:
        total += (sums[start : start + len(counts)] / counts[:, None].astype(np.float32)).repeat(counts, axis=0)
        start += len(counts)
    return total


class Learner:
    def __init__(self, recipe: Recipe, start: Network | None = None, seed: int = 0) -> None:
        self.recipe = recipe
        self._random = np.random.default_rng(seed)
        self._steps = 0
        self._parameters: list[Floats] = []
        self._moments: list[tuple[Floats, Floats]] = []
        self._sharpness = start.sharpness if start else np.ones(2, np.float32)
        self._usual = start.arrays["usual"] / ACTIVATION_STEPS if start else np.float32(0)
        if start:
            self._table = start.table * start.scale
            for weights, bias in start.layers:
                self._parameters += (weights.copy(), bias / ACTIVATION_STEPS)
        else:
            self._table = np.zeros((1 << recipe.table_bits, recipe.vector_size), np.float32)
        self._squares = np.full(len(self._table), recipe.table_damping, np.float32)

    def step(self, rows: Rows, gradient: Gradient, pace: float) -> None:
        """One update. `pace` scales the learning rates."""
        recipe = self.recipe
        slots, pooling = self._pooling(rows)
        pooled = (pooling @ self._table[slots]).reshape(len(rows.measures), -1)
        inputs = np.concatenate((pooled, rows.measures), axis=1)
        if not self._parameters:
            self._initialise(inputs.shape[1], rows)
        self._usual = self._usual + (inputs.mean(axis=0) - self._usual) / 100
        weights, biases = self._parameters[::2], self._parameters[1::2]

        input_mask = self._mask(inputs.shape, recipe.input_dropout)
        seen, gates = [inputs * input_mask], []
        hidden = np.zeros((len(inputs), len(biases[0])), np.float32)
        for depth, context in enumerate([*rows.contexts, None]):
            raw = seen[depth] @ weights[depth] + biases[depth]
            gates.append((raw > 0) * self._mask(raw.shape, recipe.hidden_dropout))
            hidden = hidden + raw * gates[depth]
            if context:
                seen.append(context.seen(context.stacked(hidden)))

        slope = gradient((hidden @ weights[-1] + biases[-1]) * rows.by_language(self._sharpness))
        slopes = [slope.sum(axis=0), hidden.T @ slope]
        hidden_slope = slope @ weights[-1].T
        for depth in reversed(range(len(gates))):
            slope = hidden_slope * gates[depth]
            slopes += (slope.sum(axis=0), seen[depth].T @ slope)
            slope = slope @ weights[depth].T
            if depth:
                hidden_slope += back_through(rows.contexts[depth - 1], slope)
        self._adam(slopes[::-1], pace)

        table_slope = pooling.T @ (slope * input_mask)[:, : pooled.shape[1]].reshape(-1, self._table.shape[1])
        self._squares[slots] += np.einsum("ij,ij->i", table_slope, table_slope)
        self._table[slots] -= table_slope * (pace * recipe.table_rate / np.sqrt(self._squares[slots]))[:, None]

    def network(self) -> Network:
        scale = np.float32(max(float(np.abs(self._table).max()), 1e-6) / 127)
        arrays: Arrays = {
            "table": np.rint(self._table / scale).astype(np.int8),
            "scale": np.array(scale),
            "sharpness": self._sharpness,
            "usual": np.rint(self._usual * ACTIVATION_STEPS).astype(np.float32),
        }
        for depth, (weights, bias) in enumerate(zip(self._parameters[::2], self._parameters[1::2], strict=True)):
            arrays[f"weights{depth}"] = np.rint(weights * WEIGHT_STEPS).astype(np.int16)
            arrays[f"bias{depth}"] = np.rint(bias * ACTIVATION_STEPS).astype(np.int16)
        return Network(arrays)

    def _pooling(self, rows: Rows) -> tuple[np.ndarray, csr_matrix]:
        """The table rows in use, and the matrix that pools them into one vector for each row and bag."""
        slots, targets, weights = [], [], []
        for place, bag in enumerate(rows.bags):
            row = np.arange(len(rows.measures))
            row = np.tile(row if bag.counts is None else np.repeat(row, bag.counts), len(bag.hashes))
            kept = self._random.random(len(row), np.float32) >= self.recipe.feature_dropout
            row = row[kept]
            slots.append(bag.slots(place, len(self._table)).ravel()[kept])
            targets.append(row * len(rows.bags) + place)
            weights.append(bag.row_weights()[row] / np.float32(1 - self.recipe.feature_dropout))
        used, columns = np.unique(np.concatenate(slots), return_inverse=True)
        shape = (len(rows.measures) * len(rows.bags), len(used))
        return used, csr_matrix((np.concatenate(weights), (np.concatenate(targets), columns)), shape=shape)

    def _mask(self, shape: tuple[int, ...], dropout: float) -> Floats:
        noise = np.frombuffer(self._random.bytes(shape[0] * shape[1]), np.uint8).reshape(shape)
        mask: Floats = (noise >= dropout * 256) * np.float32(1 / (1 - dropout))
        return mask

    def _initialise(self, inputs: int, rows: Rows) -> None:
        width = self.recipe.width
        shapes = [(inputs, width), *((width * context.sources.shape[1], width) for context in rows.contexts)]
        for depth, shape in enumerate([*shapes, (width, self.recipe.outputs)]):
            spread = (0.5 if 0 < depth < len(shapes) else 1) / np.sqrt(shape[0])
            self._parameters += (
                self._random.normal(0, spread, shape).astype(np.float32),
                np.zeros(shape[1], np.float32),
            )

    def _adam(self, slopes: list[Floats], pace: float) -> None:
        self._moments = self._moments or [(np.zeros_like(slope), np.zeros_like(slope)) for slope in slopes]
        self._steps += 1
        rate = pace * self.recipe.layer_rate
        corrected = rate * (1 - 0.99**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        for parameter, slope, (mean, square) in zip(self._parameters, slopes, self._moments, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope * slope - square)
            parameter *= 1 - rate * self.recipe.weight_decay
            parameter -= corrected * mean / (np.sqrt(square) + 1e-6)
