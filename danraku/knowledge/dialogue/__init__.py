"""Reads a thread as a dialogue: what each post does, which posts ask, and which answer them.

Pure: the reading depends on the thread's posts alone, and is the same alone and in a batch. Posts are named by their
position in the thread. `danraku.knowledge.posts.build_threads` makes posts from records, with no database.

The store calls `read_threads` whenever a thread changes, in worker processes too, so its time must grow linearly with
a thread's length. A person's choice of best answer is applied afterwards, by the store.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Final, Literal, get_args

from danraku.knowledge.posts import Post

Act = Literal["question", "answer", "clarify", "detail", "solved", "failed", "other"]
ACTS: Final[tuple[Act, ...]] = get_args(Act)
Status = Literal["solved", "answered", "open"]
Confirmation = Literal["solved", "failed"]


@dataclass(slots=True)
class Answer:
    post: int
    confirmation: Confirmation | None = None
    """The asker's verdict on this answer."""
    superseded_by: int | None = None
    """A later post that corrects, withdraws or updates it. The store adds that post to the answers if it is not one."""


@dataclass(slots=True)
class Question:
    """Becomes one entry. A post asks at most one; its act may be another, when it settles one and asks the next."""

    post: int
    answers: list[Answer] = field(default_factory=list)
    """Best first, the asker's own solution included."""
    details: list[int] = field(default_factory=list)
    """The posts in which the asker added facts, in order."""
    best: int | None = None
    """The post of the first answer, or None if none is good enough."""
    status: Status = "open"
    confidence: float = 1.0
    """The probability that `best` is right. Review shows the lowest first."""


@dataclass(slots=True)
class ThreadReading:
    acts: list[Act]
    """One for each post."""
    questions: list[Question]
    """Announcements, bounces and automatic replies are none."""


_ASKS = re.compile(r"[?？]|ですか|ますか|でしょうか|教えて|できません|要望|不具合|バグ")
_SOLVED = re.compile(
    r"解決しました|できました|うまくいきました|直りました|\b(?:works|worked|solved|did the trick)\b", re.I
)
_FAILED = re.compile(
    r"だめでした|ダメでした|変わりません|解決しません|\b(?:still|not work|didn't (?:work|help))\b", re.I
)


def read_threads(threads: Sequence[Sequence[Post]]) -> list[ThreadReading]:
    return [read_thread(posts) for posts in threads]


def read_thread(posts: Sequence[Post]) -> ThreadReading:
    reading = ThreadReading([], [])
    nearest: list[Question | None] = []
    answers: dict[int | None, Answer] = {}
    for position, post in enumerate(posts):
        question = None if post.parent is None else nearest[post.parent]
        act = _act(post, question and posts[question.post])
        if act == "question":
            question = Question(position)
            reading.questions.append(question)
        elif question and act == "detail":
            question.details.append(position)
        elif question and (act == "answer" or (act == "solved" and post.parent not in answers)):
            answers[position] = Answer(position, "solved" if act == "solved" else None)
            question.answers.append(answers[position])
        elif (act == "solved" or act == "failed") and post.parent in answers:
            answers[post.parent].confirmation = act
        reading.acts.append(act)
        nearest.append(question)
    for question in reading.questions:
        question.answers.sort(key=lambda answer: ("solved", None, "failed").index(answer.confirmation))
        if question.answers and question.answers[0].confirmation != "failed":
            question.best = question.answers[0].post
            question.status = "solved" if question.answers[0].confirmation else "answered"
            question.confidence = 1.0 if question.status == "solved" else 1 / len(question.answers)
    return reading


def _act(post: Post, asked: Post | None) -> Act:
    text = post.record["text"]
    if post.record["automatic"]:
        return "other"
    if asked is None:
        return "question" if _ASKS.search(text) else "other"
    if post.author != asked.author:
        return "answer" if text else "other"
    return "failed" if _FAILED.search(text) else "solved" if _SOLVED.search(text) else "detail"
