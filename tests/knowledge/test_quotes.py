import pytest

from danraku.knowledge.posts import build_posts, build_threads
from tests.knowledge.mails import id_of, mail, records_of

ASKED = mail(
    "q",
    """Hello,

The printer stops after the first page of every document that I send to it.

The scanner on the same machine shows a blank preview, but only in the morning.

-- 
Ann Smith, Example Corp.
ann@example.org""",  # noqa: W291
)
REPLY = "You need to turn off the duplex option in the driver settings."


def last_post(body, *between, to="q"):
    (posts,) = build_threads(records_of(ASKED, *between, mail("z", body, by="bob", hour=9, to=to)))
    return posts[-1]


def sources(post):
    return [each["source"] and (each["source"]["message_id"], *each["source"]["lines"]) for each in post.segments]


@pytest.mark.parametrize(
    "quote",
    [
        "> The printer stops after the first page of every document that I send to it.",
        "> The printer stops after the first\n> page of every document that I send\n> to it.",
        "Ann> The printer stops after the first page of every document that I send to it.",
        "＞　Ｔｈｅ printer stops after the first page",
        "> The printer stops after the first page of every [snip]",
    ],
)
def test_a_quote_is_traced_however_it_was_set(quote):
    assert sources(last_post(f"{quote}\n\n{REPLY}")) == [("q@example.org", 3, 3)]


def test_each_inline_answer_is_tied_to_its_part():
    post = last_post(
        f"> The printer stops after the first page\n\n{REPLY}\n\n> shows a blank preview\n\nClean the glass."
    )
    assert sources(post) == [("q@example.org", 3, 3), ("q@example.org", 5, 5)]


def test_a_nested_quote_names_the_message_that_it_answers():
    middle = mail("a", f"> The printer stops after the first page\n\n{REPLY}", by="cy", hour=1, to="q")
    nested = last_post(f">> The printer stops after the first page\n> {REPLY}\n\nThat did not help me.", middle, to="a")
    assert sources(nested) == [("a@example.org", 3, 3)]
    deep = last_post(">> The printer stops after the first page\n\nWhich model is it?", middle, to="a")
    assert sources(deep) == [("q@example.org", 3, 3)]


def test_a_quote_from_elsewhere_has_no_source():
    post = last_post(f"> Duplex units are sold separately in most regions.\n\n{REPLY}")
    assert (sources(post), post.excerpts) == ([None], ["Duplex units are sold separately in most regions."])


def test_the_excerpt_leaves_out_the_quoted_greeting_and_signature():
    quote = "".join(f"> {line}\n" for line in ASKED.decode().split("\n\n", 1)[1].splitlines())
    (excerpt,) = last_post(f"{quote}\n{REPLY}").excerpts
    assert excerpt.startswith("The printer") and excerpt.endswith("in the morning.")


def test_an_unmarked_quote_splits_the_reply_unless_a_person_says_otherwise():
    copied = "The scanner on the same machine shows a blank preview, but only in the morning."
    raw = mail("a", f"{REPLY}\n\n{copied}\n\nThat is because the lamp is cold. Let it warm up.", by="bob", to="q")
    records = records_of(ASKED, raw)
    parents = {id_of(ASKED): None, id_of(raw): id_of(ASKED)}
    post = build_posts(records, parents)[1]
    assert [each["quote"] for each in post.segments] == [None, copied]
    assert sources(post) == [None, ("q@example.org", 5, 5)]
    assert build_posts(records, parents, {id_of(raw): [3]})[1].paragraphs == records[1]["paragraphs"]
