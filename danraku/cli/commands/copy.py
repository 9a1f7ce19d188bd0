import click

from danraku.cli.model_options import jobs_option
from danraku.cli.output import Problems, progress
from danraku.cli.store_options import db_option


@click.command()
@click.argument("target")
@db_option
@jobs_option
def command(target: str, db: str, jobs: int) -> None:
    """Copy a knowledge base into a new one, as from SQLite to PostgreSQL.

    TARGET is a SQLite path or a postgresql:// URL, and must be empty. Corrections and cursors are carried over.
    """
    from danraku.knowledge.copying import copy
    from danraku.knowledge.store import Store

    problems = Problems()
    with Store(db) as source, Store(target, create=True) as destination:
        copy(source, destination, jobs, progress, problems.add)
    problems.exit_if_any()
