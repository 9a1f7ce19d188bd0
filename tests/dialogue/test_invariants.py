from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from danraku.knowledge.dialogue import read_thread, read_threads
from danraku.knowledge.posts import build_threads
from danraku.models.dialogue.cues import CUES, LONGEST_PHRASE, PHRASES, find_cues, unit_grams
from danraku.models.units import Units
from tests.dialogue.threads import DRIVER, DUPLEX, PRINTING, ROTATE, SCANNING, mails_of, thread
from tests.knowledge.mails import records_of

BODIES = [
    *(PRINTING, DUPLEX, SCANNING, ROTATE, DRIVER),
    *("", "?", "Thanks Bob, that worked.", "試しましたが、だめでした。", "すみません、訂正します。正しくは 3 です。"),
    f"> {DUPLEX}\n\nThat did not help, but Cy's way worked. How do I undo it?",
    "自己解決しました。設定を戻したら直りました。",
]


@st.composite
def conversations(draw):
    posts = []
    for position in range(draw(st.integers(1, 9))):
        parent = draw(st.integers(0, position - 1)) if position else None
        body = draw(st.sampled_from(BODIES) | st.text(st.characters(codec="utf-8"), max_size=20))
        automatic = draw(st.sampled_from(["", "", "", "", "Auto-Submitted: auto-replied\n"]))
        posts.append((draw(st.sampled_from(["ann", "bob", "cy"])), parent, body, automatic))
    return posts


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.lists(conversations(), min_size=2, max_size=4), st.integers())
def test_a_reading_depends_on_neither_the_batch_nor_the_order_of_arrival(all_posts, seed):
    records = records_of(*(raw for n, posts in enumerate(all_posts) for raw in mails_of(*posts, name=f"t{n}-")))
    alone = {posts[0].record["id"]: read_thread(posts) for posts in build_threads(records)}
    Random(seed).shuffle(records)
    threads = build_threads(records)[::-1]
    assert read_threads(threads) == [alone[posts[0].record["id"]] for posts in threads]


@settings(derandomize=True, deadline=None, max_examples=100)
@given(conversations())
def test_every_reading_keeps_the_contract(conversation):
    posts = thread(*conversation)
    reading = read_thread(posts)
    asking = {question.post for question in reading.questions}
    assert len(reading.acts) == len(posts)
    for question in reading.questions:
        answers = [answer.post for answer in question.answers]
        assert len({*answers, *question.details}) == len(answers) + len(question.details)
        assert question.best in (None, *answers[:1])
        assert (question.best is None) == (question.status == "open")
        assert 0 <= question.confidence <= 1
        for answer in question.answers:
            assert answer.superseded_by is None or (
                answer.superseded_by in answers and answer.superseded_by > answer.post
            )
        for post in (*answers, *question.details):
            assert posts[post].record["text"] and not posts[post].record["automatic"]
            above = posts[post].parent
            while above not in asking:
                above = posts[above].parent
            assert above == question.post


def test_no_threads_and_an_empty_thread():
    assert read_threads([]) == []
    assert read_thread([]).acts == []


def test_a_chain_far_deeper_than_the_recursion_limit():
    chain = [("ann", None, PRINTING), *((f"user{n}", n, DUPLEX) for n in range(1200))]
    (question,) = read_thread(thread(*chain)).questions
    assert question.post == 0 and len(question.answers) > 1


def test_every_cue_phrase_is_found_inside_a_sentence():
    phrases = [(kind, phrase.replace("_", " ")) for kind, cue in PHRASES.items() for phrase in cue.split()]
    assert Units([phrase for _, phrase in phrases]).count.max() - 1 <= LONGEST_PHRASE
    units = Units([f"→ {phrase.upper()} ←" for _, phrase in phrases])
    found = find_cues(units, unit_grams(units))
    assert [phrase for (kind, phrase), row in zip(phrases, found, strict=True) if not row[CUES.index(kind)]] == []
