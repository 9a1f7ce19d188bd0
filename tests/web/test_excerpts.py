from hypothesis import given, settings
from hypothesis import strategies as st

from danraku.knowledge.search.query import Query
from danraku.web.excerpts import Repeat, marked, split_at_repeats

PIECES = st.lists(st.sampled_from(["再起動します。", "Restart it.", "ｻｰﾊﾞｰ", "㍻", " ", "\n", "あ" * 70, "「", "?"]))


def test_the_stretch_with_the_words_is_shown_whatever_their_spelling():
    runs = marked(Query("サーバ 証明書"), "前置きです。" * 60 + "ｻｰﾊﾞｰの証明書が切れました。" + "続きです。" * 60)
    assert (runs[1::2], runs[0][0], runs[-1][-1]) == (["ｻｰﾊﾞｰ", "証明書"], "…", "…")


def test_a_typed_word_is_marked_whole():
    assert marked(Query("文字化け"), "名前が文字化けします。") == ["名前が", "文字化け", "します。"]


def test_neighbouring_repeats_fold_together_and_only_as_whole_sentences():
    same = Repeat(True, (1,))
    runs = split_at_repeats("Hello. Stop it. Start it. Never Stop it.", {"Stop it.": same, "Start it.": same})
    assert list(runs) == [("Hello. ", None), ("Stop it. Start it.", same), (" Never Stop it.", None)]


@settings(derandomize=True, deadline=None)
@given(PIECES.map("".join))
def test_runs_are_the_text_itself(text):
    assert "".join(marked(Query("サーバを再起動 restart"), text)).strip("…") in " ".join(text.split())
    repeats = {"再起動します。": Repeat(True, (1,)), "Restart it.": Repeat(False, (2,))}
    assert "".join(run for run, _ in split_at_repeats(text, repeats)) == text
