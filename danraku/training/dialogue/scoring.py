"""Scores readings against labels, by the measures of the corpus's scorer and some of our own."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from danraku.knowledge.dialogue import Question, ThreadReading
from danraku.training.dialogue.data import Thread, follow_ups
from danraku.training.scoring import Score, ratio_score

GROUPS: dict[str, Callable[[Thread], bool]] = {
    "Japanese, given labels": lambda thread: thread.source == "ja-sakura" and thread.is_given,
    "Japanese, all": lambda thread: thread.source == "ja-sakura",
    "Japanese, long": lambda thread: thread.source == "ja-sakura" and thread.is_long,
    "English, all": lambda thread: thread.source == "en-r-help",
    "FAQ": lambda thread: thread.source == "faq",
}
Outcome = tuple[str, int, int]
"""A measure, hits and tries."""


@dataclass(frozen=True)
class Report:
    groups: dict[str, dict[str, Score]]
    """By group of threads and by measure. A measure without a label is left out."""
    act_calibration_error: float
    answer_calibration_error: float
    """Of an entry's `confidence`, over the questions that have replies."""


def score_groups(threads: Sequence[Thread], readings: Sequence[ThreadReading]) -> dict[str, dict[str, Score]]:
    corrections = follow_ups()
    tallies: dict[str, dict[str, list[tuple[int, int]]]] = {group: defaultdict(list) for group in GROUPS}
    for thread, reading in zip(threads, readings, strict=True):
        totals: dict[str, tuple[int, int]] = {}
        for measure, hits, tries in (*_outcomes(thread, reading), *_follow_ups(thread, reading, corrections)):
            if tries:
                before = totals.get(measure, (0, 0))
                totals[measure] = before[0] + hits, before[1] + tries
        for group, holds in GROUPS.items():
            for measure, total in totals.items() if holds(thread) else ():
                tallies[group][measure].append(total)
    return {group: {name: ratio_score(each) for name, each in sorted(its.items())} for group, its in tallies.items()}


def best_is_right(thread: Thread, question: Question) -> bool:
    best = None if question.best is None else thread.labels[question.best]["message_id"]
    return best == thread.labels[question.post].get("best_answer")


def _outcomes(thread: Thread, reading: ThreadReading) -> Iterator[Outcome]:
    questions = {question.post: question for question in reading.questions}
    for position, (label, act) in enumerate(zip(thread.labels, reading.acts, strict=True)):
        yield "act_accuracy", label.get("act") == act, "act" in label
        yield "announcements_left_out", position not in questions, label.get("act") == "other"
        if "best_answer" in label:
            yield "questions_found", position in questions, 1
            right = best_is_right(thread, questions.get(position, Question(position)))
            yield "best_answer_accuracy" if label["best_answer"] else "unanswered_accuracy", right, 1


def _follow_ups(thread: Thread, reading: ThreadReading, corrections: dict[str, tuple[str, bool]]) -> Iterator[Outcome]:
    superseding = {answer.superseded_by for question in reading.questions for answer in question.answers}
    for position, label in enumerate(thread.labels):
        if label["message_id"] in corrections:
            should, did = corrections[label["message_id"]][1], position in superseding
            yield "superseded_precision", should, did
            yield "superseded_recall", did, should
