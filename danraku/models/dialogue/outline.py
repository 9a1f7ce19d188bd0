"""The outline of a batch of threads, once the acts are judged: which posts ask, and what each reply belongs to."""

import numpy as np

from danraku.models.arrays import Flags, Indices
from danraku.models.dialogue.forest import NONE, Forest, most
from danraku.models.dialogue.purposes import Purposes
from danraku.models.dialogue.turn import ANSWER, CLARIFY, FAILED, QUESTION, SOLVED
from danraku.models.dialogue.wording import Wording
from danraku.models.network import Floats

_OPENING_QUESTION = 0.4
"""A thread that makes no entry loses all its answers, so its first post has the benefit of the doubt."""
_CLEAR_ANSWER = 0.6
"""Such a reply halves what the first post needs: where there is an answer, there was a question."""
_LATER_QUESTION = 0.5
"""A false one would take the replies below it from the real question."""
_NEXT_QUESTION = 0.3
"""For a post that mainly says that the last question is settled."""
_MAY_ANSWER = 0.15


class Outline:
    def __init__(self, forest: Forest, wording: Wording, scores: Floats, purposes: Purposes, shares: Floats) -> None:
        """`scores` are the wording model's, and `shares` the probabilities of the acts."""
        self.forest, self.wording, self.scores, self.purposes, self.shares = forest, wording, scores, purposes, shares
        is_first = forest.parent == NONE
        self.has_text: Flags = np.array([turn.characters > 0 for turn in forest.turns])
        is_answered = most(shares[:, [ANSWER]], forest.parent, ~forest.is_by(forest.parent))[:, 0] > _CLEAR_ANSWER
        opening = np.where(is_answered, _OPENING_QUESTION / 2, _OPENING_QUESTION)
        is_question = shares[:, QUESTION] > np.where(is_first, opening, _LATER_QUESTION)
        otherwise = np.where(np.arange(shares.shape[1]) == QUESTION, 0, shares).argmax(axis=1)
        self.acts: Indices = np.where(is_question, QUESTION, otherwise)
        goes_on = (self.acts == SOLVED) & (shares[:, QUESTION] > _NEXT_QUESTION)
        self.asks: Flags = (is_question | goes_on) & (self.has_text | is_first)
        self.asked = forest.nearest_above(self.asks)
        """The question that a post belongs to."""
        self.by_asker = forest.is_by(self.asked)
        self.may_answer: Flags = ~self.by_asker & self.has_text & (shares[:, ANSWER] > _MAY_ANSWER)
        self.targets: dict[int, dict[int, str]] = {}
        """For an asker's post: the others' replies that it is about, likeliest first, with what it says of each."""
        self.followed: Indices = np.full(len(shares), NONE)
        """The answer, by the same author and to the same question, that a post may correct."""
        self._link()

    def _link(self) -> None:
        asked, acts, by_asker = self.asked.tolist(), self.acts.tolist(), self.by_asker.tolist()
        parents, speakers = self.forest.parent.tolist(), self.forest.speaker.tolist()
        may_answer = self.may_answer.tolist()
        latest: dict[tuple[int, int], int] = {}
        for row in np.flatnonzero(self.asked != NONE).tolist():
            parent, key = parents[row], (asked[row], speakers[row])
            if by_asker[row]:
                self.targets[row] = self._targets(row, latest)
            if speakers[parent] == speakers[row] and parent != asked[row] and acts[parent] in (ANSWER, SOLVED):
                self.followed[row] = parent
            elif not by_asker[row]:
                self.followed[row] = latest.get(key, NONE)
            if may_answer[row] and (acts[row] == ANSWER or (acts[row] != CLARIFY and key not in latest)):
                latest[key] = row

    def _targets(self, row: int, latest: dict[tuple[int, int], int]) -> dict[int, str]:
        """By quote, else by name, else by parent. People reply to the last mail, or to their own, about any answer."""
        forest, asked = self.forest, int(self.asked[row])
        turn, first, parent = forest.turns[row], int(forest.first[row]), int(forest.parent[row])
        is_helper = self.asked[parent] == asked and not self.by_asker[parent]
        targets = {
            first + quoted: remark
            for quoted, remark in turn.quoted.items()
            if self.asked[first + quoted] == asked and self.may_answer[first + quoted]
        }
        spoken_of = {int(forest.speaker[target]): target for target in targets}
        # Of several who are thanked, the one of whom most is said comes first.
        for person, remark in sorted(turn.mentioned.items(), key=lambda mention: -len(mention[1])):
            own = parent if is_helper and forest.speaker[parent] == first + person and self.may_answer[parent] else None
            if (target := spoken_of.get(first + person, own or latest.get((asked, first + person)))) is not None:
                targets[target] = targets.get(target) or remark
        if targets:
            return targets
        if is_helper:
            return {parent: ""}
        # "I will try that", and then under it: "It worked".
        return dict.fromkeys(self.targets.get(parent, ()), "") if self.acts[parent] != FAILED else {}

    @property
    def addressed(self) -> Indices:
        """The likeliest of each post's targets."""
        addressed = np.full(len(self.acts), NONE)
        for row, targets in self.targets.items():
            addressed[row] = next(iter(targets), NONE)
        return addressed
