"""Tidies a database's files after much has been written or removed."""

from danraku.errors import TemporaryError
from danraku.knowledge.schema import TABLES
from danraku.knowledge.search import index
from danraku.knowledge.store import Store

_POSTGRESQL_TABLES = ", ".join((*(table.name for table in TABLES), *index.POSTGRESQL_TABLES))


def settle(store: Store) -> None:
    """Until PostgreSQL has vacuumed new rows, it cannot answer from an index alone, and plans by old statistics."""
    if store.path is None:
        with store.maintaining() as connection:
            connection.exec_driver_sql(f"VACUUM (ANALYZE, SKIP_LOCKED) {_POSTGRESQL_TABLES}")


def wipe(store: Store) -> None:
    """Deleted rows linger in free space and logs until the files are written anew."""
    with store.maintaining() as connection:
        connection.exec_driver_sql("VACUUM" if store.path else f"VACUUM FULL {_POSTGRESQL_TABLES}")
        if store.path and connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
            raise TemporaryError(f"{store.name}: another process keeps reading the old state")
    settle(store)
