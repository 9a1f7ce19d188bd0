"""Turns the models' judgements of single posts into questions with their answers, verdicts and corrections."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from danraku.knowledge.dialogue.reading import Answer, Confirmation, Question
from danraku.knowledge.dialogue.verdicts import solved_unaided, tells_of_failure, tells_of_success, tie
from danraku.models.dialogue.forest import NONE, pick
from danraku.models.dialogue.outline import Outline
from danraku.models.dialogue.turn import ANSWER, DETAIL, FAILED, SOLVED
from danraku.models.dialogue.wording import cue_columns
from danraku.models.network import Floats

_ANSWERED = 0.65
"""How sure we must be that some reply answers before one is called the best: a wrong one misleads a reader."""
_ANSWERED_IF_SETTLED = 0.25
_OWN_SOLUTION = 0.2
"""The chance of being the best from which an asker's "solved" is taken to say how; twice that after an answer."""
_CONTENDER = 0.05
"""A reply that is barely an answer is left out, unless it has this chance of being the best."""
_SUPERSEDES = 0.4
"""A missed correction leaves a wrong answer standing; a false one only adds a post."""
_WORDED_FAILURE = 0.25
"""The probability of `failed` that is enough where the post says so in as many words."""


class Assembler:
    """Works on the rows of a batch. `positions` gives each row's position in its thread, which the result uses."""

    def __init__(
        self, outline: Outline, positions: Sequence[int], chances: Floats, supersedes: Floats, settles: Floats
    ) -> None:
        acts, shares, by_asker = outline.acts, outline.shares, outline.by_asker
        self._outline = outline
        self._positions = positions
        self._chances: list[float] = chances.tolist()
        self._by_asker: list[bool] = by_asker.tolist()
        says_solved = (shares[:, SOLVED] > 0.5) | (outline.asks & ((acts == SOLVED) | (settles > 0.5)))
        self._says_solved: list[bool] = says_solved.tolist()
        answers = (acts == ANSWER) & ((shares[:, ANSWER] > 0.5) | (chances > _CONTENDER))
        is_unaided = pick(shares, outline.addressed)[:, ANSWER] < 0.5
        says_how = chances > np.where(is_unaided, _OWN_SOLUTION, 2 * _OWN_SOLUTION)
        own_solution = by_asker & (says_solved | (acts == SOLVED)) & says_how
        self._is_answer: list[bool] = (outline.has_text & (answers | own_solution | (chances > 0.5))).tolist()
        self._is_detail: list[bool] = (outline.has_text & by_asker & (acts == DETAIL)).tolist()
        corrects = (supersedes > _SUPERSEDES) & outline.has_text & ~by_asker
        self._corrected: list[int] = np.where(corrects, outline.followed, NONE).tolist()
        admits = outline.wording.cues[:, cue_columns("corrects")[0]] > 0
        self._withdraws: list[bool] = (corrects & admits & (acts != ANSWER)).tolist()
        self._replies: dict[int, list[int]] = defaultdict(list)
        for row, asked in enumerate(outline.asked.tolist()):
            self._replies[asked].append(row)

    def question(self, asked: int) -> Question:
        replies, chances = self._replies[asked], self._chances
        verdicts = {row: verdict for row in replies if self._by_asker[row] and (verdict := self._verdict(row))}
        ends_solved = list(verdicts.values())[-1:] == ["solved"]
        answered = sum(chances[row] for row in replies)
        is_answered = answered > (_ANSWERED_IF_SETTLED if ends_solved else _ANSWERED)
        likeliest = max(replies, key=chances.__getitem__) if is_answered else NONE
        unaided = {row for row, said in verdicts.items() if said == "solved" and self._tells_own_solution(row)}
        listed = (row for row in replies if self._is_answer[row] or row == likeliest or row in unaided)
        answers = {row: self._answer(row) for row in listed}
        proven = self._confirm(verdicts, answers)
        ranked = self._ranked(answers, proven, self._supersede(replies, answers))
        question = Question(self._positions[asked], [answers[row] for row in ranked], confidence=round(1 - answered, 3))
        question.details = [self._positions[row] for row in replies if self._is_detail[row] and row not in answers]
        if (is_answered or proven) and question.answers[0].confirmation != "failed":
            is_solved = ends_solved or any(answer.confirmation == "solved" for answer in question.answers)
            question.best, question.confidence = question.answers[0].post, round(chances[ranked[0]], 3)
            question.status = "solved" if is_solved else "answered"
        return question

    def _answer(self, row: int) -> Answer:
        return Answer(self._positions[row], by_asker=self._by_asker[row])

    def _text(self, row: int) -> str:
        return " ".join(self._outline.forest.turns[row].sentences)

    def _tells_own_solution(self, row: int) -> bool:
        """A bare "solved it myself" helps nobody: another sentence must say how."""
        return len(self._outline.forest.turns[row].sentences) > 1 and solved_unaided(self._text(row))

    def _verdict(self, row: int) -> Confirmation | None:
        if self._says_solved[row]:
            return "solved"
        solved, failed = self._outline.shares[row, [SOLVED, FAILED]]
        if solved + failed > 0.5 and solved_unaided(self._text(row)):
            return "solved"
        return "failed" if failed > 0.5 or (failed > _WORDED_FAILURE and tells_of_failure(self._text(row))) else None

    def _confirm(self, verdicts: dict[int, Confirmation], answers: dict[int, Answer]) -> set[int]:
        """In order, so that the asker's last word stands. Returns the answers that are said outright to have worked."""
        proven = set()
        first_two = [row for row in answers if not self._by_asker[row]][:2]
        for row, verdict in verdicts.items():
            targets, own_solution = self._outline.targets[row], verdict == "solved" and row in answers
            remarks = {target: remark for target, remark in targets.items() if target in answers}
            # A reply to one's own question, after a single answer, is about that answer.
            if not targets and not own_solution and len(earlier := [each for each in first_two if each < row]) == 1:
                remarks = {earlier[0]: ""}
            text = self._text(row)
            for target, said in tie(verdict, remarks, text, own_solution=own_solution).items():
                answers[target].confirmation = said
                if tells_of_success(text):
                    proven.add(target)
            if own_solution:
                answers[row].confirmation = "solved"
                proven.add(row)
            elif verdict == "failed" and (retracted := int(self._outline.followed[row])) in answers:
                answers[retracted].confirmation = "failed"
        return {row for row in proven if answers[row].confirmation == "solved"}

    def _supersede(self, replies: list[int], answers: dict[int, Answer]) -> dict[int, int]:
        """Returns each answer's correction. A second correction of one answer supersedes the first."""
        corrections: dict[int, int] = {}
        newest: dict[int, int] = {}
        original: dict[int, int] = {}
        for row in replies:
            if (corrected := self._corrected[row]) in answers:
                original[row] = first = original.get(corrected, corrected)
                corrected, newest[first] = newest.get(first, first), row
                corrections[corrected] = row
                answers[corrected].superseded_by = answers.setdefault(row, self._answer(row)).post
        return corrections

    def _ranked(self, answers: dict[int, Answer], proven: set[int], corrections: dict[int, int]) -> list[int]:
        """Those that worked, the others, the withdrawn, and those that failed; each followed by its corrections.

        Mere thanks prove nothing: they go to whoever wrote last, and the labels side with the model against them.
        """
        withdrawn = {row for pair in corrections.items() if self._withdraws[pair[1]] for row in pair}
        failed = {row for row, answer in answers.items() if answer.confirmation == "failed"}
        order = sorted(
            answers, key=lambda row: (row in failed, row not in proven, row in withdrawn, -self._chances[row], row)
        )
        ranked: dict[int, None] = {}
        for row in order:
            while row != NONE and row not in ranked:
                ranked[row] = None
                row = corrections.get(row, NONE)
        return list(ranked)
