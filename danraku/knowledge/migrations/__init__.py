"""Alembic migrations, run by the Store when it opens a knowledge base of an older format."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.script import ScriptDirectory
from sqlalchemy import Connection

from danraku.errors import DataError
from danraku.knowledge.schema import REVISION


def upgrade(connection: Connection, revision: str | None, name: str) -> None:
    """All or nothing, in the caller's transaction."""
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    if revision and revision not in {each.revision for each in ScriptDirectory.from_config(config).walk_revisions()}:
        raise DataError(f"{name}: made by a newer release of danraku (format {revision}; this one reads {REVISION})")
    command.upgrade(config, REVISION)
