"""Times ingest, ask, export, reprocess, a page's reads and one new mail: on the Japanese corpus, and on hard shapes.

Commands run as users run them. Each case runs at two sizes; a growth of 1 means that its time is linear.
"""

import os
import random
import statistics
import time
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from functools import partial
from pathlib import Path
from string import ascii_lowercase

import click
import numpy as np

from benchmarks.asking import asking, databases
from benchmarks.measuring import Cost, corpus_option, run
from danraku.filters.pipeline import Normalizer
from danraku.knowledge import analysis, backlog, intake, overview, reads, review
from danraku.knowledge.store import Store

_ASKED = "印刷すると最初のページで止まってしまいます。\n\n全部のページを印刷するにはどうすればよいでしょうか。"
_ERROR = "FATAL could not bind socket: address already in use"


def mail(number: int, body: str, subject: str = "印刷", parent: int | None = None) -> bytes:
    date = format_datetime(datetime(2024, 1, 1, tzinfo=UTC) + timedelta(minutes=number))
    return (
        f"From: user{number % 50}@example.org\nSubject: {subject}\nDate: {date}\nMessage-ID: <{number}@example.org>\n"
        + ("" if parent is None else f"In-Reply-To: <{parent}@example.org>\n")
        + f"List-Id: <users.example.org>\nContent-Type: text/plain; charset=utf-8\n\n{body}\n"
    ).encode()


def advice(number: int) -> str:
    return f"ドライバの設定で{number}番のトレイを選び、両面印刷を切ってみてください。"


def long_thread(size: int, headers: bool = True) -> Iterator[bytes]:
    yield mail(0, _ASKED)
    for number in range(1, size + 1):
        parent = number - 1 if number % 2 else number // 2
        yield mail(number, f"> {advice(parent)}\n\n{advice(number)}", "Re: 印刷", parent if headers else None)


def one_question(size: int) -> Iterator[bytes]:
    return (mail(number, _ASKED) for number in range(size))


def deep_quotes(size: int) -> Iterator[bytes]:
    body = _ASKED
    for number in range(size):
        body = "".join(f"> {line}\n" for line in body.split("\n")) + f"\n{advice(number)}" if number % 51 else _ASKED
        yield mail(number, body, f"Re: 印刷 {number // 51}", number - 1 if number % 51 else None)


def inline_reply(size: int) -> Iterator[bytes]:
    yield mail(0, "\n\n".join([_ASKED, *map(advice, range(size))]))
    yield mail(1, "".join(f"> {advice(number)}\n\n{number}番は試しました。\n\n" for number in range(size)), parent=0)


def log(size: int) -> Iterator[bytes]:
    chance = random.Random(0)
    lines = [f"12:{n % 60:02} INFO job[{n}] request {chance.getrandbits(64):x} took {n % 997} ms" for n in range(size)]
    lines[size // 2] = f"12:30 {_ERROR}"
    yield mail(0, "\n".join([f"{_ASKED}ログは次のとおりです。\n", *lines]))


PARTS = ("search", "commands", "shapes")
SHAPES: dict[str, tuple[Callable[[int], Iterator[bytes]], int]] = {
    "replies in one thread": (long_thread, 2000),
    "replies in one thread, without headers": (partial(long_thread, headers=False), 2000),
    "copies of one question": (one_question, 1000),
    "mails with quotes up to 50 deep": (deep_quotes, 255),
    "paragraphs, each answered in line": (inline_reply, 5000),
    "lines of log": (log, 5000),
}


def milliseconds(work: Callable[[str], object], arguments: Iterable[str]) -> str:
    """The median and the 95th percentile."""
    times = []
    for argument in arguments:
        began = time.perf_counter()
        work(argument)
        times.append(1000 * (time.perf_counter() - began))
    return " | ".join(f"{each:.0f}" for each in np.percentile(times, (50, 95)))


def time_shapes(folder: Path, new_db: Callable[[], str], jobs: int) -> None:
    def ingest(raws: Iterator[bytes]) -> tuple[str, Cost]:
        path, db = folder / "shape.mbox", new_db()
        path.write_bytes(b"".join(b"From a Thu Jan  1 00:00:00 2015\n" + raw + b"\n" for raw in raws))
        cost = run("ingest", path, "--db", db, "--jobs", jobs)
        # The server's CPU time is not the command's.
        return db, cost if os.path.exists(db) else cost._replace(cpu=cost.wall)

    start = ingest(one_question(1))[1].cpu
    print(
        f"\n| ingest, less {start:.1f} s to start | s | MB | at four times: s | MB | growth | `ask`, median ms | p95 |"
    )
    print("| --- " * 8 + "|")
    for name, (make, size) in SHAPES.items():
        (_, small), (db, large) = ingest(make(size)), ingest(make(4 * size))
        with asking(db) as ask:
            asked = milliseconds(ask, ["印刷が止まる"] * 20)
        costs = " | ".join(f"{cost.cpu - start:.1f} | {cost.megabytes:.0f}" for cost in (small, large))
        growth = (large.cpu - start) / (small.cpu - start) / 4
        print(f"| {size:,} {name} | {costs} | {growth:.2f} | {asked} |", flush=True)


def time_commands(path: Path, db: str, jobs: int, everything: bool) -> dict[str, Cost]:
    others = {
        "ingest again": ("ingest", path, "--jobs", jobs),
        **{f"export {what}": ("export", what) for what in ("messages", "qa", "chunks")},
        "faq": ("faq",),
        "reprocess": ("reprocess", "--jobs", jobs),
    }
    commands = {"ingest": ("ingest", path, "--jobs", jobs), **(others if everything else {})}
    return {name: run(*arguments, "--db", db) for name, arguments in commands.items()}


def time_asking(db: str) -> None:
    normalizer = Normalizer()
    with Store(db) as store:
        sample = random.Random(0).choices(reads.entries(store, limit=1500), k=200)
        sentences = [entry["key_sentence"] or entry["topic"] for entry in sample]
        print(f"\n| `ask` on {reads.count_entries(store):,} entries | median ms | p95 |\n| --- | --- | --- |")
        with asking(db) as ask:

            def deliver(name: str) -> None:
                raw = mail(
                    int(name, 36), f"{name}を開くと文字化けします。どうすればよいでしょうか。", f"{name}の文字化け"
                )
                intake.add(store, intake.identify(raw))
                analysis.analyse(store, normalizer, backlog.claim(store, "benchmark"))
                if not any(name in hit["question"] for hit in ask(name)):
                    raise click.ClickException("a new mail was not found")

            print(f"| a subject | {milliseconds(ask, (entry['topic'] for entry in sample))} |")
            print(f"| a sentence | {milliseconds(ask, sentences)} |")
            print(f"| a whole mail | {milliseconds(ask, (entry['question'] for entry in sample))} |")
            deliver("zqx")
            print(f"| a new mail, until it is found | {milliseconds(deliver, map('zq{}x'.format, ascii_lowercase))} |")
    for which in (("--status", "solved,answered"), ("--list", sample[0]["lists"][0]), ("--after", "2015")):
        with asking(db, *which) as ask:
            print(f"| a sentence, `{which[0]}` | {milliseconds(ask, sentences)} |")


def time_reads(db: str) -> None:
    with Store(db) as store:
        id = reads.entries(store, reads.Filter(["answered"]), limit=1)[0]["id"]
        lists = overview.mail_by_list(store)
        rare = reads.Filter(["open"], [min(lists, key=lists.__getitem__)])
        cases: dict[str, Callable[[], object]] = {
            "a message, its thread and its entry": lambda: [
                read(store, id) for read in (reads.message, reads.thread, reads.entry)
            ],
            "50 entries": lambda: reads.entries(store),
            "50 open entries of the smallest list": lambda: reads.entries(store, rare),
            "their number": lambda: reads.count_entries(store, rare),
            "20 least certain decisions": lambda: review.doubts(store),
            "counts": lambda: overview.counts(store),
            "mail by day": lambda: overview.mail_by_day(store),
            "mail by list": lambda: overview.mail_by_list(store),
        }
        print(f"\n| on {overview.counts(store).messages:,} messages | median ms |\n| --- | --- |")
        for name, case in cases.items():
            times = []
            for _ in range(9):
                began = time.perf_counter()
                case()
                times.append(time.perf_counter() - began)
            print(f"| {name} | {1000 * statistics.median(times):.0f} |")


def copies_of_corpus(corpus: Path, folder: Path, copies: int, messages: int | None = None) -> Path:
    """An mbox in which each copy of the Japanese corpus has Message-IDs of its own."""
    mails = (corpus / "mail" / "ja-sakura.mbox").read_bytes().split(b"\n\nFrom ")
    archive, path = b"\n\nFrom ".join(mails[:messages]) + b"\n\n", folder / "corpus.mbox"
    with path.open("wb") as file:
        for number in range(copies):
            file.write(archive.replace(b"@sakura.example.org>", b"@%d.sakura.example.org>" % number))
    return path


def time_corpus(
    mbox: Callable[[int], Path], scale: int, new_db: Callable[[], str], jobs: int, everything: bool
) -> None:
    costs = []
    for copies in (1, scale):
        path, db = mbox(copies), new_db()
        costs.append(time_commands(path, db, jobs, everything))
    print(f"| command | wall s | CPU s | at {scale} times: wall s | CPU s | growth of CPU |\n" + "| --- " * 6 + "|")
    for name, small in costs[0].items():
        large = costs[1][name]
        cells = (f"{value:.1f}" for value in (small.wall, small.cpu, large.wall, large.cpu))
        print(f"| {name} | {' | '.join(cells)} | {large.cpu / small.cpu / scale:.2f} |")
    if os.path.exists(db):
        print(f"\nThe database is {os.path.getsize(db) / path.stat().st_size:.1f} times the size of the mbox.")
    time_asking(db)
    if everything:
        time_reads(db)


@click.command(help=__doc__)
@corpus_option
@click.option("--scale", type=click.IntRange(min=2), default=10, help="The large size, in copies of the small one.")
@click.option("--messages", type=click.IntRange(min=100), help="Take only this many of the corpus.")
@click.option(
    "--part",
    "parts",
    type=click.Choice(PARTS),
    multiple=True,
    default=PARTS,
    help="search: ingest and ask. commands: those and the rest.",
)
@click.option("--postgresql", is_flag=True, help="On a private PostgreSQL cluster, whose own CPU time is not counted.")
@click.option("--jobs", type=click.IntRange(min=1), default=2)
def main(corpus: Path, scale: int, messages: int | None, parts: tuple[str, ...], postgresql: bool, jobs: int) -> None:
    with databases(postgresql) as (folder, new_db):
        if "search" in parts or "commands" in parts:
            mbox = partial(copies_of_corpus, corpus, folder, messages=messages)
            time_corpus(mbox, scale, new_db, jobs, "commands" in parts)
        if "shapes" in parts:
            time_shapes(folder, new_db, jobs)


if __name__ == "__main__":
    main()
