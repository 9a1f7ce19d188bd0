from typing import TYPE_CHECKING

import click

from danraku.cli.output import write_jsonl, write_text
from danraku.cli.search_options import entry_options
from danraku.cli.store_options import db_option

if TYPE_CHECKING:
    from danraku.knowledge.reads import Filter


@click.command()
@db_option
@click.option("--format", "form", type=click.Choice(("text", "jsonl", "markdown")), default="text")
@click.option("--limit", type=click.IntRange(min=1), default=20, help="The most questions.")
@entry_options
def command(db: str, form: str, limit: int, which: "Filter", mask: bool) -> None:
    """List the most asked questions, each with its best answer.

    With --status open, those that people keep asking and nobody has answered.
    """
    from danraku.cli.entry_text import entry_text
    from danraku.knowledge import markdown_export
    from danraku.knowledge.search.faq import most_asked
    from danraku.knowledge.store import Store

    with Store(db) as store:
        found = most_asked(store, which, limit=limit, mask=mask)
        if form == "jsonl":
            write_jsonl(found)
        elif form == "markdown":
            write_text(
                "".join(markdown_export.faq_of(store, {each["id"]: each["times_asked"] for each in found}, mask))
            )
        else:
            texts = (entry_text(n, each, f"asked {each['times_asked']} times") for n, each in enumerate(found, 1))
            write_text("".join(texts) or "No question has been asked twice.\n")
