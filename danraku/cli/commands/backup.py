from pathlib import Path

import click

from danraku.cli.output import progress
from danraku.cli.store_options import db_option


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@db_option
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
def command(file: Path, db: str, force: bool) -> None:
    """Copy a knowledge base to one SQLite file, while it is in use.

    FILE is a knowledge base itself: use it with --db, or put it back with `danraku copy`.
    """
    from danraku.knowledge.copying import backup
    from danraku.knowledge.store import Store
    from danraku.parallel import default_jobs

    with Store(db) as store:
        backup(store, file, replace=force, jobs=default_jobs(), progress=progress)
