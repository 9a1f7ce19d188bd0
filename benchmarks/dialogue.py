"""Scores the reading of threads on the test split, and times it: a corpus, single threads, and ever longer ones."""

import statistics
from pathlib import Path

import click

from benchmarks.measuring import corpus_option, cpu_seconds
from danraku.knowledge.dialogue import read_thread, read_threads
from danraku.knowledge.posts import Post, build_threads
from danraku.training.corpus import archive, records_of
from danraku.training.dialogue import evaluate


def print_scores(corpus: Path) -> None:
    report = evaluate(corpus)
    for group, scores in report.groups.items():
        print(group)
        for measure, score in scores.items():
            print(f"  {measure:26}{score}  of {score.count}")
    print(f"calibration error: acts {report.act_calibration_error:.3f}, answers {report.answer_calibration_error:.3f}")


def print_times(corpus: Path) -> None:
    threads = build_threads(records_of(archive(corpus, "ja-sakura")))
    print(f"{sum(map(len, threads))} Japanese posts: {cpu_seconds(read_threads, threads):.1f} s of CPU")
    median = statistics.median(cpu_seconds(read_thread, each) for each in threads[:300])
    print(f"one thread, median: {median * 1e3:.1f} ms")
    posts = [post for thread in threads for post in thread]
    for size in (500, 2000, 8000):
        for shape, parents in (("flat", [0] * size), ("chain", range(size))):
            thread = [
                Post(post.record, parent, post.segments, post.paragraphs, post.excerpts)
                for post, parent in zip(posts, [None, *parents], strict=False)
            ]
            print(f"{size} replies, {shape}: {cpu_seconds(read_thread, thread) / size * 1e3:.2f} ms each")


@click.command(help=__doc__)
@corpus_option
def main(corpus: Path) -> None:
    print_scores(corpus)
    print_times(corpus)


if __name__ == "__main__":
    main()
