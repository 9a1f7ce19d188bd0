import random

import pytest

from danraku.knowledge import changes, forget, reads, review
from danraku.knowledge.reads import Filter
from danraku.knowledge.search.faq import group, most_asked
from danraku.models.duplicates.model import WINDOW
from danraku.models.duplicates.shortlist import MOST_LINKS
from tests.knowledge.mails import apply, contents, deliver, id_of, ingest, mail
from tests.search.archive import ARCHIVE, ZIP_NAMES, names, short, thread

pytestmark = pytest.mark.usefixtures("scripted")

ASKED = ("Printing stops", "Why does the printer stop after the first page?")
ZIP_MAILS = [raw for each in ZIP_NAMES for raw in each]


def links(store):
    entries = reads.entries(store, limit=1000)
    return {
        short(each["message_id"]): list(map(short, each["duplicate_of"])) for each in entries if each["duplicate_of"]
    }


def test_a_question_names_the_earlier_ones_that_it_repeats(archive):
    assert links(archive) == {"zip2": ["zip1"], "zip3": ["zip1", "zip2"]}


def test_a_question_is_no_duplicate_within_its_thread(store):
    ingest(store, *thread("first", *ASKED), mail("q-again", ASKED[1], subject=ASKED[0], to="q-first", hour=1))
    assert (reads.count_entries(store), links(store)) == (2, {})


def test_links_are_the_same_in_any_order_of_arrival(store, other):
    copies = [raw for day in range(WINDOW + 4) for raw in thread(f"copy{day}", *ASKED, day=day)]
    mails = ZIP_MAILS + copies
    ingest(other, *mails)
    random.Random(0).shuffle(mails)
    for start in range(0, len(mails), 4):
        deliver(store, *mails[start : start + 4])
    assert contents(store) == contents(other)
    assert {len(links(store)[f"copy{day}"]) for day in range(MOST_LINKS, WINDOW + 4)} == {MOST_LINKS}
    assert [each["times_asked"] for each in most_asked(store)] == [WINDOW + 4, 3]


def test_the_export_shows_a_link_that_comes_late_and_one_that_is_forgotten(store):
    def changed(since):
        return {short(row["message_id"]): row["duplicate_of"] for row in apply(changes.entries(store, since)).values()}

    deliver(store, *ZIP_NAMES[1])
    cursor = changes.head(store)
    deliver(store, ZIP_NAMES[0][0])
    assert changed(cursor) == {"zip1": [], "zip2": ["q-zip1@example.org"]}
    cursor = changes.head(store)
    forget.forget(store, names=["q-zip1@example.org"])
    assert (changed(cursor), most_asked(store)) == ({"zip2": []}, [])


def test_a_persons_verdict_outranks_the_model(store):
    printer = thread("printer", *ASKED)
    ingest(store, *printer, *ZIP_NAMES[0], *ZIP_NAMES[1])
    first, second = (id_of(each[0]) for each in ZIP_NAMES[:2])
    review.judge_duplicate(store, second, first, False)
    review.judge_duplicate(store, second, id_of(printer[0]), True)
    deliver(store, mail("a9-zip2", "Windows の展開ツールを替えても直ります。", to="q-zip2", hour=500))
    assert links(store) == {"zip2": ["printer"]}


def test_the_most_asked_comes_with_its_best_answer(archive):
    (frequent,) = most_asked(archive)
    assert (names([frequent]), frequent["status"], frequent["times_asked"]) == (["zip1"], "solved", 3)
    assert list(map(short, frequent["asked_as"])) == ["zip1", "zip2", "zip3"]
    assert most_asked(archive, Filter(["open"])) == most_asked(archive, Filter(lists=["users.example.org"])) == []


def test_forgetting_a_question_leaves_what_was_there_without_it(store, other):
    ingest(store, *ARCHIVE)
    forget.forget(store, names=[id_of(raw) for raw in ZIP_NAMES[1]])
    ingest(other, *(raw for raw in ARCHIVE if raw not in ZIP_NAMES[1]))
    assert (contents(store), links(store)) == (contents(other), {"zip3": ["zip1"]})


def test_only_sure_links_chain():
    chain = [(0, 1), (1, 2), (2, 3), (3, 4), (4, 5)]
    assert group(chain, [], []) == [[0, 1, 2, 3, 4, 5]]
    assert max(map(len, group([], chain, []))) == 3
    assert sorted(group(chain, [], [(0, 4)])) == [[0, 1, 2, 3], [4, 5]]
