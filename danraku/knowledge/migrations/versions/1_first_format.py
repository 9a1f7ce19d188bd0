"""The first format."""

import secrets

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None

Name = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "anchors",
        sa.Column("key", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("thread_id", Name, nullable=False),
        sa.PrimaryKeyConstraint("key", "thread_id"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "backlog",
        sa.Column("id", Name, nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("since", sa.Double(), nullable=False),
        sa.Column("instant", sa.BigInteger(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("worker", Name),
        sa.Column("leased_until", sa.Double(), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.PrimaryKeyConstraint("id"),
        sqlite_with_rowid=False,
    )
    op.create_index("backlog_by_instant", "backlog", ["instant", "id"])
    op.create_table(
        "clock",
        sa.Column("id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "corrections",
        sa.Column("id", Name, nullable=False),
        sa.Column("kind", Name, nullable=False),
        sa.Column("target", Name, nullable=False),
        sa.Column("value", Name, nullable=False),
        sa.PrimaryKeyConstraint("id", "kind", "target"),
        sqlite_with_rowid=False,
    )
    op.create_index("corrections_by_target", "corrections", ["target"])
    op.create_table(
        "cursors",
        sa.Column("name", Name, nullable=False),
        sa.Column("position", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "deletions",
        sa.Column("kind", Name, nullable=False),
        sa.Column("cursor", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("id", Name, nullable=False),
        sa.Column("data", sa.LargeBinary()),
        sa.PrimaryKeyConstraint("kind", "cursor"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "duplicates",
        sa.Column("id", Name, nullable=False),
        sa.Column("earlier", Name, nullable=False),
        sa.Column("probability", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", "earlier"),
        sqlite_with_rowid=False,
    )
    op.create_index("duplicates_by_earlier", "duplicates", ["earlier"])
    op.create_index("duplicates_by_probability", "duplicates", ["probability"])
    op.create_table(
        "entries",
        sa.Column("id", Name, nullable=False),
        sa.Column("thread_id", Name, nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("instant", sa.BigInteger(), nullable=False),
        sa.Column("status", Name, nullable=False),
        sa.Column("statuses", Name, nullable=False),
        sa.Column("certainty", sa.Double()),
        sa.Column("digest", sa.BigInteger(), nullable=False),
        sa.Column("cursor", sa.BigInteger(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("entries_by_certainty", "entries", ["certainty"])
    op.create_index("entries_by_cursor", "entries", ["cursor"])
    op.create_index("entries_by_instant", "entries", ["instant", "id"])
    op.create_index("entries_by_status", "entries", ["status", "instant", "id"])
    op.create_index("entries_by_thread_id", "entries", ["thread_id"])
    op.create_table(
        "mails",
        sa.Column("id", Name, nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("rank", Name, nullable=False),
        sa.Column("key", sa.BigInteger()),
        sa.Column("sender", sa.BigInteger()),
        sa.Column("raw", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "memberships",
        sa.Column("id", Name, nullable=False),
        sa.Column("list_id", Name, nullable=False),
        sa.PrimaryKeyConstraint("id", "list_id"),
        sqlite_with_rowid=False,
    )
    op.create_index("memberships_by_list_id", "memberships", ["list_id"])
    op.create_table(
        "messages",
        sa.Column("id", Name, nullable=False),
        sa.Column("key", sa.BigInteger()),
        sa.Column("ancestors", sa.LargeBinary(), nullable=False),
        sa.Column("topic", sa.BigInteger()),
        sa.Column("list_key", sa.BigInteger(), nullable=False),
        sa.Column("sender", sa.BigInteger(), nullable=False),
        sa.Column("instant", sa.BigInteger(), nullable=False),
        sa.Column("depth", sa.Integer(), nullable=False),
        sa.Column("quoting", sa.Boolean(), nullable=False),
        sa.Column("day", sa.Integer()),
        sa.Column("seeking", sa.Boolean(), nullable=False),
        sa.Column("guess", Name),
        sa.Column("thread_id", Name, nullable=False),
        sa.Column("parent", Name),
        sa.Column("context", sa.LargeBinary()),
        sa.Column("digest", sa.BigInteger()),
        sa.Column("cursor", sa.BigInteger()),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("messages_by_cursor", "messages", ["cursor"])
    op.create_index("messages_by_day", "messages", ["day"])
    op.create_index("messages_by_key", "messages", ["key"])
    op.create_index("messages_by_list_key", "messages", ["list_key", "instant"])
    op.create_index("messages_by_thread_id", "messages", ["thread_id"])
    op.create_index("messages_by_topic", "messages", ["topic", "instant"])
    op.create_index(
        "messages_seeking",
        "messages",
        ["instant"],
        sqlite_where=sa.text("seeking = 1"),
        postgresql_where=sa.text("seeking"),
    )
    op.create_table(
        "records",
        sa.Column("id", Name, nullable=False),
        sa.Column("version", Name, nullable=False),
        sa.Column("certainty", sa.Double()),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("records_by_certainty", "records", ["certainty"])
    op.create_table(
        "settings",
        sa.Column("name", Name, nullable=False),
        sa.Column("value", Name, nullable=False),
        sa.PrimaryKeyConstraint("name", "value"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "tombstones",
        sa.Column("digest", Name, nullable=False),
        sa.Column("cause", Name, nullable=False),
        sa.PrimaryKeyConstraint("digest", "cause"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "unread_threads",
        sa.Column("id", Name, nullable=False),
        sa.Column("token", sa.BigInteger(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "watched_files",
        sa.Column("folder", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("name", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("folder", "name"),
        sqlite_with_rowid=False,
    )
    _create_search_tables()
    op.execute("INSERT INTO clock (id, position) VALUES (1, 0)")
    op.execute(sa.text("INSERT INTO settings VALUES ('salt', :salt)").bindparams(salt=secrets.token_hex(16)))
    if op.get_bind().dialect.name == "postgresql":
        # Blobs are compressed already, and samples of them in pg_statistic would outlast `forget`.
        for table, column in (("mails", "raw"), ("records", "data"), ("messages", "context"), ("entries", "data")):
            op.execute(f"ALTER TABLE {table} ALTER {column} SET STORAGE EXTERNAL, ALTER {column} SET STATISTICS 0")
        op.execute("ALTER TABLE entries ALTER name SET STATISTICS 0")


def _create_search_tables() -> None:
    op.create_table(
        "documents",
        sa.Column("number", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), autoincrement=False, nullable=False),
        sa.Column("id", Name, nullable=False),
        sa.Column("digest", sa.BigInteger(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("number"),
    )
    op.create_index("documents_by_id", "documents", ["id"], unique=True)
    op.create_table(
        "embeddings",
        sa.Column("id", Name, nullable=False),
        sa.Column("encoder", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("digest", sa.BigInteger(), nullable=False),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id", "encoder"),
    )
    op.create_table(
        "profiles",
        sa.Column("id", Name, nullable=False),
        sa.Column("digest", sa.BigInteger(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "topics",
        sa.Column("key", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("instant", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("id", Name, nullable=False),
        sa.PrimaryKeyConstraint("key", "instant", "id"),
        sqlite_with_rowid=False,
    )
    op.create_index("topics_by_id", "topics", ["id"])
    if op.get_bind().dialect.name == "sqlite":
        op.execute(
            "CREATE VIRTUAL TABLE postings USING fts5(terms, content='', detail=none, columnsize=0, tokenize=ascii)"
        )
        return
    op.execute("CREATE TABLE postings (number bigint PRIMARY KEY, terms tsvector NOT NULL)")
    # Every term of every search reads the whole pending list, so it is kept at its shortest.
    op.execute("CREATE INDEX postings_by_terms ON postings USING gin (terms) WITH (gin_pending_list_limit = 64)")
    for table, column in (("postings", "terms"), ("documents", "data"), ("profiles", "data"), ("embeddings", "vector")):
        op.execute(f"ALTER TABLE {table} ALTER {column} SET STORAGE EXTERNAL, ALTER {column} SET STATISTICS 0")
    op.execute("ALTER TABLE topics ALTER key SET STATISTICS 0")
