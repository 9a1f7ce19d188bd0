import sys

import click

from danraku.cli.output import write_text
from danraku.cli.store_options import db_option
from danraku.errors import MissingInputError, UsageError


@click.command()
@click.argument("name", metavar="MESSAGE")
@db_option
def command(name: str, db: str) -> None:
    """Write out the stored bytes of one mail, also of one that was set aside.

    A MESSAGE is an id or a Message-ID.
    """
    from danraku.knowledge.reads import find_messages, raw_mail, storable
    from danraku.knowledge.store import Store

    with Store(db) as store:
        ids = [message["id"] for message in find_messages(store, name)]
        if len(ids) > 1:
            raise UsageError(f"{len(ids)} mails have this Message-ID; name one by its id: {' '.join(ids[:10])}")
        raw = raw_mail(store, ids[0] if ids else name)
    if raw is None:
        raise MissingInputError(f"no mail has the id or Message-ID {storable(name)}")
    if sys.stdout.isatty():
        write_text(raw.decode(errors="replace").replace("\r\n", "\n"))
    else:
        sys.stdout.buffer.write(raw)
