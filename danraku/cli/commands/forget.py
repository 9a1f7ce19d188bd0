import click

from danraku.cli.output import Problems, report
from danraku.cli.store_options import db_option
from danraku.errors import MissingInputError, UsageError


@click.command()
@click.argument("names", metavar="[MESSAGE]...", nargs=-1)
@click.option(
    "--sender", "senders", multiple=True, metavar="ADDRESS", help="All mail from this address, future mail too."
)
@click.option(
    "--undo", is_flag=True, help="Let such mail be stored again. What was removed does not come back by itself."
)
@db_option
def command(names: tuple[str, ...], senders: tuple[str, ...], undo: bool, db: str) -> None:
    """Remove messages for good, from the database, the index and the outboxes.

    A MESSAGE is an id or a Message-ID. The mail is never stored again. What other people quoted of it stays in their
    messages, and backups keep what they have.
    """
    from danraku.knowledge import forget
    from danraku.knowledge.store import Store

    if not names and not senders:
        raise UsageError("name a message, or a sender with --sender")
    problems = Problems()
    with Store(db) as store:
        if undo:
            for name in forget.undo(store, names=names, senders=senders):
                problems.add(MissingInputError(f"{name} was not forgotten"))
        else:
            result = forget.forget(store, names=names, senders=senders)
            for problem in result.problems:
                problems.add(problem)
            report(f"{len(result.ids):,} forgotten")
    problems.exit_if_any()
