import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from danraku.knowledge.search.query import Query
from danraku.models.terms import normalised, words_in


@pytest.mark.parametrize(
    "spellings",
    [
        ("サーバ", "サーバー", "ｻｰﾊﾞｰ"),
        ("ウィンドウ", "ウインドウ"),
        ("引越し", "引っ越し"),
        ("ＧＲＥＰ", "Grep", "grep"),
        ("printing", "prints", "printed"),
        ("café", "cafe"),
    ],
)
def test_spellings_of_a_word_are_one_term(spellings):
    assert len({tuple(word.key for word in words_in(normalised(each))) for each in spellings}) == 1


@pytest.mark.parametrize(
    ("question", "text", "marked"),
    [
        ("アップロード", "ダウンロード、バックアップ、バージョンアップ、アップロード", ["アップロード"]),
        ("アップロード", "㈱のｱｯﾌﾟﾛｰﾄﾞが遅い", ["ｱｯﾌﾟﾛｰﾄﾞ"]),
        ("ファイルサーバ", "ファイルサーバーとサーバ", ["ファイルサーバー", "サーバ"]),
        ("印刷が止まる", "印刷は止まりません", ["印刷", "止まり"]),
        ("設定", "後々 %HOME% の設定を、高々10個", ["設定"]),
        ("the file name", "Call getFileName for the files.", ["getFileName", "files"]),
    ],
)
def test_the_words_of_a_question_are_marked(question, text, marked):
    assert [text[start:end] for start, end in Query(question).spans(text)] == marked


def test_a_repetition_mark_at_the_end_of_a_run_leaves_the_words_in_order():
    text = "後々 GPL の話、元々 sourceforge に登録"
    assert "".join(word.surface for word in words_in(text)) == "後々GPLの話元々sourceforgeに登録"


_TEXT = st.text(st.characters() | st.sampled_from("アップロードｶﾞﾟ\u3099ー会議々〆/ a+#ß㌀\0"), max_size=40)


@settings(max_examples=200, deadline=None)
@given(_TEXT, _TEXT)
def test_marks_lie_in_order_inside_any_text(question, rest):
    text = question + rest
    ends = [end for span in Query(question).spans(text) for end in span]
    assert ends == sorted(set(ends)) and all(0 <= end <= len(text) for end in ends)
