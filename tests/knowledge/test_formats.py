"""A knowledge base of each released format opens whole. Nothing here depends on what today's models would say."""

import json
import shutil

import pytest

from danraku.knowledge import changes, copying, reads
from danraku.knowledge.bulk import Bulk
from danraku.knowledge.consistency import faults
from danraku.knowledge.schema import REVISION
from danraku.knowledge.search.searcher import Searcher
from danraku.knowledge.store import Store
from danraku.mail.inputs import read_inputs
from tests.knowledge.formats.make import ARCHIVE, CHOSEN_ANSWER, FOLDER, FORGOTTEN, QUESTION, summary
from tests.knowledge.mails import QUESTION as NEW_MAIL
from tests.knowledge.mails import deliver, normalizer


@pytest.fixture(params=sorted({REVISION, *(path.stem for path in FOLDER.glob("*.db"))}))
def revision(request):
    return request.param


@pytest.fixture
def old(revision, tmp_path):
    with Store(shutil.copy(FOLDER / f"{revision}.db", tmp_path)) as opened:
        assert list(faults(opened)) == []
        yield opened
        assert list(faults(opened)) == []


def assert_what_people_decided_holds(store):
    (question,) = reads.find_messages(store, QUESTION)
    assert question["zones"][0][::2] == [1, "prose"]
    assert (question["breaks"][0]["line"], question["breaks"][0]["joined"]) == (3, True)
    assert reads.entry(store, question["id"])["best_answer"] == CHOSEN_ANSWER
    assert QUESTION in [hit["message_id"] for hit in Searcher(store).search("413 Request Entity Too Large")]

    again = Bulk(store, normalizer()).ingest(read_inputs([str(ARCHIVE)]))
    assert (again.known, again.forgotten) == (45, 1)
    assert reads.find_messages(store, FORGOTTEN) == []


def test_it_holds_what_it_held(old, revision):
    assert summary(old) == json.loads((FOLDER / f"{revision}.json").read_text("utf-8"))
    assert any(row.get("deleted") for row in changes.messages(old, since=0))
    assert_what_people_decided_holds(old)


def test_it_takes_new_mail_and_new_models(old):
    assert len(deliver(old, NEW_MAIL).new) == 1
    assert Bulk(old, normalizer()).reprocess().recorded == 46
    assert_what_people_decided_holds(old)


def test_it_moves_to_either_database(old, store):
    copying.copy(old, store)
    assert_what_people_decided_holds(store)
