"""Learns a list's habits of layout, such as a new paragraph after each code block, from a few corrected breaks.

A sparse logistic regression on the measures (zones, lengths, place) corrects the break network's score. With few
labels that finds such a habit far better than tuning the network does. It then joins the network as one more unit.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from danraku.models.network import ACTIVATION_STEPS, WEIGHT_STEPS, Network
from danraku.models.text_model import TextModel
from danraku.training.labels import Example
from danraku.training.tasks import break_lesson

Table = NDArray[np.float64]

SILENT_WEIGHT = 3
"""A verdict that was left as it was stands also for the mail that needed no correction at all."""
_SPARSENESS = 5
_LIFT = 100
"""Keeps the new unit above zero, where it is linear."""


def with_layout_habits(model: TextModel, examples: Sequence[Example]) -> Network:
    network, lesson = model.breaks, break_lesson(examples, model.zones)
    if lesson is None:
        return network
    rows, count = lesson.rows, lesson.rows.measures.shape[1]
    scores = network.scores(rows)
    slopes = lesson.gradient(np.zeros_like(scores))[:, 0]
    wanted, weights = np.where(slopes, slopes < 0, scores[:, 0] > 0), np.where(slopes, 1, SILENT_WEIGHT)
    usual = network.arrays["usual"][-count:] / ACTIVATION_STEPS
    sharpness = float(rows.by_language(network.sharpness).mean())
    found = _sparse_fit((rows.measures - usual).astype(np.float64), scores[:, 0].astype(np.float64), wanted, weights)
    return _with_unit(network, found / sharpness, float(-usual @ found) / sharpness)


def _sparse_fit(table: Table, offsets: Table, wanted: NDArray[np.bool_], weights: Table) -> Table:
    """The coefficients are a positive part less a negative one, which makes their L1 penalty smooth."""
    signed = np.hstack((table, -table))

    def loss(parts: Table) -> tuple[float, Table]:
        log_odds = offsets + signed @ parts
        value = weights @ np.logaddexp(0, np.where(wanted, -log_odds, log_odds)) + _SPARSENESS * parts.sum()
        return value, signed.T @ (weights * (expit(log_odds) - wanted)) + _SPARSENESS

    start = np.zeros(signed.shape[1])
    parts = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=[(0, None)] * len(start)).x
    coefficients: Table = np.subtract(*np.split(parts, 2))
    return coefficients


def _with_unit(network: Network, coefficients: Table, bias: float) -> Network:
    """Adds a linear function of the last inputs to the output. The residual layers pass the new unit by."""
    arrays, last = dict(network.arrays), len(network.layers) - 1
    inputs, width = arrays["weights0"].shape
    column = np.pad(np.rint(coefficients * WEIGHT_STEPS), (inputs - len(coefficients), 0))
    arrays["weights0"] = np.column_stack((arrays["weights0"], column))
    arrays["bias0"] = np.append(arrays["bias0"], np.rint((bias + _LIFT) * ACTIVATION_STEPS))
    for depth in range(1, last):
        by_source = arrays[f"weights{depth}"].reshape(-1, width, width)
        arrays[f"weights{depth}"] = np.pad(by_source, ((0, 0), (0, 1), (0, 1))).reshape(-1, width + 1)
        arrays[f"bias{depth}"] = np.append(arrays[f"bias{depth}"], 0)
    arrays[f"weights{last}"] = np.vstack((arrays[f"weights{last}"], [WEIGHT_STEPS]))
    arrays[f"bias{last}"] = arrays[f"bias{last}"] - _LIFT * ACTIVATION_STEPS
    return Network(arrays)
