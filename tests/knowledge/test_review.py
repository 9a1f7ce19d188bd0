import pytest

from danraku.errors import MissingInputError, UsageError
from danraku.filters.pipeline import Normalizer
from danraku.knowledge import changes, copying, duplicates, forget, reads, refresh, review
from danraku.knowledge.bulk import Bulk
from danraku.knowledge.dialogue import ThreadReading
from tests.knowledge.mails import ANSWER, apply, contents, deliver, id_of, ingest, mail, normalizer

pytestmark = pytest.mark.usefixtures("scripted")

SPLIT = mail("q", "The printer stops after the first page.\n\nHow can I print all of the pages?\n\nIt is an old model.")
SECOND = mail("a2", "Please restart the printer and try again.", by="cy", hour=2, to="q")
AGAIN = mail("q2", "Where is the font menu?", subject="Fonts", hour=50)
ASKED = id_of(SPLIT)


def test_corrections_act_at_once_and_outlast_reprocess_a_better_copy_and_a_copy(store, other):
    ingest(store, SPLIT.replace(b"List-Id", b"X-Old-List"), ANSWER, SECOND, AGAIN)
    before = changes.head(store)
    review.correct_message(store, normalizer(), ASKED, joined={3: False}, zones={5: "signature"})
    review.choose_best_answer(store, ASKED, id_of(SECOND))
    review.judge_duplicate(store, ASKED, id_of(AGAIN), True)

    def check(entries):
        assert (
            entries[ASKED]["question"] == "The printer stops after the first page.\n\nHow can I print all of the pages?"
        )
        assert entries[ASKED]["best_answer"] == entries[ASKED]["answers"][0]["message_id"] == "a2@example.org"
        assert entries[id_of(AGAIN)]["duplicate_of"] == ["q@example.org"]

    check(apply(changes.entries(store, before)))
    deliver(store, SPLIT)
    Bulk(store, Normalizer(threshold=0)).reprocess()
    check(apply(changes.entries(store)))
    copying.copy(store, other)
    assert contents(other) == contents(store)
    Bulk(other, normalizer()).reprocess()
    check(apply(changes.entries(other)))
    corrected = {message["id"]: decisions for message, decisions in review.corrected_messages(other)}
    assert corrected[ASKED].lines.joined == {3: False} and corrected[id_of(AGAIN)].duplicates == {ASKED: True}


def test_a_correction_can_be_taken_back(store):
    ingest(store, SPLIT, ANSWER, SECOND)
    before = contents(store)
    review.correct_message(store, normalizer(), ASKED, zones={1: "code"})
    review.choose_best_answer(store, ASKED, None)
    assert (reads.entry(store, ASKED)["best_answer"], reads.entry(store, ASKED)["status"]) == (None, "open")
    review.correct_message(store, normalizer(), ASKED, zones={1: None})
    review.reset_best_answer(store, ASKED)
    assert contents(store) == before


def test_a_chosen_answer_keeps_its_entry_when_a_new_model_sees_no_question(store, monkeypatch):
    ingest(store, SPLIT, ANSWER)
    review.choose_best_answer(store, ASKED, id_of(ANSWER))
    monkeypatch.setattr(refresh, "read_threads", lambda all: [ThreadReading(["other"] * len(each), []) for each in all])
    Bulk(store, normalizer()).reprocess()
    assert reads.entry(store, ASKED)["best_answer"] == "a@example.org"


def test_an_undone_duplicate_stays_undone_and_a_forgotten_one_shows_as_a_change(store):
    later = id_of(AGAIN)
    ingest(store, SPLIT, AGAIN)

    def model_links():
        with store.writing() as connection:
            duplicates.replace_links(connection, {later: {ASKED: 0.7}})

    model_links()
    assert [each["id"] for each in reads.repeats(store, ASKED)] == [later]
    assert [(each.id, each.earlier) for each in review.doubts(store, "duplicate")] == [(later, ASKED)]
    review.judge_duplicate(store, later, ASKED, False)
    model_links()
    assert (reads.entry(store, later)["duplicate_of"], review.doubts(store, "duplicate")) == ([], [])
    review.judge_duplicate(store, later, ASKED, True)
    before = changes.head(store)
    forget.forget(store, names=[ASKED])
    assert apply(changes.entries(store, before))[later]["duplicate_of"] == []
    assert review.decisions(store, later).duplicates == {}


def test_doubts_come_least_certain_first_and_go_once_reviewed(store):
    ingest(store, SPLIT, ANSWER, SECOND)
    seen = []
    while doubts := review.doubts(store):
        doubt = doubts[0]
        seen.append(doubt)
        if doubt.kind == "break":
            review.correct_message(store, normalizer(), doubt.id, joined={doubt.line: True})
        else:
            review.choose_best_answer(store, doubt.id, id_of(ANSWER))
    assert {(doubt.kind, doubt.line) for doubt in seen} == {("break", 3), ("break", 5), ("best_answer", None)}
    assert [doubt.certainty for doubt in seen] == sorted(doubt.certainty for doubt in seen)


def test_a_correction_that_does_not_fit_changes_nothing(store):
    ingest(store, SPLIT, ANSWER, AGAIN)
    for wrong in ({"joined": {1: True}}, {"joined": {99: True}}, {"zones": {2: "code"}}, {"zones": {1: "poem"}}):
        with pytest.raises(UsageError):
            review.correct_message(store, normalizer(), ASKED, **wrong)
    with pytest.raises(UsageError):
        review.choose_best_answer(store, ASKED, id_of(AGAIN))
    with pytest.raises(MissingInputError):
        review.judge_duplicate(store, ASKED, id_of(ANSWER), True)
    assert list(review.corrected_messages(store)) == []
