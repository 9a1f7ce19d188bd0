"""The tables, the same on SQLite and PostgreSQL. A change here needs a migration in `migrations/versions`.

Text of mail stands only in compressed blobs (see `packing`). Columns that are looked up hold `key_of` the text.
"""

from typing import Any, Final

from sqlalchemy import BigInteger, Boolean, Column, Double, Index, Integer, LargeBinary, MetaData, Table, Text, text

REVISION: Final = "1"
VERSION_TABLE: Final = "danraku_version"

# Ids must sort by their bytes, as Python and SQLite sort them.
Name: Final = Text().with_variant(Text(collation="C"), "postgresql")

metadata = MetaData(naming_convention={"ix": "%(table_name)s_by_%(column_0_name)s"})


def _key(name: str, type: Any = Name) -> Column[Any]:
    return Column(name, type, primary_key=True, autoincrement=False)


def _required(name: str, type: Any, *, index: bool = False) -> Column[Any]:
    return Column(name, type, nullable=False, index=index)


def _narrow_table(name: str, *parts: Column[Any] | Index) -> Table:
    return Table(name, metadata, *parts, sqlite_with_rowid=False)


# Primary data.

mails = Table(
    "mails",
    metadata,
    _key("id"),
    # Rises whenever an analysis that is under way would be out of date.
    _required("revision", Integer),
    # Of the copies of one message, the one that ranks lowest is kept.
    _required("rank", Name),
    Column("key", BigInteger),
    Column("sender", BigInteger),
    _required("raw", LargeBinary),
)
memberships = _narrow_table("memberships", _key("id"), _key("list_id"), Index(None, "list_id"))
corrections = _narrow_table(
    "corrections",
    _key("id"),
    # break and zone: the target is a line number. best_answer and duplicate: it is another message's id.
    _key("kind"),
    _key("target"),
    _required("value", Name),
    Index(None, "target"),
)
tombstones = _narrow_table("tombstones", _key("digest"), _key("cause"))
cursors = _narrow_table("cursors", _key("name"), _required("position", BigInteger))
clock = _narrow_table("clock", _key("id", Integer), _required("position", BigInteger))
deletions = _narrow_table(
    "deletions",
    # message, entry, or chunks: those of an entry that has changed, with their sizes but not their text in `data`.
    _key("kind"),
    _key("cursor", BigInteger),
    _required("id", Name),
    Column("data", LargeBinary),
)
settings = _narrow_table("settings", _key("name"), _key("value"))
watched_files = _narrow_table("watched_files", _key("folder", BigInteger), _key("name", LargeBinary))

# Work to do.

backlog = _narrow_table(
    "backlog",
    _key("id"),
    _required("size", Integer),
    _required("since", Double),
    # Of the mail's date. In that order a new question has no later ones whose links it would change.
    _required("instant", BigInteger),
    _required("attempts", Integer),
    Column("worker", Name),
    _required("leased_until", Double),
    # Why the mail is set aside; null while it waits.
    Column("reason", Text),
    Index(None, "instant", "id"),
)
# The token changes with the thread, so that a reading made outside a transaction is known to be out of date.
unread_threads = _narrow_table("unread_threads", _key("id"), _required("token", BigInteger))

# Derived data.

records = Table(
    "records",
    metadata,
    _key("id"),
    _required("version", Name),
    # Of the least certain break that nobody has corrected.
    Column("certainty", Double, index=True),
    _required("data", LargeBinary),
)
messages = Table(
    "messages",
    metadata,
    # The fields of a `threads.Node`.
    _key("id"),
    Column("key", BigInteger, index=True),
    _required("ancestors", LargeBinary),
    Column("topic", BigInteger),
    _required("list_key", BigInteger),
    _required("sender", BigInteger),
    _required("instant", BigInteger),
    _required("depth", Integer),
    _required("quoting", Boolean),
    Column("day", Integer, index=True),
    # Its headers lead to no parent, so `guess` holds what quotes and subject say.
    _required("seeking", Boolean),
    Column("guess", Name),
    _required("thread_id", Name, index=True),
    Column("parent", Name),
    # Null until the thread has been read.
    Column("context", LargeBinary),
    Column("digest", BigInteger),
    Column("cursor", BigInteger, index=True),
    Index(None, "topic", "instant"),
    Index(None, "list_key", "instant"),
    Index("messages_seeking", "instant", sqlite_where=text("seeking = 1"), postgresql_where=text("seeking")),
)
# Every Message-ID that a thread's messages have or name.
anchors = _narrow_table("anchors", _key("key", BigInteger), _key("thread_id"))
entries = Table(
    "entries",
    metadata,
    _key("id"),
    _required("thread_id", Name, index=True),
    # How entries name it: its Message-ID, or its id if it has none.
    _required("name", Text),
    _required("instant", BigInteger),
    _required("status", Name),
    # Every status that it has had, parted by spaces: a filtered export must withdraw what it once gave.
    _required("statuses", Name),
    # Of its best answer; null if there is nothing to choose or a person has chosen.
    Column("certainty", Double, index=True),
    _required("digest", BigInteger),
    _required("cursor", BigInteger, index=True),
    _required("data", LargeBinary),
    Index(None, "instant", "id"),
    Index(None, "status", "instant", "id"),
)
duplicates = _narrow_table(
    "duplicates", _key("id"), _key("earlier"), _required("probability", Double, index=True), Index(None, "earlier")
)

# Of the optional encoder, which is slow. A row counts while its digest is the entry's.
embeddings = Table(
    "embeddings",
    metadata,
    _key("id"),
    _key("encoder", BigInteger),
    _required("digest", BigInteger),
    _required("vector", LargeBinary),
)

TABLES: Final = tuple(metadata.tables.values())
"""All but the search index, which is rebuilt from these."""

# The search index. It also has `postings`, which differs by database: see `search.postings`.

documents = Table(
    "documents",
    metadata,
    # SQLite's rowid, which VACUUM keeps.
    _key("number", BigInteger().with_variant(Integer, "sqlite")),
    Column("id", Name, nullable=False, index=True, unique=True),
    _required("digest", BigInteger),
    _required("data", LargeBinary),
)
profiles = Table("profiles", metadata, _key("id"), _required("digest", BigInteger), _required("data", LargeBinary))
topics = _narrow_table("topics", _key("key", BigInteger), _key("instant", BigInteger), _key("id"), Index(None, "id"))
