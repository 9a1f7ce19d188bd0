import os
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from danraku.cli.output import write_jsonl, write_text
from danraku.cli.search_options import entry_options, semantic_options, start_searcher
from danraku.cli.store_options import db_option
from danraku.terminal import one_line

if TYPE_CHECKING:
    from danraku.knowledge.reads import Filter


@click.command()
@click.argument("words", metavar="[QUESTION]", nargs=-1)
@db_option
@click.option("--format", "form", type=click.Choice(("text", "jsonl")), default="text")
@click.option("--limit", type=click.IntRange(min=1), default=10, help="The most entries for a question.")
@entry_options
@semantic_options
def command(
    words: tuple[str, ...], db: str, form: str, limit: int, which: "Filter", mask: bool, semantic: bool, encoder: str
) -> None:
    """Find the questions like yours, with their answers.

    Ask in plain Japanese or English, or paste an error message. With no QUESTION, each line of standard input is one.
    Put -- before a question that starts with a dash.
    """
    from danraku.cli.entry_text import hits_text
    from danraku.knowledge.store import Store

    with Store(db) as store:
        searcher = start_searcher(store, semantic, encoder)
        for question in _questions(words):
            hits = searcher.search(question, which, limit=limit, mask=mask)
            if form == "jsonl":
                write_jsonl([{"query": question, "hits": hits}])
            elif words:
                write_text(hits_text(hits))
            elif question.strip():
                write_text(f"? {one_line(question)}\n\n{hits_text(hits)}")
            sys.stdout.buffer.flush()


def _questions(words: tuple[str, ...]) -> Iterator[str]:
    for line in [os.fsencode(" ".join(words))] if words else sys.stdin.buffer:
        yield line.decode("utf-8-sig", errors="replace").rstrip("\r\n")
