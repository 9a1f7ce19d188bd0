"""Scores threading without headers, and quote tracing, against the corpus's true reply trees."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import click

from benchmarks.measuring import corpus_option
from danraku.filters.record import Record
from danraku.knowledge.posts import Post, build_threads
from danraku.knowledge.threads import place_records
from danraku.training.corpus import archive, records_of
from danraku.training.splits import split_of


def pairs(groups: Iterable[object]) -> int:
    return sum(size * (size - 1) // 2 for size in Counter(groups).values())


def threading_scores(records: Sequence[Record], threads: Sequence[Sequence[Post]]) -> dict[str, float]:
    """All records are threaded with In-Reply-To and References removed; those of `threads` are scored."""
    found = place_records({**record, "in_reply_to": None, "references": []} for record in records)
    true = {post.record["id"]: number for number, posts in enumerate(threads) for post in posts}
    replies = [
        (found[post.record["id"]].parent, posts[post.parent].record["id"])
        for posts in threads
        for post in posts
        if post.parent is not None and post.record["in_reply_to"] == posts[post.parent].record["message_id"]
    ]
    openers = [posts[0].record["id"] for posts in threads if not posts[0].record["in_reply_to"]]
    sizes = Counter(place.thread_id for place in found.values())
    both = pairs((number, found[id].thread_id) for id, number in true.items())
    partners = sum(sizes[found[id].thread_id] - 1 for id in true)
    return {
        "replies": len(replies),
        "reply given a parent": sum(guess is not None for guess, _ in replies) / len(replies),
        "reply given its true parent": sum(guess == parent for guess, parent in replies) / len(replies),
        "first message left without one": sum(found[id].parent is None for id in openers) / len(openers),
        "pairs in one thread: precision": 2 * both / partners,
        "pairs in one thread: recall": both / pairs(true.values()),
    }


def tracing_scores(threads: Sequence[Sequence[Post]]) -> dict[str, float]:
    kinds: Counter[str] = Counter()
    for posts in threads:
        for post in posts:
            ancestors, above = [], post.parent
            while above is not None:
                ancestors.append(posts[above].record["id"])
                above = posts[above].parent
            for segment in post.segments:
                if ancestors and segment["quote"]:
                    source = segment["source"]
                    kinds["none" if not source else "ancestor" if source["id"] in ancestors else "other"] += 1
    total = kinds.total()
    return {
        "answered quotes": total,
        "traced to an ancestor": kinds["ancestor"] / total,
        "traced elsewhere in the thread": kinds["other"] / total,
        "not traced": kinds["none"] / total,
    }


def scores(records: Sequence[Record], split: str) -> Mapping[str, float]:
    threads = [posts for posts in build_threads(records) if split_of(posts[0].record["message_id"] or "") == split]
    return threading_scores(records, threads) | tracing_scores(threads)


@click.command(help=__doc__)
@corpus_option
@click.option("--split", type=click.Choice(("train", "dev", "test")), default="test")
def main(corpus: Path, split: str) -> None:
    columns = [scores(records_of(archive(corpus, name)), split) for name in ("ja-sakura", "en-r-help")]
    print("| | Japanese | English |\n| --- | --- | --- |")
    for row in columns[0]:
        cells = (f"{each[row]:,}" if isinstance(each[row], int) else f"{each[row]:.3f}" for each in columns)
        print(f"| {row} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
