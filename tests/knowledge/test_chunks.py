from hypothesis import given, settings
from hypothesis import strategies as st

from danraku.knowledge.chunks import chunk_id, chunks_of, count_chunks, outdated_shapes


def part(id, *paragraphs, quote=None, superseded_by=None):
    runs = [[each] if isinstance(each, str) else each for each in paragraphs]
    return {
        "origin": {"id": id, "message_id": f"{id}@example.org", "date": None, "url": None},
        "sections": [{"quote": quote, "source": None, "paragraphs": runs}],
        "confirmation": None,
        "superseded_by": superseded_by,
    }


def draft(*answers):
    facts = dict.fromkeys(("thread_id", "subject", "topic", "list_id", "language"), "")
    return facts | {
        "key_sentence": "How?",
        "key_paragraph": 0,
        "question": part("q", "How?"),
        "details": [],
        "answers": list(answers),
        "has_best": True,
        "status": "answered",
    }


def texts(max_chars, *answers):
    return [chunk["text"] for chunk in chunks_of(draft(*answers), max_chars)[1:]]


def test_paragraphs_are_packed_whole_and_a_long_one_is_cut_between_sentences():
    answer = part("a", "Open it.", "Close it.", "First try this. Then that.", "設定を開きます。" * 5)
    assert texts(30, answer) == [
        "Open it.\n\nClose it.",
        "First try this. Then that.",
        "設定を開きます。" * 3,
        "設定を開きます。" * 2,
    ]


def test_code_is_never_cut():
    code = "for page in pages:\n\n    print(page)  # Every one. No less."
    assert texts(30, part("a", ["Run this:\n", code, "\nThat is all."])) == ["Run this:", code, "That is all."]


def test_a_long_sentence_is_cut_between_words():
    pieces = texts(50, part("a", "word " * 40 + "end"))
    assert " ".join(pieces) == "word " * 40 + "end"
    assert max(map(len, pieces)) <= 50


def test_every_chunk_of_an_inline_reply_has_its_quote():
    assert texts(100, part("a", "Yes.", quote="Is it on?\nReally?")) == ["> Is it on?\n> Really?\n\nYes."]
    pieces = texts(60, part("a", "This is one sentence. " * 4, quote="A long question " * 10))
    assert len(pieces) > 1 and all(piece.startswith("> A long question…\n\n") for piece in pieces)


def test_a_corrected_answer_never_comes_without_the_last_correction():
    answers = part("a", "Use -x.", superseded_by="b"), part("b", "I meant -y.", superseded_by="c"), part("c", "No, -z.")
    assert texts(100, *answers) == ["Use -x.\n\nCorrection: No, -z.", "I meant -y.\n\nCorrection: No, -z.", "No, -z."]
    assert texts(30, *answers) == ["No, -z."]


prose = st.text("aB あ。.、\n", max_size=120)
paragraphs = st.one_of(st.tuples(prose), st.tuples(prose, st.text("x \n", max_size=80).map("<{}>".format), prose))


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(paragraphs.filter(lambda runs: "".join(runs).strip()), min_size=1, max_size=5), st.integers(20, 200))
def test_chunks_keep_the_text_and_the_limit_and_their_shape_names_them(runs, max_chars):
    entry = draft(part("a", *map(list, runs)))
    chunks = chunks_of(entry, max_chars)[1:]
    blocks = [each[1] for each in runs if len(each) > 1]
    assert "".join("".join(chunk["text"] for chunk in chunks).split()) == "".join("".join(map("".join, runs)).split())
    assert all(len(chunk["text"]) <= max_chars or chunk["text"].strip() in blocks for chunk in chunks)
    assert all(any(block in chunk["text"] for chunk in chunks) for block in blocks)
    count = count_chunks(outdated_shapes(entry, None)["a"], max_chars)
    assert [chunk["id"] for chunk in chunks] == [chunk_id("q", "a", number) for number in range(count)]
