"""Fits scikit-learn's histogram boosting and turns it into `Trees`, which predict the same without scikit-learn."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.ensemble import HistGradientBoostingClassifier

from danraku.models.trees import Trees


def fit_trees(rows: ArrayLike, labels: ArrayLike, weights: ArrayLike | None = None, **settings: Any) -> Trees:
    """`settings` are those of HistGradientBoostingClassifier. The same data give the same trees."""
    model = HistGradientBoostingClassifier(**{"early_stopping": False, "random_state": 0, **settings})
    return export_trees(model.fit(np.asarray(rows, dtype=np.float32), labels, sample_weight=weights))


def export_trees(model: HistGradientBoostingClassifier) -> Trees:
    """The trees of a fitted model. They read rows as float32, so fit on float32. No categorical features."""
    # scikit-learn has no public view of these trees; the tests compare our predictions with its own.
    tables = [predictor.nodes for round_ in model._predictors for predictor in round_]
    if any(table["is_categorical"].any() for table in tables):
        raise ValueError("categorical features cannot be exported: code them as numbers")
    roots = np.cumsum([0, *map(len, tables)])[:-1]
    ordered, left = [], []
    for root, table in zip(roots, tables, strict=True):
        queue = [0]
        for place, node in enumerate(queue):
            if table["is_leaf"][node]:
                left.append(root + place)
            else:
                left.append(root + len(queue))
                queue += [table["left"][node], table["right"][node]]
        ordered.append(table[queue])
    nodes = np.concatenate(ordered)
    leaf = nodes["is_leaf"].astype(bool)
    exact = np.where(leaf, np.inf, nodes["num_threshold"])
    # Rounding down keeps every float32 value on the side that it was on.
    threshold = exact.astype(np.float32)
    threshold[threshold > exact] = np.nextafter(threshold[threshold > exact], np.float32(-np.inf))
    return Trees(
        feature=np.where(leaf, 0, nodes["feature_idx"]).astype(np.int32),
        threshold=threshold,
        missing_right=~leaf & (nodes["missing_go_to_left"] == 0),
        left=np.array(left, dtype=np.int32),
        value=np.where(leaf, nodes["value"], 0).astype(np.float32),
        roots=roots.astype(np.int32),
        baseline=np.ravel(model._baseline_prediction).astype(np.float64),
        depth=np.array([table["depth"].max() for table in tables], dtype=np.int32),
    )
