import json
import re
from itertools import accumulate, pairwise
from pathlib import Path

import jsonschema
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import danraku
from danraku.filters import judge
from danraku.filters.formats import as_jsonl
from danraku.filters.pipeline import Normalizer
from danraku.filters.record import CONTENT, OWN_TEXT, ZONES, Correction, zones_by_line
from danraku.filters.rewrite import merged_body
from danraku.mail.message import Message
from danraku.training.corpus import read_messages, written
from tests.filters.mails import record_of

ROOT = Path(__file__).parents[2]
CASES = json.loads((ROOT / "tests/cases/expected.json").read_text(encoding="utf-8"))
QUESTION = (ROOT / "examples/question.eml").read_bytes()
LINES = st.one_of(
    st.sampled_from(
        [
            *(
                "",
                "",
                "",
                " ",
                "\u3000",
                "-- ",
                ">",
                "> quoted text",
                "```",
                "@@ -1 +1 @@",
                "From: a",
                "Sent: b",
                "To: c",
            ),
            *(
                "山田です。",
                "保存すると落ちます。",
                "どうすればよいで",
                "しょうか。",
                "・項目",
                "  x = f(1);",
                "以上です。",
            ),
            *("It fails when I", "save the file.", "https://example.org/a-", "Thanks,", "-----Original Message-----"),
        ]
    ),
    st.text(st.characters(exclude_characters="\0\n", exclude_categories=["Cs"]), max_size=12),
)
BODIES = st.lists(LINES, max_size=25).map("\n".join)
CORRECTIONS = st.builds(
    Correction,
    st.dictionaries(st.integers(1, 25), st.sampled_from(ZONES)),
    st.dictionaries(st.integers(1, 25), st.booleans()),
)


def visible(text):
    return "".join(text.split())


def assert_sound(record):
    lines, zones = record["body"].split("\n"), zones_by_line(record["zones"])
    filled = [number for number, line in enumerate(lines, 1) if line.strip()]
    content = [number for number in filled if zones[number] in CONTENT]
    assert visible(record["text"]) == visible("".join(lines[number - 1] for number in content))
    assert record["text"] == "\n\n".join(paragraph["text"] for paragraph in record["paragraphs"])

    own_gaps = [
        below
        for above, below in pairwise(filled)
        if below > above + 1 and {zones[above], zones[below]} <= OWN_TEXT and {zones[above], zones[below]} != {"code"}
    ]
    assert [each["line"] for each in record["breaks"]] == own_gaps
    partings = set(accumulate(len(visible(part)) for part in re.split(r"\n\s*\n", record["text"])))
    offsets = dict(zip(content[1:], accumulate(len(visible(lines[number - 1])) for number in content), strict=False))
    above = dict(zip(filled[1:], filled, strict=False))
    for each in record["breaks"]:
        if each["line"] in offsets and zones[above[each["line"]]] in CONTENT:
            assert (offsets[each["line"]] in partings) != each["joined"]

    for paragraph in record["paragraphs"]:
        code = "".join(paragraph["text"][start:end] for start, end in paragraph["code"])
        first, last = paragraph["lines"]
        assert visible(code) == visible("".join(lines[n - 1] for n in range(first, last + 1) if zones.get(n) == "code"))
        assert len(visible("".join(paragraph["sentences"]) + code)) == len(visible(paragraph["text"]))
    if record["key"]:
        assert visible(record["key_sentence"]) in visible("".join(lines[record["key"][0] - 1 : record["key"][1]]))


@settings(derandomize=True, max_examples=250, deadline=None)
@given(BODIES, st.none() | CORRECTIONS)
@example("\x1b", None)
def test_text_never_loses_or_reorders_content(body, correction):
    assert_sound(record_of(body, correction))


@settings(derandomize=True, max_examples=60, deadline=None)
@given(BODIES, CORRECTIONS)
def test_a_long_mail_is_judged_in_windows_with_nothing_lost_between(body, correction):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(judge, "LINES_AT_ONCE", 4)
        assert_sound(record_of(body, correction))


def test_a_mail_gets_the_same_record_alone_and_in_a_batch():
    messages = [each.message for each in written()[::7]] + [Message(""), Message("\n \n"), Message("a")]
    normalizer = Normalizer()
    assert normalizer.records(messages) == [normalizer.records([message])[0] for message in messages]


@pytest.mark.parametrize("name", CASES)
def test_case(name):
    records = Normalizer().records(read_messages([str(ROOT / "tests/cases" / name)]))
    schema = json.loads((ROOT / "docs/record.schema.json").read_text(encoding="utf-8"))
    for expected, record in zip(CASES[name]["messages"], records, strict=True):
        assert [part for part in expected.get("text_has", []) if part not in record["text"]] == []
        assert [part for part in expected.get("text_lacks", []) if part in record["text"]] == []
        assert_sound(record)
        jsonschema.validate(json.loads(as_jsonl(record)), schema)


def test_the_example_is_merged_as_the_readme_shows():
    record = danraku.normalize(QUESTION)
    assert len(record["paragraphs"]) == 2
    assert record["language"] == "ja"
    for readme in ("README.md", "README.ja.md"):
        assert record["text"] in (ROOT / readme).read_text(encoding="utf-8")


def test_the_threshold_runs_from_joining_all_to_joining_none():
    assert all(each["joined"] for each in danraku.normalize(QUESTION, threshold=0)["breaks"])
    assert not any(each["joined"] for each in danraku.normalize(QUESTION, threshold=1)["breaks"])


def test_a_correction_outranks_the_model_and_the_rules():
    record = record_of("```\nsecret\n```\n\nIt fails.\n\nWhy?\n", Correction({2: "quote"}, {7: False}), threshold=0)
    assert "secret" not in record["text"]
    assert record["text"].endswith("It fails.\n\nWhy?")


def test_an_inline_reply_keeps_the_quote_that_it_answers():
    body = (
        "> 停止時間は\n> どのくらいですか。\n\n二十分ほどでした。\n\n> 元の版に戻せますか。\n\n複製があれば戻せます。\n"
    )
    assert [(each["quote"], each["text"]) for each in record_of(body, reply=True)["segments"]] == [
        ("停止時間は\nどのくらいですか。", "二十分ほどでした。"),
        ("元の版に戻せますか。", "複製があれば戻せます。"),
    ]


def test_the_merged_body_loses_only_the_blank_lines_of_joined_breaks():
    record = record_of("> Why?\n\nIt is slow.\n\n \nUse an index.\n\n-- \nNora\n", reply=True, threshold=0)
    assert merged_body(record) == "> Why?\n\nIt is slow.\nUse an index.\n\n-- \nNora\n"


def test_the_batch_form_goes_on_past_a_mail_that_is_too_big():
    too_long = b"Subject: log\n\n" + b"x\n" * 300_000
    first, refused, last = danraku.normalize_many([QUESTION, too_long, QUESTION])
    assert first == last == danraku.normalize(QUESTION)
    assert "limit" in refused["defects"][0]
    with pytest.raises(danraku.LimitError):
        danraku.normalize(too_long)
