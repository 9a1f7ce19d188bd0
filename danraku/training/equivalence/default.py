"""Fits the default model for equivalent sentences. No pair with a sentence from a test thread takes part."""

from collections.abc import Sequence
from pathlib import Path
from typing import Final

import numpy as np
from sklearn.linear_model import LogisticRegression

from danraku.models.equivalence.default import PATH, Model, Table, calibrate, describe_texts
from danraku.models.equivalence.features import Description
from danraku.models.equivalence.relations import EQUIVALENT, MIRRORED, RELATIONS, Relation
from danraku.models.weights import save_arrays
from danraku.training.equivalence.pairs import Pair, Source, edits_of, folds, jsts_pairs, mail_pairs, written_pairs
from danraku.training.trees import fit_trees

_NETWORKS: Final = 5
_TREES: Final = {"max_iter": 250, "learning_rate": 0.05, "max_leaf_nodes": 12, "max_features": 0.2, "max_bins": 63}
_WEIGHTS: Final[dict[Source, float]] = {"edited": 0.5, "jsts": 0.7}
# Most mined pairs are `other`. And mail wants a low bar for `equivalent`, which would let too many captions pass.
_WEIGHTS_BY_RELATION: Final[dict[tuple[Source, Relation | None], float]] = {
    ("mined", "other"): 0.4,
    ("jsts", "equivalent"): 0.35,
}
_CLEARLY_UNLIKE: Final = 1.0
# The given pairs are the mix that the probabilities are meant for. The others only steady the fit.
_CALIBRATION_WEIGHTS: Final[dict[Source, float]] = {"given": 1, "own": 0.3, "jsts": 0.1}


def build(corpus: Path) -> None:
    """Rebuilds the shipped model, after the vectors and the thesaurus. Needs PyTorch."""
    pairs = training_pairs(corpus)
    descriptions = [describe_texts(pair.a.text, pair.b.text) for pair in pairs]
    calibration, _ = cross_validate(pairs, descriptions)
    save_arrays(PATH, _fit(pairs, descriptions, _NETWORKS, calibration).to_arrays())


def training_pairs(corpus: Path) -> list[Pair]:
    japanese, english = (
        [p for p in mail_pairs(corpus, name, mined=True) if not p.held_out] for name in ("ja-sakura", "en-r-help")
    )
    captions = [
        pair
        for index, pair in enumerate(jsts_pairs(corpus, "train"))
        if (pair.similarity or 0) > _CLEARLY_UNLIKE or index % 4 == 0
    ]
    return [*japanese, *english, *edits_of(japanese), *edits_of(english), *written_pairs(), *captions]


def cross_validate(pairs: Sequence[Pair], descriptions: Sequence[Description]) -> tuple[Table, Table]:
    """The calibration, and each pair's probabilities by a model that saw neither it nor its later sentence's thread."""
    evidence, rest = np.zeros((len(pairs), 2)), np.zeros((len(pairs), 3))
    for fitted, scored in folds(pairs):
        model = _fit([pairs[at] for at in fitted], [descriptions[at] for at in fitted], 2, np.empty(0))
        evidence[scored], rest[scored] = model.evidence([descriptions[at] for at in scored])
    weights = [
        _CALIBRATION_WEIGHTS.get(pair.source, 0) * (pair.relation is not None and not each.same)
        for pair, each in zip(pairs, descriptions, strict=True)
    ]
    regression = LogisticRegression().fit(evidence, [pair.relation == "equivalent" for pair in pairs], weights)
    calibration = np.append(regression.coef_, regression.intercept_)
    return calibration, calibrate(descriptions, evidence, rest, calibration)


def _fit(pairs: Sequence[Pair], descriptions: Sequence[Description], networks: int, calibration: Table) -> Model:
    from danraku.training.equivalence.network import fit_network

    targets = np.array([_target(pair, each) for pair, each in zip(pairs, descriptions, strict=True)], dtype=np.float32)
    weights = np.array([_weight(pair) for pair in pairs])
    decided = np.array([pair.relation is not None for pair in pairs])
    features = np.array([each.features for each in descriptions])
    trees = fit_trees(features[decided], targets[decided, EQUIVALENT] > 0.5, weights[decided], **_TREES)
    return Model([fit_network(descriptions, targets, weights, seed) for seed in range(networks)], trees, calibration)


def _weight(pair: Pair) -> float:
    return _WEIGHTS_BY_RELATION.get((pair.source, pair.relation), _WEIGHTS.get(pair.source, 1))


def _target(pair: Pair, description: Description) -> Table:
    if pair.similarity is not None:
        equivalent = 1 / (1 + np.exp(4 * (3.7 - pair.similarity)))
        return np.array([equivalent, 0, 0, 1 - equivalent])
    target = np.array([relation == pair.relation for relation in RELATIONS], dtype=np.float64)
    return target[MIRRORED] if description.mirrored else target
