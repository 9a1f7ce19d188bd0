"""The experiments of section 4.4: ten folds split by mail, with the paper's cost of 1 and every feature kept."""

from collections.abc import Sequence
from typing import Final, Literal, NamedTuple, get_args

import numpy as np
from scipy.sparse import hstack
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from danraku.models.arrays import Flags
from danraku.models.connectivity.features import FAMILIES, FeatureSet
from danraku.models.connectivity.linear import Learner
from danraku.training.connectivity.learners import classifier
from danraku.training.connectivity.samples import Sample

Experiment = Literal["1-1", "1-2", "2"]
"""1-1 learns and tests beside key sentences; 1-2 tests there but learns from all breaks; 2 uses all for both."""
EXPERIMENTS: Final[tuple[Experiment, ...]] = get_args(Experiment)
FOLDS: Final = 10


class Trial(NamedTuple):
    experiment: Experiment
    learner: Learner
    families: FeatureSet


class Outcome(NamedTuple):
    """Counts of breaks, by the label and then by the verdict."""

    keep_kept: int
    keep_joined: int
    join_kept: int
    join_joined: int

    @staticmethod
    def of(labelled: Flags, judged: Flags) -> "Outcome":
        return Outcome(*np.bincount(2 * labelled + judged, minlength=4).tolist())

    @property
    def accuracy(self) -> float:
        return (self.keep_kept + self.join_joined) / sum(self)

    @property
    def precision(self) -> float:
        return self.join_joined / max(1, self.join_joined + self.keep_joined)

    @property
    def recall(self) -> float:
        return self.join_joined / max(1, self.join_joined + self.join_kept)

    @property
    def f1(self) -> float:
        return 2 * self.join_joined / max(1, 2 * self.join_joined + self.keep_joined + self.join_kept)


class CrossValidation:
    """Features are found once, and experiments 1-2 and 2 share their fits."""

    def __init__(self, samples: Sequence[Sample], jobs: int) -> None:
        self.joined: Flags = np.array([sample.joined for sample in samples])
        self.beside_key: Flags = np.array([sample.beside_key for sample in samples])
        self.fold = np.unique([sample.group for sample in samples], return_inverse=True)[1] % FOLDS
        # A column that only test mails fill gets no weight, so one vocabulary for all folds leaks nothing.
        self.matrices = {
            name: CountVectorizer(analyzer=family, dtype=np.float64).fit_transform([sample.gap for sample in samples])
            for name, family in FAMILIES.items()
        }
        self._jobs = jobs
        self._verdicts: dict[tuple[bool, Learner, FeatureSet], Flags] = {}

    def outcome(self, trial: Trial) -> Outcome:
        tested = slice(None) if trial.experiment == "2" else self.beside_key
        return Outcome.of(self.joined[tested], self._held_out_verdicts(trial)[tested])

    def _held_out_verdicts(self, trial: Trial) -> Flags:
        key_only = trial.experiment == "1-1"
        setting = (key_only, trial.learner, trial.families)
        if setting not in self._verdicts:
            used = self.beside_key if key_only else np.ones_like(self.joined)
            matrix = hstack([self.matrices[name] for name in trial.families], format="csr")
            verdicts = self._verdicts[setting] = np.zeros_like(self.joined)
            # The folds run in joblib's processes: threads would share liblinear's random numbers.
            verdicts[used] = cross_val_predict(
                classifier(trial.learner),
                matrix[used],
                self.joined[used],
                cv=PredefinedSplit(self.fold[used]),
                n_jobs=self._jobs,
            )
        return self._verdicts[setting]
