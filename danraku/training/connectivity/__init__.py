"""Trains the SVM and the maximum entropy model of Nishimura et al., and repeats their experiments."""

from pathlib import Path
from typing import get_args

from danraku.models.connectivity.features import SETS, without
from danraku.models.connectivity.linear import Learner, shipped_model, shipped_path
from danraku.models.tokenizer import get_tokenizer
from danraku.training.connectivity.learners import fit_model
from danraku.training.connectivity.samples import samples_of
from danraku.training.corpus import ArchiveName, archive

# Chosen on the dev split. A filter sees a mail before any reply to it, so it cannot have s6.
_FAMILIES = without(SETS["s14"], "s6")
_COSTS: dict[Learner, float] = {"svm": 0.03, "mem": 0.1}


def build(corpus: Path) -> None:
    """Rebuilds both shipped models from the train and dev splits of the Japanese and the English mail."""
    samples = [
        sample
        for name in get_args(ArchiveName)
        for example in archive(corpus, name)
        if example.split != "test"
        for sample in samples_of(example, get_tokenizer())
    ]
    for learner, cost in _COSTS.items():
        fit_model(learner, samples, _FAMILIES, cost).save(shipped_path(learner))
    shipped_model.cache_clear()
