import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from danraku.filters.sentences import split_sentences


@pytest.mark.parametrize(
    "marked",
    [
        "動きません。|なぜでしょうか？|困っています！",
        "更新しました．|版は１．５です．",
        "2.4.1 に上げました。|foo.c を直しました。",
        "「保存しますか？」と聞かれます。|「はい。いいえ。」の二択です。",
        "遅いです（十秒ほど。日によります）。|原因は不明です。",
        "直りました(^^;\n|次の質問です。",
        "直りました。(^^)\n|次の質問です。",
        "http://example.org/a.b?c=d!e を見てください。|以上。",
        "仕様ですか?|それとも不具合ですか?",
        "仕様かな？と思いました。",
        "入れました. |動きました.",
        "本当ですか！？|驚きました。",
        "It fails. |Why? |See v1.2.3, e.g. The Manual. |Ask Dr. Lee or J. Smith.",
        'He said "stop." |Then it ran.',
        "1. Open it\n|2. Close it",
    ],
)
def test_splits_at_the_marks(marked):
    assert split_sentences(marked.replace("|", "")) == [part.strip() for part in marked.split("|")]


@settings(derandomize=True, max_examples=300)
@given(st.text("あ漢aA1 \n\u3000。．.？?！!「」（）()^;"))
def test_keeps_every_visible_character_in_order(text):
    sentences = split_sentences(text)
    assert "".join("".join(sentences).split()) == "".join(text.split())
    assert all(sentence.strip() for sentence in sentences)
