"""Times every page of `danraku web` over HTTP on copies of the Japanese corpus."""

import http.client
import random
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from urllib.parse import quote, urlencode

import click

from benchmarks.asking import databases
from benchmarks.knowledge import copies_of_corpus
from benchmarks.measuring import corpus_option, run
from danraku.knowledge import overview, reads, review
from danraku.knowledge.store import Store

_FORM = {"Content-Type": "application/x-www-form-urlencoded"}

Request = tuple[str, bytes | None]


@contextmanager
def serving(db: str) -> Iterator[int]:
    command = [sys.executable, "-m", "danraku", "web", "--db", db, "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            if not (port := re.search(r":(\d+)/", line := server.stderr.readline())):
                raise click.ClickException(line)
            yield int(port[1])
        finally:
            server.terminate()


def milliseconds(port: int, request: Request) -> float:
    path, body = request
    began = time.perf_counter()
    with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("GET" if body is None else "POST", path, body, _FORM)
        answer = connection.getresponse()
        answer.read()
    if answer.status >= 400:
        raise click.ClickException(f"{path}: {answer.status}")
    return 1000 * (time.perf_counter() - began)


def requests(store: Store, count: int, correct: bool) -> dict[str, list[Request]]:
    offsets = random.Random(0).choices(range(reads.count_entries(store)), k=count)
    entries = [reads.entries(store, offset=offset, limit=1)[0] for offset in offsets]
    questions = [quote((entry["key_sentence"] or entry["topic"])[:200]) for entry in entries]
    paths = {
        "home": ["/"] * count,
        "search": [f"/?q={question}" for question in questions],
        "/api/ask": [f"/api/ask?q={question}" for question in questions],
        "unanswered": [f"/questions?status=open&page={page + 1}" for page in range(count)],
        "most asked": ["/faq"] * count,
        **{page: [f"/{page}/{entry['id']}" for entry in entries] for page in ("entry", "thread", "message")},
        "review": [f"/review?skip={skip}" for skip in range(count)],
        "overview": ["/overview"] * count,
        "/api/changes": ["/api/changes"] * count,
    }
    found: dict[str, list[Request]] = {name: [(path, None) for path in each] for name, each in paths.items()}
    found["paste"] = [("/paste", urlencode({"text": entry["question"]}).encode()) for entry in entries]
    if correct:
        forms = ({"id": each.id, "change": f"break:{each.line}:yes"} for each in review.doubts(store, "break"))
        found["a correction"] = [("/correct", urlencode(form).encode()) for form in forms]
    return found


def print_row(name: str, times: Sequence[float]) -> None:
    print(f"| {name} | {statistics.median(times):.0f} | {sorted(times)[int(0.95 * len(times))]:.0f} |", flush=True)


def time_pages(db: str, count: int, correct: bool) -> None:
    with Store(db) as store:
        cases = requests(store, count, correct)
        print(f"| on {overview.counts(store).messages:,} messages | median ms | 95th percentile |\n| --- | --- | --- |")
    with serving(db) as port, ThreadPoolExecutor(1) as beside:
        send: Callable[[Request], float] = partial(milliseconds, port)
        for name, its_requests in cases.items():
            send(its_requests[0])  # The first paste starts a process, and the first page compiles its template.
            print_row(name, list(map(send, its_requests)))
        slow = beside.submit(send, ("/api/normalize", "設定を変えても、印刷が止まります。\n\n".encode() * 90_000))
        times = list(map(send, cases["entry"]))
        print_row("entry, during a paste of 5 MB" + (" that ended early" if slow.done() else ""), times)


@click.command(help=__doc__)
@corpus_option
@click.option("--scale", type=click.IntRange(min=1), default=10, help="Copies of the corpus.")
@click.option("--db", help="Time this knowledge base instead. It is not changed.")
@click.option("--requests", "count", type=click.IntRange(min=1), default=40, help="For each page.")
def main(corpus: Path, scale: int, db: str | None, count: int) -> None:
    if db:
        time_pages(db, count, correct=False)
        return
    with databases(postgresql=False) as (folder, new_db):
        run("ingest", copies_of_corpus(corpus, folder, scale), "--db", db := new_db())
        time_pages(db, count, correct=True)


if __name__ == "__main__":
    main()
