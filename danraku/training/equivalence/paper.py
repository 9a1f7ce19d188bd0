"""The experiments of Miyabe, Takamura and Okumura (section 5), and the fitting of their models for `compare`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Final

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from danraku.models.arrays import Flags, Indices
from danraku.models.equivalence.paper import (
    BANDS,
    BASELINE_COSINE,
    PATH,
    Band,
    Floats,
    Route,
    Stage,
    band_of,
    families_of,
    feature_key,
    feature_matrix,
    kernel,
    route_of,
    stages_of,
)
from danraku.models.equivalence.paper_features import BASIC, FAMILIES, FINE, paper_features, word_cosine
from danraku.models.equivalence.relations import Method, Sentence
from danraku.models.weights import Arrays, save_arrays
from danraku.training.equivalence.pairs import Pair, folds, mail_pairs

Families = tuple[str, ...]
Selection = dict[Route, Families]

ROUTES: Final = [Route(band, coarse_to_fine) for band in (*BANDS, "all") for coarse_to_fine in (True, False)]
ALL_FEATURES: Final[Selection] = dict.fromkeys(ROUTES, BASIC)
MOST_DROPPED: Final = 4
_SOFT_MARGIN: Final[dict[Stage, float]] = {"direct": 10, "coarse": 1, "fine": 10}


class Study:
    """Five-fold trials on one set of pairs."""

    def __init__(self, pairs: Sequence[Pair]) -> None:
        features = [paper_features(pair.a, pair.b) for pair in pairs]
        self.keys = np.array(sorted({feature_key(feature) for each in features for feature in each}))
        self.rows = feature_matrix(features, self.keys)
        self.cosines = np.array([word_cosine(pair.a.text, pair.b.text) for pair in pairs])
        self.bands = np.array(list(map(band_of, self.cosines.tolist())))
        self.equivalent = np.array([pair.relation == "equivalent" for pair in pairs])
        self.related = np.array([pair.relation != "other" for pair in pairs])
        self._folds = list(folds(pairs))
        self._margins: dict[tuple[Band, Stage, Families], Floats] = {}

    def predict(self, method: Method, selection: Selection) -> Flags:
        """Which pairs are judged equivalent, each by machines fitted on the other folds."""
        if method == "baseline":
            return self.cosines >= BASELINE_COSINE
        routes = {band: route_of(method, band) for band in BANDS}
        found = [self._accepted(route, selection[route]) & (self.bands == band) for band, route in routes.items()]
        return np.asarray(np.any(found, axis=0))

    def select(self, most_dropped: int = MOST_DROPPED) -> Selection:
        """The effective features of each route, by section 5.1.

        A family is ineffective if F rises without it. Every combination of the `most_dropped` worst is then left out.
        """
        return {route: self._select(route, most_dropped) for route in ROUTES}

    def machines(self, selection: Selection) -> Iterator[tuple[str, NDArray[np.generic]]]:
        """The arrays of every machine, fitted on all the pairs."""
        yield from {"keys": self.keys, "columns": self.rows.indices, "starts": self.rows.indptr}.items()
        for route in ROUTES:
            for stage in stages_of(route):
                name, families = f"{route.band}.{stage}", FINE if stage == "fine" else selection[route]
                chosen, wanted = self._learnt_from(route.band, stage)
                machine = _fit(stage, self._kernel(stage, families, chosen), wanted[chosen])
                unseen = self._cross_validate(route.band, stage, families)[chosen]
                sigmoid = LogisticRegression().fit(unseen[:, None], wanted[chosen])
                yield f"{name}.families", np.array(list(map(FAMILIES.index, families)))
                yield f"{name}.support", chosen[machine.support_].astype(np.int32)
                yield f"{name}.weights", machine.dual_coef_[0]
                yield f"{name}.bias", machine.intercept_
                yield f"{name}.sigmoid", np.append(sigmoid.coef_, sigmoid.intercept_)

    def _select(self, route: Route, most_dropped: int) -> Families:
        members = self._members(route.band)

        def without(dropped: Families) -> Families:
            return tuple(family for family in BASIC if family not in dropped)

        def score(dropped: Families) -> float:
            found, wanted = self._accepted(route, without(dropped))[members], self.equivalent[members]
            return float(2 * (found & wanted).sum() / max(1, found.sum() + wanted.sum()))

        ineffective = [family for family in BASIC if score((family,)) > score(())]
        worst = sorted(ineffective, key=lambda family: -score((family,)))[:most_dropped]
        return without(max((some for size in range(len(worst) + 1) for some in combinations(worst, size)), key=score))

    def _accepted(self, route: Route, families: Families) -> Flags:
        steps = [self._cross_validate(route.band, s, FINE if s == "fine" else families) for s in stages_of(route)]
        accepted: Flags = np.min(steps, axis=0) >= 0
        return accepted

    def _cross_validate(self, band: Band, stage: Stage, families: Families) -> Floats:
        if (band, stage, families) not in self._margins:
            members = self._members(band)
            chosen, wanted = self._learnt_from(band, stage)
            gram, margins = self._kernel(stage, families, members), np.full(len(self.bands), -1.0)
            for fitted, scored in self._folds:
                known = np.flatnonzero(np.isin(members, np.intersect1d(chosen, fitted)))
                unseen, labels = np.flatnonzero(np.isin(members, scored)), wanted[members[known]]
                if labels.all() or not labels.any():
                    margins[members[unseen]] = 1 if labels.any() else -1
                elif len(unseen):
                    machine = _fit(stage, gram[np.ix_(known, known)], labels)
                    margins[members[unseen]] = machine.decision_function(gram[np.ix_(unseen, known)])
            self._margins[band, stage, families] = margins
        return self._margins[band, stage, families]

    def _members(self, band: Band) -> Indices:
        return np.flatnonzero((self.bands == band) | (band == "all"))

    def _learnt_from(self, band: Band, stage: Stage) -> tuple[Indices, Flags]:
        """The pairs that a machine learns from, and what it should accept."""
        members = self._members(band)
        if stage == "fine":
            return members[self.related[members]], self.equivalent
        return members, self.related if stage == "coarse" else self.equivalent

    def _kernel(self, stage: Stage, families: Families, members: Indices) -> Floats:
        rows = self.rows[members][:, np.isin(families_of(self.keys), list(map(FAMILIES.index, families)))]
        return kernel(stage, (rows @ rows.T).toarray())


def build(corpus: Path) -> None:
    """Rebuilds the shipped machines, after the vectors and the thesaurus. No test thread takes part."""
    pairs = [pair for pair in mail_pairs(corpus, "ja-sakura") if not pair.held_out]
    selection = Study([pair for pair in pairs if pair.source == "own"]).select()
    bare = [replace(pair, a=Sentence(pair.a.text), b=Sentence(pair.b.text)) for pair in pairs]
    arrays: Arrays = {}
    for variant, study in (("context", Study(pairs)), ("bare", Study(bare))):
        arrays |= {f"{variant}.{name}": array for name, array in study.machines(selection)}
    above = study.predict("baseline", selection)
    arrays["baseline"] = np.array([study.equivalent[~above].mean(), study.equivalent[above].mean()])
    save_arrays(PATH, arrays)


def _fit(stage: Stage, gram: Floats, labels: Flags) -> SVC:
    return SVC(C=_SOFT_MARGIN[stage], kernel="precomputed").fit(gram, labels)
