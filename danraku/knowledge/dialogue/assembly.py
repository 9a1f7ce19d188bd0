"""Turns the models' judgements of single posts into questions with their answers, verdicts and corrections."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from danraku.knowledge.dialogue.reading import Answer, Confirmation, Question
from danraku.knowledge.dialogue.verdicts import tie
from danraku.models.dialogue.forest import NONE
from danraku.models.dialogue.outline import Outline
from danraku.models.dialogue.turn import ANSWER, DETAIL, FAILED, SOLVED
from danraku.models.network import Floats

_ANSWERED = 0.7
"""How sure we must be that some reply answers before one is called the best: a wrong one misleads a reader."""
_WORTH_LISTING = 0.25
"""The chance of being the best at which a post is listed although it mainly does something else."""


class Assembler:
    """Works on the rows of a batch. `positions` gives each row's position in its thread, which the result uses."""

    def __init__(
        self, outline: Outline, positions: Sequence[int], chances: Floats, supersedes: Floats, settles: Floats
    ) -> None:
        self._outline = outline
        self._positions = positions
        self._chances: list[float] = chances.tolist()
        self._acts: list[int] = outline.acts.tolist()
        self._by_asker: list[bool] = outline.by_asker.tolist()
        self._has_text: list[bool] = outline.has_text.tolist()
        self._corrected: list[int] = np.where((supersedes > 0.5) & outline.has_text, outline.followed, NONE).tolist()
        self._says_solved: list[bool] = ((outline.acts == SOLVED) | (outline.asks & (settles > 0.5))).tolist()
        self._replies: dict[int, list[int]] = defaultdict(list)
        for row, asked in enumerate(outline.asked.tolist()):
            self._replies[asked].append(row)

    def question(self, asked: int) -> Question:
        replies, chances = self._replies[asked], self._chances
        answered = sum(chances[row] for row in replies)
        likeliest = max(replies, key=chances.__getitem__, default=NONE)
        verdicts = {row: verdict for row in replies if (verdict := self._verdict(row))}
        is_settled = list(verdicts.values())[-1:] == ["solved"]
        answers = {row: Answer(self._positions[row]) for row in replies if self._is_answer(row)}
        is_answered = answered > (_WORTH_LISTING if is_settled else _ANSWERED)
        if is_answered:
            answers.setdefault(likeliest, Answer(self._positions[likeliest]))
        self._confirm(verdicts, answers)
        corrections = self._supersede(replies, answers)
        ranked = self._ranked(answers, corrections)
        best = ranked[0] if is_answered and answers[ranked[0]].confirmation != "failed" else None
        return Question(
            self._positions[asked],
            [answers[row] for row in ranked],
            [self._positions[row] for row in replies if self._is_detail(row) and row not in answers],
            None if best is None else self._positions[best],
            "open" if best is None else "solved" if is_settled else "answered",
            round(1 - answered if best is None else chances[best], 3),
        )

    def _verdict(self, row: int) -> Confirmation | None:
        if not self._by_asker[row]:
            return None
        return "solved" if self._says_solved[row] else "failed" if self._acts[row] == FAILED else None

    def _is_answer(self, row: int) -> bool:
        if self._by_asker[row] and self._acts[row] != ANSWER:
            return self._says_solved[row] and self._chances[row] > _WORTH_LISTING
        return self._has_text[row] and (self._acts[row] == ANSWER or self._chances[row] > 2 * _WORTH_LISTING)

    def _is_detail(self, row: int) -> bool:
        return self._by_asker[row] and self._has_text[row] and self._acts[row] == DETAIL

    def _confirm(self, verdicts: dict[int, Confirmation], answers: dict[int, Answer]) -> None:
        """In order, so that the asker's last word on an answer stands."""
        outline = self._outline
        helping = sorted(row for row in answers if not self._by_asker[row])
        for row, verdict in verdicts.items():
            own_solution = verdict == "solved" and row in answers
            remarks = {target: remark for target, remark in outline.targets[row].items() if target in answers}
            if not outline.targets[row] and not own_solution and len(only := helping[:2]) and only[0] < row:
                # A reply to one's own question, after a single answer, is about that answer.
                remarks = {only[0]: ""} if only[-1] == only[0] or only[-1] > row else {}
            turn = outline.forest.turns[row]
            for target, said in tie(verdict, remarks, " ".join(turn.sentences), own_solution=own_solution).items():
                answers[target].confirmation = said
            if own_solution:
                answers[row].confirmation = "solved"
            elif verdict == "failed" and (retracted := int(outline.followed[row])) in answers:
                answers[retracted].confirmation = "failed"

    def _supersede(self, replies: list[int], answers: dict[int, Answer]) -> dict[int, int]:
        """Returns each answer's correction. A second correction of one answer supersedes the first."""
        corrections: dict[int, int] = {}
        newest: dict[int, int] = {}
        original: dict[int, int] = {}
        for row in replies:
            if (corrected := self._corrected[row]) in answers and not self._by_asker[row]:
                original[row] = first = original.get(corrected, corrected)
                corrected, newest[first] = newest.get(first, first), row
                corrections[corrected] = row
                answers[corrected].superseded_by = answers.setdefault(row, Answer(self._positions[row])).post
        return corrections

    def _ranked(self, answers: dict[int, Answer], corrections: dict[int, int]) -> list[int]:
        """The likeliest first and those that failed last, each followed by its corrections."""
        ranked: dict[int, None] = {}
        for row in sorted(answers, key=lambda row: (answers[row].confirmation == "failed", -self._chances[row], row)):
            while row != NONE and row not in ranked:
                ranked[row] = None
                row = corrections.get(row, NONE)
        return list(ranked)
