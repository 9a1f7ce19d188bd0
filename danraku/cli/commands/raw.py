import sys

import click

from danraku.cli.output import write_text
from danraku.cli.store_options import db_option
from danraku.errors import MissingInputError


@click.command()
@click.argument("id")
@db_option
def command(id: str, db: str) -> None:
    """Write out the stored bytes of one mail, also of one that was set aside."""
    from danraku.knowledge.reads import raw_mail, storable
    from danraku.knowledge.store import Store

    with Store(db) as store:
        raw = raw_mail(store, id)
    if raw is None:
        raise MissingInputError(f"no mail has the id {storable(id)}")
    if sys.stdout.isatty():
        write_text(raw.decode(errors="replace").replace("\r\n", "\n"))
    else:
        sys.stdout.buffer.write(raw)
