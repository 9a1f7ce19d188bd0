"""Fits the paper's two learners. Fitting is deterministic."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, cross_val_predict
from sklearn.svm import LinearSVC

from danraku.models.connectivity.features import FeatureSet, features_of
from danraku.models.connectivity.linear import Learner, LinearModel, hash_of
from danraku.training.connectivity.samples import Sample

_FEWEST_THREADS = 3
"""A rarer feature says little, and may be someone's name or address."""
_CALIBRATION_FOLDS = 5


def classifier(learner: Learner, cost: float = 1) -> Any:
    """The paper's polynomial kernel of degree 1 is a linear SVM, and maximum entropy is logistic regression."""
    if learner == "svm":
        return LinearSVC(C=cost, loss="hinge", tol=0.01, max_iter=100_000, random_state=0)
    return LogisticRegression(C=cost, solver="liblinear", dual=True, tol=0.01, max_iter=100_000, random_state=0)


def fit_model(learner: Learner, samples: Sequence[Sample], families: FeatureSet, cost: float) -> LinearModel:
    rows = [list(map(hash_of, features_of(sample.gap, families))) for sample in samples]
    joined, groups = [sample.joined for sample in samples], [sample.group for sample in samples]
    known = _widespread(rows, groups)
    matrix = CountVectorizer(analyzer=iter, vocabulary=known, dtype=np.float64).transform(rows)
    fitted = classifier(learner, cost).fit(matrix, joined)
    slope, offset = 1.0, 0.0
    if learner == "svm":
        # Platt's scaling, fitted on the scores of held-out threads, and then folded into the weights.
        folds = GroupKFold(_CALIBRATION_FOLDS)
        scores = cross_val_predict(fitted, matrix, joined, groups=groups, cv=folds, method="decision_function")
        scaling = LogisticRegression().fit(scores[:, None], joined)
        slope, offset = scaling.coef_.item(), scaling.intercept_.item()
    weights = dict(zip(known, (slope * fitted.coef_[0]).tolist(), strict=True))
    return LinearModel(families, weights, slope * fitted.intercept_.item() + offset)


def _widespread(rows: Sequence[list[int]], groups: Sequence[str]) -> list[int]:
    by_group: dict[str, set[int]] = defaultdict(set)
    for row, group in zip(rows, groups, strict=True):
        by_group[group].update(row)
    counts = Counter(feature for features in by_group.values() for feature in features)
    return sorted(feature for feature, count in counts.items() if count >= _FEWEST_THREADS)
