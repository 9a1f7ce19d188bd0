"""Learns a list's habits of layout, such as a new paragraph after each code block, from a few corrected breaks.

A sparse logistic regression on the measures (zones, lengths, place) corrects the break network's score. With few
labels that finds such a habit far better than tuning the network does. It then joins the network as one more unit.

Whether there is a habit at all is told by how much of the corrections the regression explains. A few held-back
corrections cannot tell: they are too noisy, and often miss a habit that is there.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from danraku.models.network import ACTIVATION_STEPS, WEIGHT_STEPS, Network
from danraku.models.text_model import TextModel
from danraku.training.labels import Example
from danraku.training.tasks import labelled_breaks

Table = NDArray[np.float64]

SILENT_WEIGHT = 3
"""A verdict that was left as it was stands also for the mail that needed no correction at all."""
_SPARSENESS = 5
_LEAST_EVIDENCE, _EVIDENCE_A_CORRECTION = 5, 0.25
"""In penalised log likelihood. Corrections of a habit mostly give 0.5 to 1 each, and others less than 0.25."""
_LIFT = 100
"""Keeps the new unit above zero, where it is linear."""


def with_layout_habits(model: TextModel, examples: Sequence[Example]) -> Network | None:
    """None if the labels show no habit."""
    network, breaks = model.breaks, labelled_breaks(examples, model.zones)
    if breaks is None:
        return None
    rows, joined, count = breaks.rows, breaks.joined[:, 0], breaks.rows.measures.shape[1]
    scores, is_silent = network.scores(rows), np.isnan(joined)
    wanted, weights = np.where(is_silent, scores[:, 0] > 0, joined == 1), np.where(is_silent, SILENT_WEIGHT, 1)
    usual = network.arrays["usual"][-count:] / ACTIVATION_STEPS
    sharpness = float(rows.by_language(network.sharpness).mean())
    table, offsets = (rows.measures - usual).astype(np.float64), scores[:, 0].astype(np.float64)
    found, evidence = _sparse_fit(table, offsets, wanted, weights)
    if evidence < _LEAST_EVIDENCE + _EVIDENCE_A_CORRECTION * (wanted != (offsets > 0)).sum():
        return None
    return _with_unit(network, found / sharpness, float(-usual @ found) / sharpness)


def _sparse_fit(table: Table, offsets: Table, wanted: NDArray[np.bool_], weights: Table) -> tuple[Table, float]:
    """The coefficients, and how far they lower the loss.

    Each is a positive part less a negative one, which makes their L1 penalty smooth.
    """
    signed = np.hstack((table, -table))

    def loss(parts: Table) -> tuple[float, Table]:
        log_odds = offsets + signed @ parts
        value = weights @ np.logaddexp(0, np.where(wanted, -log_odds, log_odds)) + _SPARSENESS * parts.sum()
        return value, signed.T @ (weights * (expit(log_odds) - wanted)) + _SPARSENESS

    start = np.zeros(signed.shape[1])
    best = minimize(loss, start, jac=True, method="L-BFGS-B", bounds=[(0, None)] * len(start))
    return np.subtract(*np.split(best.x, 2)), loss(start)[0] - best.fun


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
