import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from danraku.knowledge import changes, forget, reads
from danraku.knowledge.posts import build_threads
from danraku.knowledge.threads import place_records
from tests.knowledge.mails import ANSWER, QUESTION, THANKS, apply, contents, deliver, id_of, ingest, mail, records_of

FIRST = "The printer stops after the first page of every document."
SECOND = "You need to turn off the duplex option in the driver settings."


def trees(*raws):
    """For each thread, the position in `raws` of each post's parent."""
    positions = {id_of(raw): position for position, raw in enumerate(raws)}
    return [
        {
            positions[post.record["id"]]: None if post.parent is None else positions[posts[post.parent].record["id"]]
            for post in posts
        }
        for posts in build_threads(records_of(*raws))
    ]


def bare_reply(name, body, **options):
    return mail(name, body, **{"subject": "Re: Printing", "by": "bob", "hour": 1} | options)


CASES = {
    "a missing parent gives way to the nearest ancestor": ([QUESTION, THANKS], [{0: None, 1: 0}]),
    "replies to one missing message share a thread": (
        [mail("a", to="gone", subject="One"), mail("b", to="gone", subject="Two", hour=1)],
        [{0: None, 1: None}],
    ),
    "another reply's references bridge a gap": (
        [QUESTION, mail("b", to="gone", hour=2, subject="Other"), mail("c", to=("q", "gone"), hour=3)],
        [{0: None, 1: 0, 2: 0}],
    ),
    "a loop is cut above its earliest message": (
        [mail("a", to="c"), mail("b", to="a", hour=1), mail("c", to="b", hour=2)],
        [{0: None, 1: 0, 2: 1}],
    ),
    "a message is not its own parent": ([mail("a", to="a")], [{0: None}]),
    "a reply with a slow clock stays below its parent": ([mail("a", to="q", hour=-5), QUESTION], [{1: None, 0: 1}]),
    "a shared Message-ID joins nothing, and a reply finds the right holder": (
        [QUESTION, mail("q", "Where is the font menu?", subject="Fonts", hour=1), mail("a", to="q", hour=2)],
        [{0: None, 2: 0}, {1: None}],
    ),
    "a subject alone makes no reply": ([QUESTION, mail("b", by="bob", hour=1)], [{0: None}, {1: None}]),
    "Re: finds the subject": ([QUESTION, bare_reply("a", SECOND)], [{0: None, 1: 0}]),
    "Re: finds it without dates": ([mail("q", hour=None), bare_reply("a", SECOND, hour=None)], [{0: None, 1: 0}]),
    "Re: finds it in the same second": ([QUESTION, bare_reply("a", SECOND, hour=0)], [{0: None, 1: 0}]),
    "Re: does not reach back years": ([QUESTION, bare_reply("a", SECOND, hour=20_000)], [{0: None}, {1: None}]),
    "Re: does not reach another list": (
        [QUESTION, bare_reply("a", SECOND, list_id="other.example.org")],
        [{0: None}, {1: None}],
    ),
    "a quote picks among mails of one subject": (
        [
            QUESTION,
            mail("other", "Is there a driver?", by="cy", hour=1),
            bare_reply("a", f"> {FIRST}\n\n{SECOND}", hour=2),
        ],
        [{0: None, 2: 0}, {1: None}],
    ),
    "a quote finds its source under a new subject": (
        [QUESTION, bare_reply("a", f"> {FIRST}\n\n{SECOND}", subject="Duplex")],
        [{0: None, 1: 0}],
    ),
    "Japanese reply counters": (
        [
            mail("q", "印刷できません。", subject="印刷"),
            bare_reply("a", "設定を見てください。", subject="Re:印刷"),
            bare_reply("b", "直りました。", subject="Re2:印刷", by="ann", hour=2),
            bare_reply("c", "私も同じです。", subject="Re:印刷", by="cy", hour=3),
        ],
        [{0: None, 1: 0, 2: 1, 3: 0}],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_threading(case):
    raws, expected = CASES[case]
    assert trees(*raws) == expected


def tangle(chance):
    """Mails with few names and subjects between them: shared ids, loops, gaps, ties and replies without headers."""
    names = ["qq2", "qa", "a1", "a2", "a3", "t1", "c1", "d1", "gone"]
    sentences = [f"The printer on floor {n} reports error {n * 7919} whenever tray {n} is opened." for n in range(12)]
    raws = []
    for own in sentences[: chance.randint(1, 12)]:
        quote = f"> {chance.choice(sentences)}\n\n" if chance.random() < 0.4 else ""
        raws.append(
            mail(
                chance.choice([*names[:-1], None]),
                quote + own,
                by=chance.choice(["ann", "bob", "cy"]),
                hour=chance.choice([None, 0, 1, 1, 2, 3, 4, 500]),
                to=chance.sample(names, chance.choice([0, 0, 1, 1, 3])),
                subject=chance.choice(["", "Re: "]) + chance.choice(["Printing", "Trays", ""]),
            )
        )
    return raws


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.randoms(use_true_random=False))
def test_threads_do_not_depend_on_order_and_hold_each_message_once(chance):
    records = records_of(*tangle(chance))
    assert place_records(records) == place_records(chance.sample(records, len(records)))
    threads = build_threads(records)
    assert sorted(post.record["id"] for posts in threads for post in posts) == sorted(each["id"] for each in records)
    assert all(post.parent is None or post.parent < n for posts in threads for n, post in enumerate(posts))


def stored_places(store):
    return {id: (row["thread_id"], row["parent"]) for id, row in apply(changes.messages(store)).items()}


def pure_places(raws):
    return {id: (place.thread_id, place.parent) for id, place in place_records(records_of(*raws)).items()}


@pytest.mark.usefixtures("scripted")
@pytest.mark.parametrize("seed", range(3))
def test_a_store_equals_the_pure_threading_after_any_arrivals_and_removals(store, other, seed):
    chance = random.Random(seed)
    raws = list({id_of(raw): raw for raw in tangle(chance) + tangle(chance)}.values())
    done = 0
    while done < len(raws):
        step = chance.choice([1, 1, 3])
        deliver(store, *raws[done : (done := done + step)])
        assert stored_places(store) == pure_places(raws[:done])
    chance.shuffle(raws)
    forget.forget(store, names=[id_of(raw) for raw in raws[::3]])
    del raws[::3]
    ingest(other, *raws)
    assert stored_places(store) == pure_places(raws)
    assert contents(store) == contents(other)


def test_a_late_message_changes_only_its_thread(store):
    unrelated = mail("q2", "Where is the font menu?", subject="Fonts")
    deliver(store, THANKS, unrelated, ANSWER)
    before = changes.head(store)
    deliver(store, QUESTION)
    thread = [id_of(raw) for raw in (QUESTION, ANSWER, THANKS)]
    assert [row["id"] for row in changes.messages(store, before)] == thread
    assert id_of(unrelated) not in apply(changes.entries(store, before))
    assert [row["id"] for row in reads.thread(store, thread[2])] == thread
    assert [row["id"] for row in reads.thread(store, thread[0], offset=1, limit=1)] == thread[1:2]
