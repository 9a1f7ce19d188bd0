"""The connection to a knowledge base, and its transactions.

A Store may be shared between threads; each process opens its own. Writers take turns, on PostgreSQL as on SQLite, and
readers never wait for them. So cursors are committed in rising order, and a reader that has seen one has seen all
below it. A commit is on disk when it returns.

Failures are DanrakuErrors that hold neither mail text nor a password. TemporaryError means that the database is
locked, full or unreachable, and that the call may be repeated: the Store reconnects by itself.
"""

import os
import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, Final, Self

from sqlalchemy import Connection, Engine, QueuePool, column, create_engine, inspect, select, table
from sqlalchemy.exc import DBAPIError

from danraku.errors import ConfigError, DanrakuError, DataError, MissingInputError, TemporaryError, UsageError
from danraku.files import make_private_folder
from danraku.knowledge.schema import REVISION, VERSION_TABLE

DEFAULT_TIMEOUT: Final = 60.0

_URL = re.compile(r"([a-z][a-z0-9]+)(?:\+\w+)?://(.*)", re.DOTALL)
_WRITER_LOCK = int.from_bytes(b"danraku")
# A host that dies in a transaction must not hold the other hosts up for ever.
_SESSION_SETTINGS = """
    SELECT set_config('lock_timeout', %s, false), set_config('tcp_keepalives_idle', '20', false),
        set_config('tcp_keepalives_interval', '5', false), set_config('tcp_keepalives_count', '4', false),
        set_config('idle_in_transaction_session_timeout', '5min', false),
        set_config('jit', 'off', false), set_config('plan_cache_mode', 'force_custom_plan', false),
        set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), false)
"""


class Store:
    def __init__(self, location: str | Path, *, create: bool = False, timeout: float = DEFAULT_TIMEOUT) -> None:
        """Opens a SQLite path or a PostgreSQL URL, and brings an older format up to date.

        Without `create`, a missing knowledge base is a MissingInputError and nothing is made. One of a newer release,
        or a file that is none, is a DataError. `timeout` is the longest wait for another writer, in seconds.
        """
        self.location = str(location)
        self.path = sqlite_path(self.location)
        """None on PostgreSQL."""
        self.name = str(self.path) if self.path else _without_secrets(self.location)
        """For messages."""
        self.timeout = timeout
        self._engine = _sqlite_engine(self.path, create, timeout) if self.path else self._postgresql_engine()
        try:
            self._prepare(create)
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._engine.dispose()

    def reading(self) -> AbstractContextManager[Connection]:
        """One snapshot."""
        return self._transaction("BEGIN" if self.path else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")

    def writing(self) -> AbstractContextManager[Connection]:
        """The one writer's turn. It commits at the end of the block, or rolls back on an exception."""
        if self.path:
            return self._transaction("BEGIN IMMEDIATE")
        return self._transaction(f"BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock({_WRITER_LOCK})")

    def bookkeeping(self) -> AbstractContextManager[Connection]:
        """For leases and named cursors, which on PostgreSQL need not wait for the writer's turn."""
        return self._transaction("BEGIN IMMEDIATE" if self.path else "BEGIN ISOLATION LEVEL READ COMMITTED")

    @contextmanager
    def maintaining(self) -> Iterator[Connection]:
        """Outside any transaction, as VACUUM needs."""
        try:
            with self._engine.connect() as connection:
                yield connection
        except DBAPIError as error:
            raise self._explain(error) from None

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[Connection]:
        with self.maintaining() as connection:
            connection.exec_driver_sql(begin)
            yield connection
            connection.commit()

    def _prepare(self, create: bool) -> None:
        with self.reading() as connection:
            revision = self._revision(connection)
        if revision is None and not create:
            raise MissingInputError(f"{self.name}: no knowledge base here; `danraku ingest` makes one")
        if self.path and create:
            self._log_ahead()
        if revision != REVISION:
            from danraku.knowledge.migrations import upgrade

            with self.writing() as connection:
                upgrade(connection, self._revision(connection), self.name)

    def _log_ahead(self) -> None:
        # SQLite does not wait here, as it does elsewhere, for a process that is making the same file.
        deadline = time.monotonic() + self.timeout
        while True:
            try:
                with self.maintaining() as connection:
                    connection.exec_driver_sql("PRAGMA journal_mode = WAL")
                return
            except TemporaryError:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.05)

    def _revision(self, connection: Connection) -> str | None:
        tables = inspect(connection).get_table_names()
        if VERSION_TABLE in tables:
            return connection.scalar(select(column("version_num")).select_from(table(VERSION_TABLE)))
        if tables and self.path:
            raise DataError(f"{self.name}: a database of another program, not a knowledge base")
        return None

    def _postgresql_engine(self) -> Engine:
        try:
            import psycopg
        except ImportError:
            raise ConfigError("PostgreSQL needs the postgres extra: in a clone, pip install '.[postgres]'") from None
        try:
            given = psycopg.conninfo.conninfo_to_dict(_URL.sub(r"postgresql://\2", self.location))
        except psycopg.Error:
            raise UsageError(f"{self.name}: not a valid PostgreSQL URL") from None
        defaults = {
            "application_name": "danraku",
            "connect_timeout": 10,
            "keepalives_idle": 20,
            "tcp_user_timeout": 60_000,
        }
        options: dict[str, Any] = defaults | given | {"client_encoding": "UTF8"}

        def connect() -> psycopg.Connection:
            connection = psycopg.connect(autocommit=True, **options)
            if (encoding := connection.info.parameter_status("server_encoding")) != "UTF8":
                connection.close()
                raise ConfigError(f"{self.name}: the database's encoding is {encoding}, and must be UTF8")
            connection.execute(_SESSION_SETTINGS, [f"{max(round(self.timeout * 1000), 1)}ms"])
            return connection

        return create_engine(
            "postgresql+psycopg://", creator=connect, max_overflow=-1, pool_pre_ping=True, hide_parameters=True
        )

    def _explain(self, error: DBAPIError) -> DanrakuError:
        cause = error.orig
        # PostgreSQL's later lines may repeat the values of a row.
        message = f"{self.name}: {str(cause).partition(chr(10))[0]}"
        name, state = getattr(cause, "sqlite_errorname", ""), getattr(cause, "sqlstate", None) or ""
        if name.startswith(("SQLITE_NOTADB", "SQLITE_CORRUPT")) or state.startswith("XX"):
            return DataError(message)
        if name.startswith("SQLITE_READONLY"):
            message += "; check the rights to it, its -wal and -shm files and its folder, which even a reader writes to"
        if state in ("42501", "42P07", "3F000"):  # no privilege, a table's name is taken, no schema to create in
            return ConfigError(message)
        # Class 25 holds a standby's refusal to write, as during a failover.
        operational = type(error).__name__ in ("OperationalError", "InterfaceError") or state.startswith("25")
        return TemporaryError(message) if operational and name != "SQLITE_ERROR" else DanrakuError(message)


def sqlite_path(location: str) -> Path | None:
    """The file that a `--db` value names, or None for a PostgreSQL URL."""
    url = _URL.fullmatch(location)
    if url and url[1] in ("postgresql", "postgres"):
        return None
    if url:
        raise UsageError(f"{url[1]}:// is not supported: give the path of a SQLite file or a postgresql:// URL")
    if not location:
        raise UsageError("the path of the knowledge base is empty")
    return Path(location).expanduser()


def _create_private_file(path: Path) -> None:
    """Leaves a file that holds anything as it is. SQLite gives its side files the same mode."""
    if not path.exists():  # Closing a file that this process has open in SQLite would drop its locks.
        make_private_folder(path.parent)
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600))
    elif path.is_file() and not path.stat().st_size:
        path.chmod(0o600)


def _sqlite_engine(path: Path, create: bool, timeout: float) -> Engine:
    try:
        if create:
            _create_private_file(path)
        path.stat()
    except OSError as error:
        raise MissingInputError(f"{path}: {error.strerror}") from error
    if not path.is_file() or not os.access(path, os.R_OK):
        raise MissingInputError(f"{path}: not a file that can be read")
    connect = partial(_connect_sqlite, f"{path.absolute().as_uri()}?mode=rw", timeout)
    return create_engine("sqlite://", creator=connect, poolclass=QueuePool, max_overflow=-1, hide_parameters=True)


def _connect_sqlite(uri: str, timeout: float) -> sqlite3.Connection:
    connection = sqlite3.connect(uri, timeout=timeout, isolation_level=None, check_same_thread=False, uri=True)
    connection.executescript("""
        PRAGMA synchronous = FULL;
        PRAGMA secure_delete = ON;
        PRAGMA cache_size = -48000;
        PRAGMA wal_autocheckpoint = 8000;
        PRAGMA journal_size_limit = 67108864;
    """)
    return connection


def _without_secrets(url: str) -> str:
    """The host and the database's name. A password may stand before them or after them, and need not be escaped."""
    place = re.split("password=", url.partition("://")[2], flags=re.IGNORECASE)[0].rpartition("@")[2]
    return f"postgresql://{place.partition('?')[0]}"
