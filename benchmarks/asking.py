"""New knowledge bases, and a running `danraku ask` that takes one question at a time."""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import orjson

Hits = list[dict[str, Any]]
Ask = Callable[[str], Hits]


@contextmanager
def databases(postgresql: bool) -> Iterator[tuple[Path, Callable[[], str]]]:
    """A temporary folder, and a function that names an empty database."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        if postgresql:
            from tests.postgres import Cluster

            yield folder, stack.enter_context(Cluster(durable=True)).new_database
        else:
            yield folder, (str(folder / f"{number}.db") for number in count()).__next__


@contextmanager
def asking(db: str, *options: str) -> Iterator[Ask]:
    command = [sys.executable, "-m", "danraku", "ask", "--db", db, "--format", "jsonl", *options]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

        def ask(question: str) -> Hits:
            assert process.stdin and process.stdout
            process.stdin.write(" ".join(question.split()).encode() + b"\n")
            process.stdin.flush()
            hits: Hits = orjson.loads(process.stdout.readline())["hits"]
            return hits

        ask("start 開始")
        yield ask


def faq_queries(corpus: Path) -> list[dict[str, Any]]:
    return list(map(orjson.loads, (corpus / "public" / "faq-queries.jsonl").read_bytes().splitlines()))
