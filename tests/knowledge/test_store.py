import itertools
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from danraku.errors import ConfigError, DataError, MissingInputError, TemporaryError, UsageError
from danraku.knowledge import bulk, changes, copying, forget, intake, overview, packing, reads, unread
from danraku.knowledge.consistency import faults
from danraku.knowledge.schema import VERSION_TABLE, anchors, mails, messages, metadata, records
from danraku.knowledge.store import Store
from tests.knowledge.mails import (
    ANSWER,
    LIST,
    QUESTION,
    THANKS,
    add,
    contents,
    deliver,
    id_of,
    ingest,
    mail,
    normalizer,
)
from tests.postgres import Cluster


def test_the_migrations_make_the_schema(store):
    def is_ours(name, kind, parents):
        return kind != "table" or name in metadata.tables

    with store.reading() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE, "include_name": is_ours})
        assert compare_metadata(context, metadata) == []


def test_reading_a_missing_knowledge_base_makes_nothing(db, tmp_path):
    for _ in range(2):
        with pytest.raises(MissingInputError):
            Store(db)
    assert list(tmp_path.iterdir()) == []


def test_stored_files_are_private(tmp_path):
    with Store(tmp_path / "new" / "a?b#%.db", create=True) as store:
        deliver(store, QUESTION)
        copying.backup(store, tmp_path / "new" / "backup")
        modes = [stat.S_IMODE(path.stat().st_mode) for path in sorted(tmp_path.rglob("*"))]
    assert modes == [0o700, 0o600, 0o600, 0o600, 0o600]


def test_an_empty_file_that_becomes_a_store_becomes_private(tmp_path):
    (tmp_path / "kb.db").touch(0o644)
    Store(tmp_path / "kb.db", create=True).close()
    assert stat.S_IMODE((tmp_path / "kb.db").stat().st_mode) == 0o600


def test_blobs_of_the_first_format_can_be_read():
    blob = bytes.fromhex("28b52ffd243e9d00001822227d04006d672e55c400d0c4007daf0002ea3c71ad")
    assert packing.unpack(blob) == {"act": "answer", "lists": [""], "url": None, "from": "Content-Type"}


def test_a_newer_format_is_refused(store):
    with store.writing() as connection:
        connection.exec_driver_sql(f"UPDATE {VERSION_TABLE} SET version_num = '999'")
    with pytest.raises(DataError, match="newer release"):
        Store(store.location, create=True)


def test_a_file_that_is_no_knowledge_base_is_left_alone(tmp_path):
    (tmp_path / "mbox").write_bytes(QUESTION)
    with closing(sqlite3.connect(tmp_path / "foreign")) as connection:
        connection.execute("CREATE TABLE accounts (id)")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for path in before:
        with pytest.raises(DataError, match=path.name):
            Store(path, create=True)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("location", ["", "mysql://ann:hunter2@db/kb", "postgresql://ann:hunter2@/kb?nonsense=1"])
def test_a_location_that_cannot_work_is_refused(location):
    with pytest.raises(UsageError) as caught:
        Store(location, create=True)
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize("url", ["postgresql://ann:hunter2@/kb?host={}", "postgres:///kb?password=hunter2&host={}"])
def test_an_unreachable_server_is_temporary_and_no_password_is_shown(url, tmp_path):
    with pytest.raises(TemporaryError) as caught:
        Store(url.format(tmp_path))
    assert "hunter2" not in str(caught.value)


def test_a_database_that_cannot_hold_japanese_is_refused(postgres):
    with pytest.raises(ConfigError, match="UTF8"):
        Store(postgres.new_database("ENCODING LATIN1 TEMPLATE template0"), create=True)


def test_several_may_create_one_store_at_once(db):
    def start(raw):
        with Store(db, create=True) as store:
            add(store, raw)

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(start, (QUESTION, ANSWER, THANKS)))
    with Store(db) as store:
        assert overview.counts(store).mails == 3


def test_a_locked_store_is_temporary_and_can_still_be_read(store):
    with Store(store.location, timeout=0.05) as second:
        with store.writing():
            with pytest.raises(TemporaryError):
                add(second, QUESTION)
            assert overview.counts(second).mails == 0
        assert add(second, QUESTION).new == [id_of(QUESTION)]


def test_a_full_store_is_temporary_and_takes_nothing_of_the_batch(other):
    with other.maintaining() as connection:
        connection.exec_driver_sql("PRAGMA max_page_count = 1")
    with pytest.raises(TemporaryError, match="full"):
        add(other, *(mail(f"q{number}") for number in range(100)))
    assert overview.counts(other).mails == 0


def test_a_restart_of_postgresql_loses_nothing_and_needs_no_new_store(postgres):
    with Cluster() as cluster, Store(cluster.new_database(), create=True) as store:
        add(store, QUESTION)
        with pytest.raises(TemporaryError), store.writing() as connection:
            intake.add_in(connection, intake.identify(ANSWER))
            cluster.stop()
        with pytest.raises(TemporaryError):
            add(store, ANSWER)
        cluster.start()
        assert deliver(store, QUESTION, ANSWER).known == [id_of(QUESTION)]
        assert overview.counts(store).messages == 2


def test_copies_are_one_message_with_every_list_whatever_their_order(store, other):
    direct = mail("q", list_id=None)
    copies = [
        direct,
        b"Received: from relay\n" + mail("q"),
        mail("q", list_id="dev.example.org", subject="[dev] Printing"),
    ]
    for raw in copies:
        deliver(store, raw)
    ingest(other, *reversed(copies))
    (row,) = changes.messages(store)
    assert row["lists"] == ["dev.example.org", LIST] and row["list_id"]
    assert contents(store) == contents(other)
    assert reads.raw_mail(store, row["id"]) == reads.raw_mail(other, row["id"])


def test_different_mails_with_one_message_id_or_none_stay_apart(store):
    raws = [mail(name, body) for name in ("q", None) for body in ("How do I print?", "How do I scan?")]
    assert len(deliver(store, *raws, *raws).new) == overview.counts(store).messages == 4


def test_watched_files_are_remembered_with_their_mail(store):
    intake.add(store, intake.identify(QUESTION), [("inbox", "1.host"), ("inbox", "\udcff"), ("other", "3")])
    intake.drop_files(store, "inbox", ["1.host"])
    assert intake.seen_files(store, "inbox") == {"\udcff"}


class Interrupted(BaseException):
    pass


def test_an_ingest_that_stops_at_any_commit_is_finished_by_the_next(tmp_path, other, monkeypatch):
    for module, name in (
        (bulk, "_MAILS_PER_TRANSACTION"),
        (bulk, "_MAILS_PER_BATCH"),
        (bulk, "_BATCHES_PER_TRANSACTION"),
        (unread, "_MESSAGES_READ_TOGETHER"),
        (unread, "_BATCHES_SAVED_TOGETHER"),
    ):
        monkeypatch.setattr(module, name, 1)
    raws = [THANKS, mail("q2", subject="Fonts"), QUESTION, ANSWER]
    ingest(other, *raws, jobs=2)

    class Failing(Store):
        commits_left = float("inf")

        @contextmanager
        def writing(self):
            with super().writing() as connection:
                yield connection
                self.commits_left -= 1
                if self.commits_left < 0:
                    raise Interrupted

    for commits in itertools.count():
        with Failing(tmp_path / f"{commits}.db", create=True) as store:
            store.commits_left = commits
            with suppress(Interrupted):
                ingest(store, *raws)
                break
            assert list(faults(store)) == []
            store.commits_left = float("inf")
            ingest(store, *raws)
            assert contents(store) == contents(other)
    assert commits >= 8


def test_a_backup_and_its_restoring_keep_rows_cursors_and_tombstones(store, tmp_path, postgres):
    deliver(store, QUESTION, ANSWER, THANKS)
    forget.forget(store, names=[id_of(THANKS)])
    add(store, mail("waiting"))
    copying.backup(store, tmp_path / "backup.db")
    with pytest.raises(UsageError, match="exists"):
        copying.backup(store, tmp_path / "backup.db")
    with Store(tmp_path / "backup.db") as saved, Store(postgres.new_database(), create=True) as restored:
        copying.copy(saved, restored)
        for export in (changes.messages, changes.entries, changes.chunks):
            assert list(export(restored, 0)) == list(export(store, 0))
        assert add(restored, THANKS).forgotten and overview.queue(restored).backlog == 1
        assert list(faults(restored)) == []
        with pytest.raises(UsageError, match="not empty"):
            copying.copy(saved, restored)
        with pytest.raises(UsageError, match="itself"):
            copying.backup(saved, tmp_path / "backup.db", replace=True)


def test_check_names_what_is_wrong(db):
    with Store(db, create=True) as store:
        deliver(store, QUESTION, ANSWER)
        with store.writing() as connection:
            connection.execute(mails.update().where(mails.c.id == id_of(QUESTION)).values(raw=b"noise"))
            connection.execute(messages.update().values(parent=None))
            connection.execute(anchors.delete())
        assert list(faults(store)) == [
            f"mails: the raw of {id_of(QUESTION)} is damaged",
            f"messages: {id_of(ANSWER)} is misplaced",
            f"anchors: those of thread {id_of(QUESTION)} are wrong",
        ]


def test_reprocess_mends_a_damaged_record(store):
    deliver(store, QUESTION, ANSWER)
    before = contents(store)
    with store.writing() as connection:
        connection.execute(records.update().values(data=b"noise"))
    with pytest.raises(DataError, match="danraku check"):
        reads.message(store, id_of(ANSWER))
    bulk.Bulk(store, normalizer()).reprocess()
    assert contents(store) == before
