"""What merging paragraphs is for: the same test threads with it, and without it (`--threshold 1`).

A question is whole when the paragraph around its labelled key sentence holds every line that the labels join to that
sentence. Chunks are ranked by plain BM25 on their text alone, as a retrieval system of someone else's would.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer

from benchmarks.measuring import corpus_option
from danraku.filters.pipeline import Normalizer
from danraku.filters.record import CONTENT, Record, zones_by_line
from danraku.knowledge.chunks import chunks_of
from danraku.knowledge.dialogue import Answer, Question
from danraku.knowledge.entries import Draft, draft_entry, parts_of
from danraku.knowledge.posts import build_threads
from danraku.models.terms import letter_groups, normalised, words_in
from danraku.training.corpus import ArchiveName, archive, records_of
from danraku.training.labels import Example
from danraku.training.scoring import ratio_score
from danraku.training.splits import split_of

Scores = dict[str, list[float]]

_CHUNK_SIZES = (200, 1000)


def question_lines(example: Example) -> set[int]:
    """The content lines that no kept break parts from the key sentence."""
    label, lines = example.label, example.message.body.split("\n")
    zones, paragraph = zones_by_line(label["zones"]), set()
    for number in (number for number, line in enumerate(lines, 1) if line.strip()):
        if zones.get(number) not in CONTENT or label.get("breaks", {}).get(number) == "keep":
            if number > label["key"][0]:
                break
            paragraph = set()
        if zones.get(number) in CONTENT:
            paragraph.add(number)
    return paragraph


def wholeness(examples: Sequence[Example], records: Sequence[Record]) -> Scores:
    whole, exact, spread = [], [], []
    for example, record in zip(examples, records, strict=True):
        if example.label.get("key") and split_of(example.thread) == "test" and (wanted := question_lines(example)):
            spans = (paragraph["lines"] for paragraph in record["paragraphs"])
            first, last = next((span for span in spans if span[0] <= example.label["key"][0] <= span[1]), (0, 0))
            whole.append(float(first <= min(wanted) and max(wanted) <= last))
            exact.append(float((first, last) == (min(wanted), max(wanted))))
            if max(wanted) - min(wanted) >= len(wanted):
                spread.append(whole[-1])
    return {
        "question whole": whole,
        "whole, of those with a blank line in them": spread,
        "whole and nothing else": exact,
    }


def labelled_entries(examples: Sequence[Example], records: Sequence[Record]) -> Iterator[tuple[Draft, str]]:
    """Each labelled question with its best answer, and its labelled key sentence. No model but merging differs."""
    by_id = {example.message.id: example for example in examples}
    for posts in build_threads(records):
        example, places = by_id[posts[0].record["id"]], {post.record["message_id"]: n for n, post in enumerate(posts)}
        if (key := example.label.get("key")) and (best := places.get(example.label.get("best_answer") or "")):
            draft = draft_entry(posts, Question(0, [Answer(best)], best=best), example.thread, [None] * len(posts), [])
            yield draft, " ".join(example.message.body.split("\n")[key[0] - 1 : key[1]])


def passages(draft: Draft, size: int | None) -> Iterator[tuple[bool, str]]:
    """Whether each is of the answer, and its text. Without a size, each paragraph is one."""
    if size:
        yield from ((chunk["role"] == "answer", chunk["text"]) for chunk in chunks_of(draft, size))
        return
    for place, part in enumerate(parts_of(draft)):
        yield from ((place > 0, "".join(runs)) for section in part["sections"] for runs in section["paragraphs"])


def terms(text: str) -> list[int]:
    return [word.key for word in words_in(normalised(text)) if word.content] + letter_groups(normalised(text))


def retrieval(texts: Sequence[tuple[int, str]], queries: dict[int, str]) -> list[float]:
    """nDCG@10 of each query's first chunk of its own entry."""
    counter = CountVectorizer(analyzer=terms)
    counts = sparse.coo_array(counter.fit_transform(text for _, text in texts), dtype=np.float64)
    lengths, holders = counts.sum(axis=1), np.bincount(counts.col)
    saturation = 1.2 * (0.25 + 0.75 * lengths / lengths.mean())[counts.row]
    counts.data = (
        np.log1p((len(texts) - holders + 0.5) / (holders + 0.5))[counts.col] * counts.data / (counts.data + saturation)
    )
    scores: NDArray[np.float64] = (counter.transform(queries.values()).sign() @ counts.T).toarray()
    owners = np.array([owner for owner, _ in texts])
    ranks = [
        (row[owners != own] >= row[owners == own].max(initial=0)).sum()
        for own, row in zip(queries, scores, strict=True)
    ]
    return [1 / np.log2(rank + 2) if rank < 10 else 0 for rank in ranks]


def measure(examples: Sequence[Example], normalizer: Normalizer) -> Scores:
    records = records_of(examples, normalizer)
    scores, entries = wholeness(examples, records), list(labelled_entries(examples, records))
    tested = {n: entry for n, entry in enumerate(entries) if split_of(entry[0]["thread_id"]) == "test"}
    for size in (None, *_CHUNK_SIZES):
        found = [(n, *passage) for n, (draft, _) in enumerate(entries) for passage in passages(draft, size)]
        unit = f"chunks of {size}" if size else "paragraphs"
        scores[f"subject finds its question, {unit}"] = retrieval(
            [(n, text) for n, answers, text in found if not answers],
            {n: draft["topic"] for n, (draft, _) in tested.items()},
        )
        scores[f"key sentence finds its answer, {unit}"] = retrieval(
            [(n, text) for n, answers, text in found if answers], {n: key for n, (_, key) in tested.items()}
        )
    return scores


@click.command(help=__doc__)
@corpus_option
def main(corpus: Path) -> None:
    names: tuple[ArchiveName, ...] = ("ja-sakura", "en-r-help")
    for name in names:
        examples = archive(corpus, name)
        merged, unmerged = measure(examples, Normalizer()), measure(examples, Normalizer(threshold=1))
        print(f"\n| {name} | of | merged | not merged | gain, with its 95% interval |\n" + "| --- " * 5 + "|")
        for row, scores in merged.items():
            gain = ratio_score([(one - other, 1) for one, other in zip(scores, unmerged[row], strict=True)])
            means = f"{np.mean(scores):.3f} | {np.mean(unmerged[row]):.3f}"
            print(f"| {row} | {len(scores)} | {means} | {gain.value:+.3f} ({gain.low:+.3f} to {gain.high:+.3f}) |")


if __name__ == "__main__":
    main()
