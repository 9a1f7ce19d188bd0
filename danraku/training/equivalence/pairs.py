"""Labelled sentence pairs from every source.

This project's labels of corpus sentences hold no text: each sentence is a message and a range of its body's characters.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path
from random import Random
from typing import Any, Final, Literal

import orjson

from danraku.errors import DataError, MissingInputError
from danraku.models.equivalence.relations import Relation, Sentence, locate
from danraku.models.vectors import key_of
from danraku.training.corpus import OWN_LABELS, ArchiveName, archive
from danraku.training.equivalence.edits import edited_pairs
from danraku.training.labels import Example
from danraku.training.splits import split_of

Source = Literal["given", "own", "mined", "english", "written", "edited", "jsts"]

_WRITTEN_MARKS: Final[dict[str, Relation]] = {"=": "equivalent", "+": "detailed", "!": "other"}
_EDITED_SENTENCES: Final = 1900
_FOLDS: Final = 5


@dataclass(frozen=True)
class Pair:
    a: Sentence
    b: Sentence
    relation: Relation | None
    """None where JSTS's workers were undecided."""
    source: Source
    threads: tuple[str, str]
    cosine: float = 1.0
    """As the label gives it. Only the given pairs have one."""
    similarity: float | None = None
    """JSTS's score, from 0 to 5."""

    @property
    def held_out(self) -> bool:
        """Whether a sentence comes from a test thread."""
        return self.source in ("given", "own", "mined", "english") and "test" in map(split_of, self.threads)


def mail_pairs(corpus: Path, name: ArchiveName, *, mined: bool = False) -> list[Pair]:
    """The pairs that come with the corpus (it has only Japanese ones), then this project's.

    The `mined` ones are many, and too many for the paper's kernels.
    """
    examples = {example.label["message_id"]: example for example in archive(corpus, name)}
    japanese = name == "ja-sakura"
    file = f"{name[:2]}-sentence-pairs.jsonl"
    pairs = [_mail_pair(row, "given", examples) for row in _rows(corpus / "labels" / file)] if japanese else []
    files: dict[Source, str] = {"own" if japanese else "english": file}
    if mined and japanese:
        files["mined"] = "ja-mined-sentence-pairs.jsonl"
    for source, file in files.items():
        for row in _rows(OWN_LABELS / file):
            for side in "ab":
                start, end = row[f"{side}_range"]
                lines = examples[row[f"{side}_message"]].message.body[start:end].split("\n")
                row[side] = ("" if japanese else " ").join(map(str.strip, lines))
            pairs.append(_mail_pair(row, source, examples))
    return pairs


def jsts_pairs(corpus: Path, part: Literal["train", "valid"]) -> list[Pair]:
    return [
        Pair(Sentence(row["a"]), Sentence(row["b"]), row["relation"], "jsts", (row["a"],) * 2, similarity=row["score"])
        for row in _rows(corpus / "public" / f"jsts-{part}.jsonl")
    ]


def written_pairs() -> Iterator[Pair]:
    for group in (OWN_LABELS / "written-sentence-pairs.txt").read_text(encoding="utf-8").split("\n\n"):
        lines = group.strip().split("\n")
        for a, b in combinations(lines, 2):
            if a[0] == "=":
                yield Pair(Sentence(a[2:]), Sentence(b[2:]), _WRITTEN_MARKS[b[0]], "written", (lines[0],) * 2)


def edits_of(pairs: list[Pair]) -> Iterator[Pair]:
    """Some of their sentences, each beside an edited copy."""
    chosen = Random(0).sample(pairs, min(len(pairs), _EDITED_SENTENCES))
    for index, text, relation in edited_pairs([pair.b.text for pair in chosen]):
        pair = chosen[index]
        yield replace(
            pair, a=pair.b, b=Sentence(text), relation=relation, source="edited", threads=pair.threads[1:] * 2
        )


def folds(pairs: Sequence[Pair]) -> Iterator[tuple[list[int], list[int]]]:
    """Five times, the indices to fit and those to score. A pair is scored with the thread of its later sentence."""
    homes = [[key_of(thread) % _FOLDS for thread in pair.threads] for pair in pairs]
    for fold in range(_FOLDS):
        yield (
            [index for index, home in enumerate(homes) if fold not in home],
            [index for index, home in enumerate(homes) if fold == home[1]],
        )


def _mail_pair(row: dict[str, Any], source: Source, examples: Mapping[str, Example]) -> Pair:
    a, b = examples[row["a_message"]], examples[row["b_message"]]
    first, second = (
        Sentence(text, locate(text, each.message.body, each.message.date))
        for text, each in ((row["a"], a), (row["b"], b))
    )
    return Pair(first, second, row["relation"], source, (a.thread, b.thread), row.get("cosine", 1.0))


def _rows(path: Path) -> list[dict[str, Any]]:
    try:
        return list(map(orjson.loads, path.read_bytes().splitlines()))
    except OSError as error:
        raise MissingInputError(f"{path}: {error.strerror}") from error
    except orjson.JSONDecodeError as error:
        raise DataError(f"{path}: not JSON lines") from error
