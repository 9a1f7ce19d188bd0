from datetime import timedelta

import pytest

from danraku.knowledge import forget
from danraku.knowledge.reads import Filter
from danraku.knowledge.schema import documents, profiles, topics
from danraku.knowledge.search import postings
from danraku.knowledge.search.query import Query
from danraku.knowledge.search.searcher import Searcher
from danraku.knowledge.sql import all_rows
from tests.knowledge.mails import START, deliver, ingest
from tests.search.archive import ARCHIVE, JAPANESE, ZIP_NAMES, found, names, thread


@pytest.mark.parametrize(
    ("question", "first"),
    [
        ("会議", "room"),
        ("予約", "room"),
        ("サーバ", "server"),
        ("ｻｰﾊﾞｰ", "server"),
        ("サーバを立ち上げたいのに起動できません", "server"),
        ("ポートの競合", "server"),
        ("ＰＲＩＮＴＥＲ", "printer"),
        ("it printed only one page", "printer"),
        ("getfilename", "macro"),
        ("get_file_name", "macro"),
        ("settings.ini", "macro"),
        ("untitled buffer", "macro"),
        ("FATAL: could not bind socket: address already in use", "bind"),
    ],
)
def test_the_entry_that_was_asked_for_comes_first(archive, question, first):
    hit = Searcher(archive).search(question)[0]
    assert (names([hit]), hit["fits"]) == ([first], True)


@pytest.mark.parametrize(("question", "holder"), [("getFileName", "macro"), ("アップロード", "upload")])
def test_scattered_pieces_of_a_word_are_not_that_word(archive, question, holder):
    assert found(archive, question) == [holder]


@pytest.mark.parametrize(
    "question", ["", " \t", "???", "qzxvw kkjjh", "南極のペンギンは何を食べますか", "How do I renew my passport?"]
)
def test_nothing_is_found_for_nonsense_or_another_subject(archive, question):
    assert found(archive, question) == []


def test_one_shared_word_does_not_make_an_entry_fit(archive):
    hits = Searcher(archive).search("Which hotel near the airport has a sauna and a printer?")
    assert not any(hit["fits"] for hit in hits)


@pytest.mark.parametrize(
    "question",
    [
        '"printer',
        "printer* NOT (",
        "terms: ^printer -",
        "printer:* & ! <-> '",
        "printer'); --",
        "%printer_ \\",
        "\0printer\ud800",
        "printer " * 300_000,
    ],
    ids=lambda question: ascii(question[:20]),
)
def test_a_question_has_no_syntax(archive, question):
    assert found(archive, question)[0] == "printer"


def test_an_error_message_outranks_its_loose_words(other, scripted):
    loose = "I already have an address book in use. Could I not bind it to a socket, or would that be fatal?"
    ingest(other, *ARCHIVE, *thread("loose", "A question", loose, "No."))
    assert found(other, "FATAL: could not bind socket: address already in use") == ["bind", "loose"]


def test_a_name_is_found_in_another_style(archive):
    hits = Searcher(archive).search("zipEncoding")
    assert sorted(names(hit for hit in hits if hit["fits"])) == ["zip1", "zip2"]


def test_filters(archive):
    def asked(**filters):
        return sorted(found(archive, "ZIP 文字化け", Filter(**filters)))

    day = START + timedelta(days=11)
    assert asked() == asked(lists=[JAPANESE.upper()]) == ["zip1", "zip2", "zip3"]
    assert asked(lists=["users.example.org", "\0"]) == []
    assert asked(statuses=["solved", "open"]) == ["zip1", "zip3"]
    assert (asked(after=day), asked(before=day)) == (["zip2", "zip3"], ["zip1"])


def test_pages_follow_each_other(archive):
    whole = found(archive, "ZIP 文字化け")
    assert [name for offset in range(4) for name in found(archive, "ZIP 文字化け", offset=offset, limit=1)] == whole


def test_addresses_are_masked_and_cannot_be_searched_for(archive):
    def answer(**options):
        return Searcher(archive).search("bind socket", limit=1, **options)[0]["answers"][0]["text"]

    assert ("bob@example.com" in answer(), "bob@example.com" in answer(mask=False)) == (False, True)
    assert found(archive, "bob") == []


def test_both_databases_give_the_same_hits(archive, other, scripted):
    ingest(other, *ARCHIVE[::-1])
    for question in ("ファイル名の文字化け", "address of the socket", "file name"):
        assert Searcher(archive).search(question) == Searcher(other).search(question) != []


def test_a_crowd_of_copies_hides_neither_the_answer_nor_what_a_filter_wants(store, scripted, monkeypatch):
    monkeypatch.setattr("danraku.knowledge.search.searcher._SCORED", 2)
    asked = ("Printing stops", "Why does the printer stop after the first page?")
    copies = [raw for day in range(2, 22) for raw in thread(f"copy{day}", *asked, day=day)]
    ingest(
        store,
        *thread("rare", *asked, list_id=JAPANESE),
        *thread("answered", *asked, "Turn off duplex in the driver, and clean the paper tray.", day=1),
        *copies,
    )
    assert found(store, "printer stops", limit=1) == ["answered"]
    assert found(store, "printer stops", Filter(lists=[JAPANESE]), limit=1) == ["rare"]


def test_an_open_searcher_follows_new_and_forgotten_mail(store, scripted):
    searcher, (question, answer, _) = Searcher(store), ZIP_NAMES[0]
    assert searcher.search("文字化け") == []
    deliver(store, question)
    assert (names(searcher.search("文字化け")), searcher.search("cp932")) == (["zip1"], [])
    deliver(store, answer)
    assert names(searcher.search("cp932")) == ["zip1"]
    forget.forget(store, names=["a0-zip1@example.org"])
    assert (names(searcher.search("文字化け")), searcher.search("cp932")) == (["zip1"], [])
    forget.forget(store, names=["q-zip1@example.org"])
    with store.reading() as connection:
        assert [row for table in (documents, profiles, topics) for row in all_rows(connection, table)] == []
        assert not any(len(weak) + len(strong) for weak, strong in postings.holders(connection, Query("ZIP").terms))


def test_a_message_is_found_in_a_log_with_more_terms_than_an_entry_keeps(store, scripted, monkeypatch):
    monkeypatch.setattr("danraku.knowledge.search.document.MOST_TERMS", 200)
    lines = [f"    {number * 7919} INFO request {number * 104729:x}" for number in range(300)]
    lines.insert(150, "    FATAL could not bind socket")
    ingest(store, *thread("log", "Help", "What went wrong here?\n\n" + "\n".join(lines)))
    assert Searcher(store).search("could not bind socket")[0]["matched"] == ["bind", "socket"]
