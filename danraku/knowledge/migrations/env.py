"""Alembic runs this file to learn the connection."""

from alembic import context

from danraku.knowledge.schema import VERSION_TABLE

context.configure(connection=context.config.attributes["connection"], version_table=VERSION_TABLE)
context.run_migrations()
