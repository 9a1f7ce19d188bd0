"""Scores `ask` on the FAQ set, and times it on copies of the Japanese corpus and on hard shapes.

Questions go to a running `danraku ask` through its standard input, one at a time.
"""

import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import click
import numpy as np
import orjson

from benchmarks.knowledge import copies_of_corpus, long_thread, mail, one_question, run
from danraku.filters.pipeline import Normalizer
from danraku.knowledge import analysis, backlog, intake, reads
from danraku.knowledge.store import Store
from danraku.training.scoring import ratio_score

Ask = Callable[[str], list[dict[str, Any]]]

_DISCOUNTS = 1 / np.log2(np.arange(2, 12))
_ERROR = "FATAL could not bind socket: address already in use"


@contextmanager
def asking(db: str, *options: str) -> Iterator[Ask]:
    command = [sys.executable, "-m", "danraku", "ask", "--db", db, "--format", "jsonl", *options]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

        def ask(question: str) -> list[dict[str, Any]]:
            assert process.stdin and process.stdout
            process.stdin.write(" ".join(question.split()).encode() + b"\n")
            process.stdin.flush()
            hits: list[dict[str, Any]] = orjson.loads(process.stdout.readline())["hits"]
            return hits

        ask("start")
        yield ask


def ndcg(grades: Sequence[int], all_grades: Iterable[int]) -> float:
    best = sorted(all_grades, reverse=True)[:10]
    return float(grades[:10] @ _DISCOUNTS[: len(grades)] / (best @ _DISCOUNTS[: len(best)]))


def faq_queries(corpus: Path) -> list[dict[str, Any]]:
    return list(map(orjson.loads, (corpus / "public" / "faq-queries.jsonl").read_bytes().splitlines()))


def score_faq(corpus: Path, db: str, options: Sequence[str]) -> None:
    run("ingest", corpus / "public" / "faq.mbox", "--db", db, "--jobs", 1)
    scores, empty = [], []
    with asking(db, *options) as ask:
        for query in faq_queries(corpus):
            hits, relevant = ask(query["query"]), query["relevant"]
            scores.append(ndcg([relevant.get(hit["message_id"], 0) for hit in hits], relevant.values()))
            empty.append(not hits)
    print("| FAQ queries | nDCG@10 | nothing fits |\n| --- | --- | --- |")
    for name, half in {"tuned on": slice(0, None, 2), "held out": slice(1, None, 2), "all": slice(None)}.items():
        print(f"| {name} | {ratio_score([(each, 1) for each in scores[half]])} | {np.mean(empty[half]):.3f} |")


def milliseconds(ask: Ask, questions: Iterable[str]) -> str:
    times = []
    for question in questions:
        began = time.perf_counter()
        ask(question)
        times.append(1000 * (time.perf_counter() - began))
    return " | ".join(f"{each:.0f}" for each in np.percentile(times, (50, 95)))


def time_corpus(corpus: Path, path: Path, db: str, options: Sequence[str]) -> None:
    run("ingest", path, "--db", db)
    with Store(db) as store:
        total, entries = reads.count_entries(store), reads.entries(store, limit=1500)
    sample = random.Random(0).choices(entries, k=150)
    sentences = [entry["key_sentence"] or entry["topic"] for entry in sample]
    foreign = [query["query"] for query in faq_queries(corpus)[1::2]]
    print(f"\n| on {total:,} entries | median ms | 95th percentile |\n| --- | --- | --- |")
    with asking(db, *options) as ask:
        print(f"| a subject | {milliseconds(ask, (entry['topic'] for entry in sample))} |")
        print(f"| a sentence | {milliseconds(ask, sentences)} |")
        print(f"| a whole mail | {milliseconds(ask, (entry['question'] for entry in sample))} |")
        print(f"| a new mail, until it is found | {time_new_mail(db, ask)} |")
        turned_away = np.mean([not ask(question) for question in foreign])
    for which in (("--status", "solved,answered"), ("--list", entries[0]["lists"][0]), ("--after", "2015")):
        with asking(db, *options, *which) as ask:
            print(f"| a sentence, `{which[0]}` | {milliseconds(ask, sentences)} |")
    print(f"\nNothing fits {turned_away:.2f} of the FAQ set's questions, which this archive does not answer.")


def time_new_mail(db: str, ask: Ask) -> str:
    normalizer, numbers = Normalizer(), count()
    with Store(db) as store:

        def deliver(name: str) -> None:
            raw = mail(
                next(numbers),
                f"{name}のファイルを開くと文字化けします。どうすればよいでしょうか。",
                f"{name}の文字化け",
            )
            intake.add(store, intake.identify(raw))
            analysis.analyse(store, normalizer, backlog.claim(store, "benchmark"))
            if not any(name in hit["question"] for hit in ask(name)):
                raise click.ClickException("a new mail was not found")

        deliver("first")
        return milliseconds(lambda name: deliver(name) or [], (f"zq{letter}x" for letter in "abcdefghijklmnop"))


def log(size: int) -> Iterator[bytes]:
    chance = random.Random(0)
    lines = [
        f"12:{n % 60:02} INFO worker[{n}] request {chance.getrandbits(64):x} took {n % 997} ms"
        for n in range(size // 58)
    ]
    lines[len(lines) // 2] = f"12:30 {_ERROR}"
    yield mail(
        0, "サーバが起動しません。どうすればよいでしょうか。ログは次のとおりです。\n\n" + "\n".join(lines), "起動しない"
    )


def time_shapes(folder: Path, new_db: Callable[[], str], options: Sequence[str]) -> None:
    def ingest(raws: Iterator[bytes]) -> tuple[str, float]:
        path, db = folder / "shape.mbox", new_db()
        path.write_bytes(b"".join(b"From a Thu Jan  1 00:00:00 2015\n" + raw + b"\n" for raw in raws))
        return db, run("ingest", path, "--db", db, "--jobs", 1).cpu

    _, start = ingest(one_question(1))
    print("\n| shape | ingest, CPU s | at half the size | `ask`, median ms | 95th percentile |\n" + "| --- " * 5 + "|")
    for name, make, size, question in (
        ("copies of one question", one_question, 1000, "印刷が止まる"),
        ("replies in one thread", long_thread, 2000, "両面印刷のトレイ"),
        ("bytes of log", log, 1_000_000, _ERROR),
    ):
        (_, half), (db, whole) = ingest(make(size // 2)), ingest(make(size))
        with asking(db, *options) as ask:
            if not ask(question):
                raise click.ClickException(f"nothing was found in the {name}")
            print(
                f"| {size:,} {name} | {whole - start:.1f} | {half - start:.1f} | {milliseconds(ask, [question] * 20)} |"
            )


@click.command(help=__doc__)
@click.option("--corpus", type=click.Path(exists=True, path_type=Path), default="../shared/corpus")
@click.option("--scale", type=click.IntRange(min=1), default=10, help="Copies of the Japanese corpus.")
@click.option("--messages", type=click.IntRange(min=100), help="Take only this many of the corpus.")
@click.option(
    "--part",
    "parts",
    type=click.Choice(("faq", "corpus", "shapes")),
    multiple=True,
    default=("faq", "corpus", "shapes"),
)
@click.option("--postgresql", is_flag=True, help="On a private PostgreSQL cluster.")
@click.option("--semantic", is_flag=True)
def main(
    corpus: Path, scale: int, messages: int | None, parts: tuple[str, ...], postgresql: bool, semantic: bool
) -> None:
    options = ["--semantic" if semantic else "--no-semantic"]
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        new_db: Callable[[], str] = (str(folder / f"{number}.db") for number in count()).__next__
        if postgresql:
            from tests.postgres import Cluster

            new_db = stack.enter_context(Cluster(durable=True)).new_database
        if "faq" in parts:
            score_faq(corpus, new_db(), options)
        if "corpus" in parts:
            time_corpus(corpus, copies_of_corpus(corpus, folder, scale, messages), new_db(), options)
        if "shapes" in parts:
            time_shapes(folder, new_db, options)


if __name__ == "__main__":
    main()
