"""The labelled threads that the dialogue models learn from and are scored on."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import orjson

from danraku.knowledge.posts import Post, build_threads
from danraku.training.corpus import OWN_LABELS, archive, examples_of, given_labels, read_messages, records_of, written
from danraku.training.labels import Example, Label
from danraku.training.splits import Split
from danraku.training.written import read_written

Source = Literal["ja-sakura", "en-r-help", "written", "faq"]

_LABELS = OWN_LABELS / "dialogue"
_LONGEST_SHORT_THREAD = 5
_FAQ_STEP = 4
"""Only every so many FAQ threads are learnt from: they are all alike, and would outweigh the mail."""


@dataclass(slots=True)
class Thread:
    posts: list[Post]
    labels: list[Label]
    """One for each post."""
    source: Source
    split: Split
    is_given: bool
    """Whether its labels came with the corpus."""

    @property
    def is_long(self) -> bool:
        return len(self.posts) > _LONGEST_SHORT_THREAD


def labelled_threads(corpus: Path) -> list[Thread]:
    threads = _threads([*written(), *read_written(_LABELS / "short-threads.txt")], "written", set())
    faq = _threads(_faq(corpus), "faq", set())
    threads += [thread for number, thread in enumerate(faq) if thread.split == "test" or number % _FAQ_STEP == 0]
    for name in ("ja-sakura", "en-r-help"):
        threads += _threads(archive(corpus, name), name, set(given_labels(corpus, name)))
    return threads


def _faq(corpus: Path) -> list[Example]:
    """Each of its threads is a question and its answer."""
    messages = read_messages([str(corpus / "public" / "faq.mbox")])
    labels: dict[str, Label] = {}
    for message in messages:
        if (name := message.message_id) and (asked := message.in_reply_to):
            labels[asked] = {"message_id": asked, "act": "question", "best_answer": name}
            labels[name] = {"message_id": name, "act": "answer"}
    return examples_of(messages, labels)


def _threads(examples: Sequence[Example], source: Source, given: set[str]) -> list[Thread]:
    by_id = {example.message.id: example for example in examples}
    threads = []
    for posts in build_threads(records_of(examples)):
        its = [by_id[post.record["id"]] for post in posts]
        if any("act" in example.label for example in its):
            # Quotes may join two threads that the headers, and so the split, keep apart.
            is_test = source != "written" and any(example.split == "test" for example in its)
            split: Split = "test" if is_test else "dev" if its[0].split == "dev" else "train"
            labels = [example.label for example in its]
            threads.append(Thread(posts, labels, source, split, labels[0]["message_id"] in given))
    return threads


def follow_ups() -> dict[str, tuple[str, bool]]:
    """For a post: the earlier answer of its author, and whether the post corrects, withdraws or updates it."""
    rows = map(orjson.loads, (_LABELS / "follow-ups.jsonl").read_bytes().splitlines())
    return {row["message_id"]: (row["answer"], row["relation"] != "other") for row in rows}


def next_questions() -> dict[str, bool]:
    """For an asker's next question: whether it also says that the last one is settled."""
    rows = map(orjson.loads, (_LABELS / "next-questions.jsonl").read_bytes().splitlines())
    return {row["message_id"]: row["settles"] for row in rows}
