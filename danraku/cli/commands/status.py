from dataclasses import asdict

import click

from danraku.cli.output import write_jsonl, write_text
from danraku.cli.store_options import db_option
from danraku.terminal import one_line

_SET_ASIDE_SHOWN = 10


@click.command()
@db_option
@click.option(
    "--format", "form", type=click.Choice(("text", "json")), default="text", help="JSON names all set-aside mail."
)
def command(db: str, form: str) -> None:
    """Show what a knowledge base holds, what waits, and what was set aside."""
    from danraku.knowledge import backlog, overview
    from danraku.knowledge.store import Store

    with Store(db) as store:
        counts = overview.counts(store)
        lists, models = overview.mail_by_list(store), overview.records_by_model(store)
        set_aside = backlog.set_aside(store, _SET_ASIDE_SHOWN if form == "text" else None)
    if form == "json":
        write_jsonl([asdict(counts) | {"lists": lists, "models": models, "set_aside_mail": set_aside}])
        return
    lines = [
        ("messages", f"{counts.messages:,}"),
        ("threads", f"{counts.threads:,}"),
        (
            "entries",
            f"{counts.entries:,} ({counts.solved:,} solved, {counts.answered:,} answered, {counts.open:,} open)",
        ),
        *(("list", f"{one_line(name)} ({count:,})") for name, count in lists.items()),
        *(("model", f"{name} ({count:,})") for name, count in models.items()),
        ("cursor", str(counts.cursor)),
        (
            "backlog",
            f"{counts.backlog:,}" + (f" (waiting for {counts.oldest_seconds:,.0f} s)" if counts.backlog else ""),
        ),
        ("set aside", f"{counts.set_aside:,}"),
        *(("", f"{each.id} {one_line(each.reason)}") for each in set_aside),
    ]
    if counts.unread_threads:
        lines.append(("unread", f"{counts.unread_threads:,} threads; `danraku reprocess --outdated` reads them"))
    write_text("".join(f"{name:<10} {value}\n" for name, value in lines))
