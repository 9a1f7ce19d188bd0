import os
import sys
from collections.abc import Iterator
from datetime import datetime

import click

from danraku.cli.output import write_jsonl, write_text
from danraku.cli.search_options import Status, filter_options, semantic_options, start_searcher
from danraku.cli.store_options import db_option
from danraku.terminal import one_line


@click.command()
@click.argument("words", metavar="[QUESTION]", nargs=-1)
@db_option
@click.option("--format", "form", type=click.Choice(("text", "jsonl")), default="text")
@click.option("--limit", type=click.IntRange(min=1), default=10, help="The most entries for a question.")
@filter_options
@click.option("--mask/--no-mask", default=True, help="Hide addresses and phone numbers.")
@semantic_options
def command(
    words: tuple[str, ...],
    db: str,
    form: str,
    limit: int,
    statuses: list[Status],
    lists: tuple[str, ...],
    after: datetime | None,
    before: datetime | None,
    mask: bool,
    semantic: bool,
    encoder: str,
) -> None:
    """Find the questions like yours, with their answers.

    Ask in plain Japanese or English, or paste an error message. With no QUESTION, each line of standard input is one.
    Put -- before a question that starts with a dash.
    """
    from danraku.cli.entry_text import entry_text
    from danraku.knowledge.reads import Filter
    from danraku.knowledge.store import Store

    with Store(db) as store:
        searcher = start_searcher(store, semantic, encoder)
        for question in _questions(words):
            hits = searcher.search(question, Filter(statuses, lists, after, before), limit=limit, mask=mask)
            if form == "jsonl":
                write_jsonl([{"query": question, "hits": hits}])
            elif words or question.strip():
                heading = "" if words else f"? {one_line(question)}\n\n"
                found = "".join(entry_text(number, hit) for number, hit in enumerate(hits, 1))
                if hits and not any(hit["fits"] for hit in hits):
                    heading += "No entry fits this question well. The nearest:\n\n"
                write_text(heading + (found or "No entry fits this question.\n" + ("" if words else "\n")))
            sys.stdout.buffer.flush()


def _questions(words: tuple[str, ...]) -> Iterator[str]:
    for line in [os.fsencode(" ".join(words))] if words else sys.stdin.buffer:
        yield line.decode("utf-8-sig", errors="replace").rstrip("\r\n")
