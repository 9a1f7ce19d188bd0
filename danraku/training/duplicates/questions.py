"""The corpus's questions as a knowledge base would hold them, and the labelled pairs among them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import orjson

from danraku.knowledge import dialogue
from danraku.knowledge.entries import Entry, draft_entry, masked, name_of, present
from danraku.knowledge.posts import Post
from danraku.knowledge.threads import instant_of
from danraku.models.duplicates.model import WINDOW
from danraku.models.duplicates.profile import Profiles, topics_of
from danraku.training.corpus import OWN_LABELS
from danraku.training.splits import Split, split_of


class Question(NamedTuple):
    entry: Entry
    split: Split
    found: bool
    """False for a labelled question that the dialogue reader overlooks. It is in no knowledge base."""


class LabelledPair(NamedTuple):
    earlier: str
    later: str
    duplicate: bool
    given: bool
    """It comes with the corpus."""


def labelled_pairs(corpus: Path, language: str) -> list[LabelledPair]:
    paths = (folder / f"{language}-question-pairs.jsonl" for folder in (corpus / "labels", OWN_LABELS))
    return [
        LabelledPair(row["a_message"], row["b_message"], row["relation"] == "duplicate", path.parent != OWN_LABELS)
        for path in paths
        if path.exists()
        for row in map(orjson.loads, path.read_bytes().splitlines())
    ]


def split_of_thread(posts: Sequence[Post]) -> Split:
    return split_of(posts[0].record["message_id"] or posts[0].record["id"])


def split_of_pair(first: Split, second: Split) -> Split:
    """No question of a test thread is in a pair that is fitted."""
    return "test" if "test" in (first, second) else "dev" if "dev" in (first, second) else "train"


def questions_in(threads: Sequence[Sequence[Post]], labelled: Collection[str] = ()) -> list[Question]:
    """Oldest first."""
    questions = []
    for posts, reading in zip(threads, dialogue.read_threads(threads), strict=True):
        found = {question.post: question for question in reading.questions}
        for place, post in enumerate(posts):
            if place in found or post.record["message_id"] in labelled:
                question = found.get(place, dialogue.Question(place))
                draft = draft_entry(posts, question, posts[0].record["id"], [None] * len(posts), [])
                questions.append(Question(present(masked(draft), {}), split_of_thread(posts), place in found))
    return sorted(questions, key=lambda question: (instant_of(question.entry["date"]), question.entry["id"]))


def places_of(questions: Sequence[Question]) -> dict[str, int]:
    return {name_of(question.entry): place for place, question in enumerate(questions)}


def candidates_of(questions: Sequence[Question], profiles: Profiles) -> Iterator[tuple[int, list[int]]]:
    """For each question in turn, what the knowledge base's index would give."""
    holders: dict[int, list[int]] = defaultdict(list)
    for place, question in enumerate(questions):
        topics, thread_id = topics_of(profiles[place]), question.entry["thread_id"]
        earlier = sorted({each for topic in topics for each in holders[topic][-WINDOW:]})
        yield place, [each for each in earlier if questions[each].entry["thread_id"] != thread_id]
        for topic in topics if question.found else ():
            holders[topic].append(place)
