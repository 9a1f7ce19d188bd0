"""The default model: word-weighing networks and boosted trees, mixed and calibrated. It needs no context."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Final, Self

import numpy as np
from numpy.typing import NDArray

from danraku.models.equivalence.features import Description, batch_of, describe
from danraku.models.equivalence.network import network_scores
from danraku.models.equivalence.relations import BRIEFER, DETAILED, EQUIVALENT, MIRRORED, OTHER, Sentence
from danraku.models.equivalence.sentence import Analysis
from danraku.models.trees import Trees, softmax
from danraku.models.weights import SHIPPED, Arrays, load_arrays, part_of

PATH: Final = SHIPPED / "equivalence.npz"

Table = NDArray[np.float64]

# With calibrated probabilities, F1 is highest at a threshold of about half that F1.
EQUIVALENT_FROM: Final = 0.32
_RELATED_FROM: Final = 0.25
_SAME_LOG_ODDS: Final = 6.0
# However alike the rest is, sentences that contradict each other must never be folded into one.
_DESPITE_CONTRAST: Final = 0.2

analyse = lru_cache(maxsize=1024)(Analysis)


@dataclass(frozen=True)
class Model:
    networks: list[Arrays]
    trees: Trees
    calibration: Table
    """Weights of the columns of `evidence`, then a constant."""

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        stacked = part_of(arrays, "network.")
        networks = [dict(zip(stacked, parts, strict=True)) for parts in zip(*stacked.values(), strict=True)]
        return cls(networks, Trees.from_arrays(arrays, "trees."), arrays["calibration"])

    def to_arrays(self) -> Arrays:
        stacked = {f"network.{name}": np.stack([each[name] for each in self.networks]) for name in self.networks[0]}
        return stacked | self.trees.to_arrays("trees.") | {"calibration": self.calibration}

    def evidence(self, descriptions: Sequence[Description]) -> tuple[Table, Table]:
        """What speaks for `equivalent`, and how the other three relations share the rest."""
        batch = batch_of(descriptions)
        scores = network_scores(self.networks, batch).astype(np.float64)
        log_odds = scores[:, EQUIVALENT] - np.logaddexp.reduce(scores[:, BRIEFER:], axis=1)
        return np.column_stack([log_odds, self.trees.scores(batch.features)]), softmax(scores[:, BRIEFER:])

    def probabilities(self, descriptions: Sequence[Description]) -> Table:
        return calibrate(descriptions, *self.evidence(descriptions), self.calibration)


def calibrate(descriptions: Sequence[Description], evidence: Table, rest: Table, calibration: Table) -> Table:
    """The probabilities of the four relations, for the sentences in the order in which they were given."""
    log_odds = evidence @ calibration[:-1] + calibration[-1]
    log_odds[[each.same for each in descriptions]] = _SAME_LOG_ODDS
    equivalent = 0.5 + 0.5 * np.tanh(log_odds / 2)[:, None]
    table = np.hstack([equivalent, (1 - equivalent) * rest])
    related = table[:, :OTHER].sum(axis=1, keepdims=True)
    ceiling = np.where([[any(each.contrasts)] for each in descriptions], _DESPITE_CONTRAST, 1)
    table[:, :OTHER] *= ceiling / np.maximum(related, ceiling)
    table[:, OTHER] = 1 - table[:, :OTHER].sum(axis=1)
    return np.where([[each.mirrored] for each in descriptions], table[:, MIRRORED], table)


def decide(probabilities: Table) -> NDArray[np.intp]:
    """A rare relation is named below one half, which gives the best F1. The probability tells how sure it is."""
    related = np.where(probabilities[:, BRIEFER] > probabilities[:, DETAILED], BRIEFER, DETAILED)
    strength = probabilities[:, [BRIEFER, DETAILED]].max(axis=1)
    equivalent = probabilities[:, EQUIVALENT] >= np.maximum(EQUIVALENT_FROM, strength)
    return np.where(equivalent, EQUIVALENT, np.where(strength >= _RELATED_FROM, related, OTHER))


def judge(pairs: Sequence[tuple[Sentence, Sentence]]) -> tuple[NDArray[np.intp], Table]:
    """Each pair's relation, and the probabilities of all four."""
    table = get_model().probabilities([describe_texts(a.text, b.text) for a, b in pairs])
    return decide(table), table


def describe_texts(a: str, b: str) -> Description:
    return describe(analyse(a), analyse(b))


@cache
def get_model() -> Model:
    return Model.from_arrays(load_arrays(PATH))
