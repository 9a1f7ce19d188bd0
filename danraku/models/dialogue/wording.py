"""What a post's own words say, whatever stands around it: a linear model over hashed n-grams and cue phrases.

Its weights are integers, so a post's scores are exactly the same alone and in a batch.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Final

import numpy as np
from numpy.typing import NDArray

from danraku.models.arrays import Indices, ranges
from danraku.models.dialogue.cues import CUES, find_cues, unit_grams
from danraku.models.dialogue.turn import ACTS, Turn
from danraku.models.network import Floats
from danraku.models.units import Hashes, Units, mix

SCORES: Final = len(ACTS) + 3
OPENS, BEST, OWN_BEST = range(len(ACTS), SCORES)
"""After the acts: that a first post asks, that a reply is the best answer, and that the asker's own reply is."""

# In the order of `Wording.__init__`: all n-grams; those of the first, last and key sentence, of the greetings and
# closings, and of the topic; the ends of sentences; cues; the author's role.
_BAG_WEIGHTS = np.array([1, 0.35, 0.3, 0.3, 0.3, 0.4, 0.4, 0.4, 1], np.float32)
_BAGS = len(_BAG_WEIGHTS)
_ENDING_UNITS = 9
ROLES: Final = 5
"""A first post; or a reply by the asker or another, to the asker or another."""


class Wording:
    """The features of a batch of posts, each once for each post and bag, sorted by these."""

    def __init__(self, turns: Sequence[Turn], parents: Indices) -> None:
        posts = np.arange(len(turns))
        self.roles = _roles(turns, parents)
        sentences = [turn.sentences or [""] for turn in turns]
        topics = [
            turn.topic if turn.parent is None or turn.topic != turns[parent].topic else ""
            for turn, parent in zip(turns, parents.tolist(), strict=True)
        ]
        keys, formulas = [turn.key_sentence for turn in turns], [" ".join(turn.formulas) for turn in turns]
        units = Units([*chain.from_iterable(sentences), *keys, *formulas, *topics])
        grams = unit_grams(units)
        counts = np.array([len(each) for each in sentences])
        first, total = np.cumsum(counts) - counts, counts.sum()
        author = np.repeat(posts, counts)
        single_lines = [first, first + counts - 1, *(total + posts + len(posts) * step for step in range(3))]

        cues = find_cues(units, grams)
        cue_counts = np.add.reduceat(cues[:total], first, dtype=np.intp)
        self.cues: Floats = np.sqrt(cue_counts / np.sqrt(counts)[:, None]).astype(np.float32)
        """How much of each kind of `CUES` a post holds."""
        self.opening_cues: Floats = (cues[first] | cues[single_lines[3]]).astype(np.float32)
        """Those of its first sentence and its greetings and closings."""

        def grams_of(lines: Indices, post: Indices) -> tuple[Indices, Hashes]:
            at = ranges(units.start[lines], units.count[lines])
            return np.repeat(post, units.count[lines]), grams[:3].take(at, axis=1)

        cued, cue = np.nonzero(np.hstack([cue_counts > 0, cue_counts > 1, *(cues[lines] for lines in single_lines)]))
        bags = [
            grams_of(np.arange(total), author),
            *(grams_of(lines, posts) for lines in single_lines),
            (author, units.edge(units.start[:total], units.end[:total], _ENDING_UNITS, 0, backwards=True)),
            (cued, cue.astype(np.uint32)),
            (posts, self.roles),
        ]
        items = [
            ((post * _BAGS + bag) << 32 | mix(hashes, np.full(1, bag, np.uint32))).ravel()
            for bag, (post, hashes) in enumerate(bags)
        ]
        ordered = np.sort(np.concatenate(items))
        distinct = ordered[np.diff(ordered, prepend=-1) != 0]
        self._posts = len(turns)
        self._cell: Indices = distinct >> 32
        self.hashes: Hashes = distinct.astype(np.uint32)

    @property
    def post(self) -> Indices:
        return self._cell // _BAGS

    def known(self, vocabulary: Hashes) -> tuple[Indices, Indices, Floats]:
        """The features that a sorted vocabulary holds: how many for each post and bag, which, and each bag's weight."""
        columns = vocabulary.searchsorted(self.hashes)
        found = vocabulary.take(columns, mode="clip") == self.hashes
        counts = np.bincount(self._cell[found], minlength=self._posts * _BAGS).reshape(-1, _BAGS)
        return counts, columns[found], (_BAG_WEIGHTS / np.sqrt(np.maximum(counts, 1))).astype(np.float32)


def _roles(turns: Sequence[Turn], parents: Indices) -> Hashes:
    """With the role known, no word has to stand in for it."""
    roles = [
        0 if turn.parent is None else 1 + (turn.speaker == 0) + 2 * (turns[parent].speaker == 0)
        for turn, parent in zip(turns, parents.tolist(), strict=True)
    ]
    return np.array(roles, np.uint32)


@dataclass(frozen=True)
class WordingModel:
    vocabulary: Hashes
    """Sorted."""
    weights: NDArray[np.int8]
    """A row for each feature, a column for each score."""
    scales: Floats
    biases: Floats

    def scores(self, wording: Wording) -> Floats:
        counts, columns, bag_weights = wording.known(self.vocabulary)
        filled = counts > 0
        sums = np.zeros((*counts.shape, SCORES), np.float32)
        starts = np.cumsum(counts[filled]) - counts[filled]
        sums[filled] = np.add.reduceat(self.weights.take(columns, axis=0), starts, dtype=np.int32)
        scores: Floats = (sums * bag_weights[:, :, None]).cumsum(axis=1)[:, -1] * self.scales + self.biases
        return scores


def cue_columns(*kinds: str) -> list[int]:
    return [CUES.index(kind) for kind in kinds]
