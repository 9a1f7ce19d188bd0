"""Times ingest, export, reprocess, a page's reads and one new mail: on the Japanese corpus, and on hard shapes.

Commands run as users run them. Each case runs at two sizes; a growth of 1 means that its time is linear.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

import click

from danraku.filters.pipeline import Normalizer
from danraku.knowledge import analysis, backlog, intake, overview, reads, review
from danraku.knowledge.store import Store

_ASKED = "印刷すると最初のページで止まってしまいます。\n\n全部のページを印刷するにはどうすればよいでしょうか。"


class Cost(NamedTuple):
    wall: float
    cpu: float


def run(*arguments: object) -> Cost:
    began = time.monotonic()
    command = [sys.executable, "-m", "danraku", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        assert process.stderr
        errors = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(errors.decode())
    return Cost(time.monotonic() - began, usage.ru_utime + usage.ru_stime)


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


SHAPES: dict[str, tuple[Callable[[int], Iterator[bytes]], int]] = {
    "replies in one thread": (long_thread, 2000),
    "replies in one thread, without headers": (partial(long_thread, headers=False), 2000),
    "copies of one question": (one_question, 1000),
    "mails with quotes up to 50 deep": (deep_quotes, 255),
    "paragraphs, each answered in line": (inline_reply, 5000),
}


def time_shapes(folder: Path, new_db: Callable[[], str], jobs: int) -> None:
    def cpu(raws: Iterator[bytes]) -> float:
        path = folder / "shape.mbox"
        path.write_bytes(b"".join(b"From a Thu Jan  1 00:00:00 2015\n" + raw + b"\n" for raw in raws))
        return run("ingest", path, "--db", new_db(), "--jobs", jobs).cpu

    start = cpu(one_question(1))
    print(f"\n| ingest, less {start:.1f} s to start | CPU s | at four times the size | growth |\n" + "| --- " * 4 + "|")
    for name, (make, size) in SHAPES.items():
        small, large = cpu(make(size)) - start, cpu(make(4 * size)) - start
        print(f"| {size:,} {name} | {small:.1f} | {large:.1f} | {large / small / 4:.2f} |", flush=True)


def time_commands(path: Path, db: str, jobs: int) -> dict[str, Cost]:
    commands = {
        "ingest": ("ingest", path, "--jobs", jobs),
        "ingest again": ("ingest", path, "--jobs", jobs),
        **{f"export {what}": ("export", what) for what in ("messages", "qa", "chunks")},
        "reprocess": ("reprocess", "--jobs", jobs),
    }
    return {name: run(*arguments, "--db", db) for name, arguments in commands.items()}


def time_reads(db: str) -> None:
    normalizer = Normalizer()
    numbers = count()
    with Store(db) as store:

        def new_mail() -> None:
            intake.add(store, intake.identify(mail(next(numbers), _ASKED)))
            analysis.analyse(store, normalizer, backlog.claim(store, "benchmark"))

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
            "one new mail, stored and analysed": new_mail,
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


def time_corpus(mbox: Callable[[int], Path], scale: int, new_db: Callable[[], str], jobs: int) -> None:
    costs = []
    for copies in (1, scale):
        path, db = mbox(copies), new_db()
        costs.append(time_commands(path, db, jobs))
    print(f"| command | wall s | CPU s | at {scale} times: wall s | CPU s | growth of CPU |\n" + "| --- " * 6 + "|")
    for name, small in costs[0].items():
        large = costs[1][name]
        cells = (f"{value:.1f}" for value in (small.wall, small.cpu, large.wall, large.cpu))
        print(f"| {name} | {' | '.join(cells)} | {large.cpu / small.cpu / scale:.2f} |")
    if os.path.exists(db):
        print(f"\nThe database is {os.path.getsize(db) / path.stat().st_size:.1f} times the size of the mbox.")
    time_reads(db)


@click.command(help=__doc__)
@click.option("--corpus", type=click.Path(exists=True, path_type=Path), default="../shared/corpus")
@click.option("--scale", type=click.IntRange(min=2), default=10, help="The large size, in copies of the small one.")
@click.option("--messages", type=click.IntRange(min=100), help="Take only this many of the corpus.")
@click.option("--part", "parts", type=click.Choice(("corpus", "shapes")), multiple=True, default=("corpus", "shapes"))
@click.option("--postgresql", is_flag=True, help="On a private PostgreSQL cluster, whose own CPU time is not counted.")
@click.option("--jobs", type=click.IntRange(min=1), default=2)
def main(corpus: Path, scale: int, messages: int | None, parts: tuple[str, ...], postgresql: bool, jobs: int) -> None:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        new_db: Callable[[], str] = (str(folder / f"{number}.db") for number in count()).__next__
        if postgresql:
            from tests.postgres import Cluster

            new_db = stack.enter_context(Cluster(durable=True)).new_database
        if "corpus" in parts:
            time_corpus(partial(copies_of_corpus, corpus, folder, messages=messages), scale, new_db, jobs)
        if "shapes" in parts:
            time_shapes(folder, new_db, jobs)


if __name__ == "__main__":
    main()
