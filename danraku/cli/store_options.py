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
url_template_option = click.option(
    "--url-template",
    metavar="URL",
    help="Links messages without Archived-At to their archive, from now on. Fields: {message_id}, {message_id_hash}, "
    "{list_id}, {list}, {id}. An empty value removes it.",
)
