import click

from danraku.cli.output import write_text
from danraku.cli.store_options import db_option
from danraku.errors import DataError


@click.command()
@db_option
def command(db: str) -> None:
    """Check that a knowledge base is whole. Prints each fault, or "ok"."""
    from danraku.knowledge.consistency import faults
    from danraku.knowledge.store import Store

    count = 0
    with Store(db) as store:
        for fault in faults(store):
            write_text(fault + "\n")
            count += 1
    if count:
        raise DataError(f"{store.name}: faults found: {count:,}")
    write_text("ok\n")
