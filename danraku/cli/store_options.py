"""The option that names a knowledge base. It arrives as `db`, for `danraku.knowledge.store.Store`."""

import click

db_option = click.option(
    "--db",
    required=True,
    envvar="DANRAKU_DB",
    show_envvar=True,
    metavar="DB",
    help="The knowledge base: a SQLite file's path, or a postgresql:// URL.",
)
