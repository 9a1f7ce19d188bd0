"""What each sentence of a post does, such as tell a symptom, advise or thank, and what that says of the post's act.

A small network reads the sentences one by one, where the wording model reads a post as one bag. They err in
different places.
"""

from collections.abc import Sequence
from typing import Final, NamedTuple

import numpy as np

from danraku.models.arrays import Flags, Indices, changes, run_bounds, runs
from danraku.models.dialogue.turn import Turn
from danraku.models.dialogue.wording import ROLES
from danraku.models.network import Bag, Context, Floats, Network, Rows, around, softmax, stack_measures
from danraku.models.units import Hashes, Units
from danraku.models.zone_features import closeness, size

PURPOSES: Final = "BSQWPRAXFOKNTYLDG"
"""labels/README.md explains the letters. The network scores each of these, and then each act."""


class Sentences(NamedTuple):
    """Of a batch of posts. A post with none has an empty one."""

    rows: Rows
    opens_post: Flags

    @property
    def act_weights(self) -> Floats:
        """A column: what each sentence counts for in its post's act. Long posts say a little more than short ones."""
        counts = runs(self.opens_post)[1]
        return (counts.repeat(counts) ** -0.8).astype(np.float32)[:, None]

    def act_scores(self, scores: Floats) -> Floats:
        sums: Floats = np.add.reduceat(scores[:, len(PURPOSES) :] * self.act_weights, runs(self.opens_post)[0])
        return sums


def sentences_of(turns: Sequence[Turn], roles: Hashes) -> Sentences:
    texts = [turn.sentences or [""] for turn in turns]
    units = Units([sentence for each in texts for sentence in each])
    post: Indices = np.repeat(np.arange(len(turns)), list(map(len, texts)))
    opens, index, kinds = changes(post), np.arange(len(post)), units.characters_by_kind()
    first, last = run_bounds(opens)
    measures = [
        roles[post, None] == np.arange(ROLES),
        *map(closeness, (index - first, last - index)),
        *map(size, (last - first, units.count)),
        kinds / (kinds.sum(axis=1, keepdims=True) + 1),
    ]
    bags = [
        Bag(units.grams[:3], units.count),
        Bag(units.edge(units.start, units.end, 5, 1)),
        Bag(units.edge(units.start, units.end, 10, 0, backwards=True)),
    ]
    contexts = [Context(post, around(post)), Context(post, [], [opens])]
    return Sentences(Rows(bags, stack_measures(measures), contexts), opens)


class Purposes:
    """A row for each post."""

    def __init__(self, table: Floats) -> None:
        self.table = table
        self.overall: Floats = table[:, : 2 * len(PURPOSES)]
        """The mean and the highest probability of each purpose among its sentences."""
        self.act_scores: Floats = table[:, 4 * len(PURPOSES) :]


def purpose_table(network: Network, sentences: Sentences) -> Floats:
    """The mean and highest probabilities, those of the first and last sentence, and the scores of the acts."""
    scores = network.scores(sentences.rows)
    shares, (firsts, counts) = softmax(scores[:, : len(PURPOSES)]), runs(sentences.opens_post)
    overall = (np.add.reduceat(shares, firsts) / counts[:, None], np.maximum.reduceat(shares, firsts))
    ends = (shares[firsts], shares[firsts + counts - 1])
    return np.hstack([*overall, *ends, sentences.act_scores(scores)], dtype=np.float32)
