"""Fits the network of `danraku.models.equivalence.network`. Needs PyTorch."""

from collections.abc import Sequence
from typing import Final

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from danraku.models.equivalence.features import Description, batch_of
from danraku.models.equivalence.network import Batch, squash
from danraku.models.vectors import Matrix
from danraku.models.weights import Arrays

_WORD_UNITS, _PAIR_UNITS = 32, 64
_EPOCHS, _BATCH, _WARM_UP = 8, 64, 30
_RATE, _DECAY, _DROPOUT = 4e-3, 0.1, 0.2
# The vectors' many columns would drown the few that tell how a word is matched.
_MATCH_COLUMNS: Final = 16


class _Network:
    def __init__(self, word_columns: int, features: Matrix) -> None:
        self.word = nn.Linear(word_columns, _WORD_UNITS)
        nn.init.uniform_(self.word.weight[:, :_MATCH_COLUMNS], -0.5, 0.5)
        self.window = nn.Linear(3 * _WORD_UNITS, _WORD_UNITS)
        self.pair = nn.Linear(4 * _WORD_UNITS + features.shape[1], _PAIR_UNITS)
        self.out = nn.Linear(_PAIR_UNITS, 4)
        self.layers = nn.ModuleDict({"word": self.word, "window": self.window, "pair": self.pair, "out": self.out})
        self.mean, self.spread = features.mean(axis=0), features.std(axis=0) + 0.05

    def scores(self, batch: Batch) -> Tensor:
        words, sentence = torch.from_numpy(batch.words), torch.repeat_interleave(torch.from_numpy(batch.lengths))
        hidden = self.word(words).relu()
        adjacent = (sentence[1:] == sentence[:-1])[:, None]
        before = functional.pad(hidden[:-1] * adjacent, (0, 0, 1, 0))
        after = functional.pad(hidden[1:] * adjacent, (0, 0, 0, 1))
        hidden = hidden + self.window(torch.hstack([before, hidden, after])).relu()
        weighted = torch.hstack([hidden * (1 - words[:, :1]), hidden * words[:, :1]])
        sums = torch.zeros(len(batch.lengths), 2 * _WORD_UNITS).index_add(0, sentence, weighted).log1p()
        standard = torch.from_numpy((squash(batch.features) - self.mean) / self.spread)
        inputs = functional.dropout(torch.hstack([sums.view(len(standard), -1), standard]), _DROPOUT)
        scores: Tensor = self.out(functional.dropout(self.pair(inputs).relu(), _DROPOUT))
        return scores


def fit_network(descriptions: Sequence[Description], targets: Matrix, shares: NDArray[np.float64], seed: int) -> Arrays:
    """`targets` are the four relations' probabilities. A pair takes part in its share of the epochs."""
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    network = _Network(descriptions[0].words[0].shape[1], squash(np.array([each.features for each in descriptions])))
    optimiser = torch.optim.AdamW(network.layers.parameters(), weight_decay=_DECAY, fused=True)
    order = np.concatenate(
        [random.permutation(np.flatnonzero(random.random(len(shares)) < shares)) for _ in range(_EPOCHS)]
    )
    for step, start in enumerate(range(0, len(order), _BATCH), 1):
        chosen = order[start : start + _BATCH]
        optimiser.param_groups[0]["lr"] = _RATE * min(step / _WARM_UP, 1 - start / len(order))
        optimiser.zero_grad()
        scores = network.scores(batch_of([descriptions[index] for index in chosen]))
        torch.autograd.backward(functional.cross_entropy(scores, torch.from_numpy(targets[chosen])))
        optimiser.step()
    weights = {name: tensor.numpy() for name, tensor in network.layers.state_dict().items()}
    return weights | {"mean": network.mean, "spread": network.spread}
