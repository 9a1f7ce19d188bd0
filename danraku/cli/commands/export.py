import click

from danraku.cli.output import report, write_jsonl, write_text
from danraku.cli.search_options import Status, list_option, status_option
from danraku.cli.store_options import db_option
from danraku.errors import UsageError


@click.command()
@click.argument("what", type=click.Choice(("messages", "qa", "chunks")))
@db_option
@click.option("--format", "form", type=click.Choice(("jsonl", "markdown")), default="jsonl")
@click.option("--since", type=click.IntRange(min=0), metavar="CURSOR", help="Only what has changed or gone since.")
@status_option
@list_option
@click.option("--max-chars", type=int, default=1000, help="The longest chunk. Only a block of code may exceed it.")
@click.option("--mask/--no-mask", default=True, help="Hide addresses and phone numbers in entries and chunks.")
def command(
    what: str,
    db: str,
    form: str,
    since: int | None,
    statuses: list[Status],
    lists: tuple[str, ...],
    max_chars: int,
    mask: bool,
) -> None:
    """Write out message records, Q&A entries, or chunks for retrieval.

    Each JSONL row has a cursor. Give the last one to --since, and get what has changed and gone since then.
    """
    from danraku.knowledge import changes, markdown_export, outline
    from danraku.knowledge.store import Store

    if statuses and what == "messages":
        raise UsageError("--status selects qa or chunks; a message has none")
    if since is not None and form == "markdown":
        raise UsageError("--since needs JSONL: Markdown has no cursors and cannot show a deletion")
    with Store(db) as store:
        for name in sorted({name.lower() for name in lists}.difference(outline.list_ids(store))):
            report(f"no mail has come through the list {name}; `danraku status` names the lists")
        if form == "markdown":
            for section in markdown_export.sections(store, what, statuses, lists, mask, max_chars):
                write_text(section)
        elif what == "messages":
            write_jsonl(changes.messages(store, since, lists=lists))
        elif what == "qa":
            write_jsonl(changes.entries(store, since, statuses=statuses, lists=lists, mask=mask))
        else:
            write_jsonl(changes.chunks(store, since, statuses=statuses, lists=lists, mask=mask, max_chars=max_chars))
