"""The corpus's questions as a knowledge base would hold them, and the labelled pairs among them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Final, NamedTuple
from zlib import crc32

import orjson

from danraku.knowledge import dialogue
from danraku.knowledge.entries import Entry, draft_entry, masked, name_of, present
from danraku.knowledge.posts import Post, build_threads
from danraku.knowledge.threads import instant_of
from danraku.models.duplicates.model import WINDOW
from danraku.models.duplicates.profile import Profiles, topics_of
from danraku.training.corpus import OWN_LABELS, ArchiveName, archive, records_of
from danraku.training.duplicates.lexicon import Thread, words_of_thread
from danraku.training.splits import split_of

FOLDS: Final = 5

_ARCHIVES: Final[tuple[ArchiveName, ...]] = ("ja-sakura", "en-r-help")


class Question(NamedTuple):
    entry: Entry
    fold: int | None
    """None in a test thread."""
    found: bool
    """False for a labelled question that the dialogue reader overlooks. It is in no knowledge base."""


class LabelledPair(NamedTuple):
    earlier: int
    """Its place among the archive's questions."""
    later: int
    duplicate: bool
    given: bool
    """It comes with the corpus."""
    language: str
    folds: tuple[int | None, int | None]

    @property
    def tested(self) -> bool:
        """No question of a test thread is in a pair that is fitted."""
        return None in self.folds

    @property
    def trust(self) -> int:
        """The corpus's own labels are the reference."""
        return 3 if self.given else 1


class Archive(NamedTuple):
    threads: list[tuple[int, Thread]]
    """Those of train and dev, each with its fold."""
    questions: list[Question]
    """Oldest first."""
    pairs: list[LabelledPair]


def read_archives(corpus: Path) -> list[Archive]:
    return [
        archive_of(build_threads(records_of(archive(corpus, name))), _labels(corpus, name[:2]), name[:2])
        for name in _ARCHIVES
    ]


def archive_of(
    threads: Sequence[Sequence[Post]], labels: Sequence[tuple[dict[str, str], bool]], language: str
) -> Archive:
    """Each label comes with whether it is the corpus's own."""
    questions = _questions(threads, {row[side] for row, _ in labels for side in ("a_message", "b_message")})
    places = {name_of(question.entry): place for place, question in enumerate(questions)}
    pairs = []
    for row, given in labels:
        earlier, later = places[row["a_message"]], places[row["b_message"]]
        folds = questions[earlier].fold, questions[later].fold
        pairs.append(LabelledPair(earlier, later, row["relation"] == "duplicate", given, language, folds))
    fitted = [(fold, words_of_thread(posts)) for posts in threads if (fold := _fold(posts)) is not None]
    return Archive(fitted, questions, pairs)


def _labels(corpus: Path, language: str) -> list[tuple[dict[str, str], bool]]:
    paths = (folder / f"{language}-question-pairs.jsonl" for folder in (corpus / "labels", OWN_LABELS))
    return [
        (orjson.loads(line), path.parent != OWN_LABELS)
        for path in paths
        if path.exists()
        for line in path.read_bytes().splitlines()
    ]


def _fold(posts: Sequence[Post]) -> int | None:
    name = posts[0].record["message_id"] or posts[0].record["id"]
    return None if split_of(name) == "test" else crc32(name.encode()) % FOLDS


def _questions(threads: Sequence[Sequence[Post]], labelled: Collection[str]) -> list[Question]:
    questions = []
    for posts, reading in zip(threads, dialogue.read_threads(threads), strict=True):
        found = {question.post: question for question in reading.questions}
        for place, post in enumerate(posts):
            if place in found or post.record["message_id"] in labelled:
                question = found.get(place, dialogue.Question(place))
                draft = draft_entry(posts, question, posts[0].record["id"], [None] * len(posts), [])
                questions.append(Question(present(masked(draft), {}), _fold(posts), place in found))
    return sorted(questions, key=lambda question: (instant_of(question.entry["date"]), question.entry["id"]))


def candidates_of(questions: Sequence[Question], profiles: Profiles) -> Iterator[tuple[int, list[int]]]:
    """For each question in turn, what the knowledge base's index would give."""
    holders: dict[int, list[int]] = defaultdict(list)
    for place, question in enumerate(questions):
        topics, thread_id = topics_of(profiles[place]), question.entry["thread_id"]
        earlier = sorted({each for topic in topics for each in holders[topic][-WINDOW:]})
        yield place, [each for each in earlier if questions[each].entry["thread_id"] != thread_id]
        for topic in topics if question.found else ():
            holders[topic].append(place)
