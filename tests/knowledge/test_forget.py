import subprocess
from pathlib import Path

import pytest
from sqlalchemy import select

from danraku.errors import MissingInputError, TemporaryError
from danraku.knowledge import changes, forget, intake, overview, reads, review, settings
from danraku.knowledge.schema import entries, mails, records
from danraku.knowledge.store import Store
from tests.knowledge.mails import ANSWER, QUESTION, add, apply, contents, deliver, id_of, ingest, mail, normalizer, work

pytestmark = pytest.mark.usefixtures("scripted")

SECRET = mail("qsecret", "Why does zanzibarquux crash at night?", by="mallory", subject="Zanzibarquux", hour=5)
SECRET_ANSWER = mail("asecret", "You should restart the xylophonequux first.", by="mallory", hour=3, to="q")
WORDS = [b"anzibarquux", b"xylophonequux", b"mallory", b"secret@"]


def on_disk(store, request):
    """For PostgreSQL the database's own files: its log is the server's."""
    if store.path:
        files = store.path.parent.glob(f"{store.path.name}*")
    else:
        with store.maintaining() as connection:
            connection.exec_driver_sql("CHECKPOINT")
            path = connection.exec_driver_sql("SELECT pg_relation_filepath('mails')").scalar()
        files = (request.getfixturevalue("postgres").data / path).parent.iterdir()
    # Another process reads them: closing a SQLite file here would drop this process's locks.
    return subprocess.run(["cat", *files], capture_output=True, check=True).stdout


def test_nothing_readable_is_left_while_another_process_has_the_store_open(store, other, request):
    deliver(store, QUESTION, SECRET, SECRET_ANSWER, ANSWER)
    review.correct_message(store, normalizer(), id_of(SECRET), zones={1: "prose"})
    review.choose_best_answer(store, id_of(QUESTION), id_of(SECRET_ANSWER))
    ids = [id_of(SECRET), id_of(SECRET_ANSWER)]
    with store.reading() as connection:
        queries = [select(column).where(column.table.c.id.in_(ids)) for column in (mails.c.raw, records.c.data)]
        blobs = [blob[-40:] for query in (*queries, select(entries.c.data)) for blob in connection.scalars(query)]
    before = on_disk(store, request)
    assert all(blob in before for blob in blobs)
    with Store(store.location) as admin:
        result = forget.forget(admin, senders=["Mallory <MALLORY@example.org>"])
    assert (result.ids, result.problems) == (set(ids), [])
    after = on_disk(store, request)
    assert [trace for trace in blobs + WORDS if trace in after] == []
    ingest(other, QUESTION, ANSWER)
    assert contents(store) == contents(other)


def test_forgotten_mail_does_not_come_back_until_that_is_undone(store):
    deliver(store, QUESTION, SECRET)
    forget.forget(store, names=["<q@example.org>"], senders=["mallory@example.org"])
    again = [b"Received: from relay\n" + QUESTION, SECRET, SECRET_ANSWER]
    assert ingest(store, *again, mail("q", "An archive has changed this copy.")).forgotten == 4
    intake.add(store, [intake.unparsed(QUESTION)])
    work(store)
    assert overview.counts(store).mails == 0
    assert forget.undo(store, names=["q@example.org", "other"], senders=["mallory@example.org"]) == ["other"]
    assert ingest(store, *again).new == 3


def test_mail_that_still_waits_is_forgotten_too(store):
    add(store, SECRET)
    intake.add(store, [intake.unparsed(SECRET_ANSWER)])
    forget.forget(store, names=["qsecret@example.org", "asecret@example.org"])
    counts = overview.counts(store)
    assert (counts.mails, counts.backlog) == (0, 0)


def test_the_outboxes_lose_the_files(store, tmp_path):
    deliver(store, QUESTION, SECRET)
    outbox = tmp_path / "out box"
    outbox.mkdir()
    settings.add_outbox(store, outbox)
    settings.add_outbox(store, Path(tmp_path, "on another host"))
    for name in (f"{id_of(raw)}.{suffix}" for raw in (QUESTION, SECRET) for suffix in ("json", "txt")):
        (outbox / name).touch()
    assert forget.forget(store, names=[id_of(SECRET)]).problems == []
    assert {path.stem for path in outbox.iterdir()} == {id_of(QUESTION)}


def test_an_unknown_name_is_reported_and_the_rest_goes_on(store):
    deliver(store, QUESTION, ANSWER)
    result = forget.forget(store, names=["typo@example.org", "a@example.org"])
    assert [type(problem) for problem in result.problems] == [MissingInputError]
    assert set(apply(changes.messages(store))) == {id_of(QUESTION)}
    assert reads.entry(store, id_of(QUESTION))["status"] == "open"
    assert forget.forget(store, names=["a@example.org"]).problems == []


def test_a_reader_that_holds_up_the_wipe_is_reported_and_a_second_run_finishes(store, request):
    deliver(store, SECRET)
    with Store(store.location, timeout=0.1) as admin:
        with store.reading() as connection:
            (blob,) = connection.scalars(select(mails.c.raw))
            (problem,) = forget.forget(admin, names=[id_of(SECRET)]).problems
        assert isinstance(problem, TemporaryError) and "run forget again" in str(problem)
        assert forget.forget(admin, names=[id_of(SECRET)]).problems == []
    assert blob[-40:] not in on_disk(store, request)
