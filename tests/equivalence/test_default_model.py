"""None of these sentences is among the training pairs."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from danraku.models.equivalence import LONGEST_SENTENCE, METHODS, compare
from danraku.models.equivalence.default import analyse

EQUIVALENT = [
    ("印刷すると最後の行が欠けてしまいます。", "印刷したとき、最後の行が欠けるようです。"),
    ("ルーターを再起動したら接続できました。", "ルータの再起動で接続できるようになりました。"),
    ("会費は銀行振込でお支払いください。", "なお、会費は銀行振込で支払って下さい。"),
    ("・ＵＳＢメモリを認識しません．", "USBメモリを認識しません。"),
    ("三十人が参加しました。", "30人が参加しました。"),
    ("鉛筆と定規を持参してください。", "定規と鉛筆を持参してください。"),
    ("受講料は5,000円です。", "受講料は5000円になります。"),
    ("How do I sort a table by two columns?", "How can I sort a table by two columns?"),
    ("The installer crashes on startup.", "It seems that the installer crashes at startup."),
    ("The driver doesn't support duplex printing.", "The driver does not support duplex printing."),
]
DIFFERENT = {
    "number": ("同時に接続できる端末は5台までです。", "同時に接続できる端末は8台までです。"),
    "sign": ("補正値には-5を指定してください。", "補正値には5を指定してください。"),
    "version": ("The leak is gone in release 7.1.3.", "The leak is gone in release 7.1.4."),
    "negation": ("この機種は両面印刷に対応しています。", "この機種は両面印刷に対応していません。"),
    "English negation": ("The driver supports duplex printing.", "The driver doesn't support duplex printing."),
    "opposite": ("省電力モードを有効にすると安定します。", "省電力モードを無効にすると安定します。"),
    "weekday": ("The office is closed on Tuesday.", "The office is closed on Thursday."),
    "unit": ("メモリは4GB必要です。", "メモリは4MB必要です。"),
    "direction": ("大阪から東京へ荷物を送ります。", "東京から大阪へ荷物を送ります。"),
    "English direction": ("Copy the key from the laptop to the server.", "Copy the key from the server to the laptop."),
    "question": ("領収書は再発行できますか？", "領収書は再発行できます。"),
    "English question": ("Is the archive open to the public?", "The archive is open to the public."),
    "request": ("議事録を更新してください。", "議事録を更新しました。"),
    "kanji number": ("三十人が参加しました。", "十三人が参加しました。"),
    "file name": ("setup.pyを実行してください。", "install.pyを実行してください。"),
    "option": ("Use ls -l here.", "Use ls -L here."),
    "mark": ("○ 折り返しの表示", "× 折り返しの表示"),
    "exchanged values": ("幅は100、高さは200です。", "幅は200、高さは100です。"),
    "exchanged names": ("Tea is cheaper than coffee.", "Coffee is cheaper than tea."),
    "object": ("プリンタの電源が入りません。", "モニタの電源が入りません。"),
    "topic": ("明日は大雨になりそうです。", "The compiler reports a syntax error."),
}
SHORT_AND_LONG = [
    ("起動時にエラーが表示されます。", "プロキシの認証を設定してから、起動時にエラーが表示されます。"),
    (
        "Please update the printer driver first.",
        "Please update the printer driver first, because the old firmware leaks memory.",
    ),
]
TEXTS = st.text(st.characters() | st.sampled_from("設定しないます。？0-.1 a\ud800\x00"), max_size=25)


def relation(a, b):
    return compare([(a, b)])[0].relation


@pytest.mark.parametrize(("a", "b"), EQUIVALENT)
def test_wording_politeness_and_spelling_do_not_count(a, b):
    assert relation(a, b) == "equivalent"


@pytest.mark.parametrize("difference", DIFFERENT)
def test_small_differences_of_substance_count(difference):
    assert relation(*DIFFERENT[difference]) == "other"


@pytest.mark.parametrize(("short", "long"), SHORT_AND_LONG)
def test_briefer_and_detailed_say_what_the_later_sentence_is(short, long):
    assert (relation(short, long), relation(long, short)) == ("detailed", "briefer")


@pytest.mark.parametrize("method", METHODS)
def test_same_verdict_alone_and_in_a_batch(method):
    pairs = [*EQUIVALENT, *SHORT_AND_LONG, *DIFFERENT.values()]
    for pair, together in zip(pairs, compare(pairs, method), strict=True):
        (alone,) = compare([pair], method)
        assert alone.relation == together.relation
        assert alone.probabilities == pytest.approx(together.probabilities, abs=2e-4)


def test_each_sentence_is_analysed_once():
    sentences = [a for a, _ in EQUIVALENT]
    analyse.cache_clear()
    assert len(compare((a, b) for a in sentences for b in sentences * 5)) == 5 * len(sentences) ** 2
    assert analyse.cache_info().misses == len(sentences)


def test_a_text_too_long_for_a_sentence_equals_only_its_copy():
    text = "あ" * LONGEST_SENTENCE + "い"
    verdicts = compare([(text, text), EQUIVALENT[0], (text, text + "う")])
    assert [verdict.relation for verdict in verdicts] == ["equivalent", "equivalent", "other"]
    assert relation(text, "あ") == "other"


@pytest.mark.parametrize("unit", ["か!", "1.", "a ", "「"])
def test_long_runs_of_one_word_get_probabilities(unit):
    assert 0 <= compare([(unit * 1000, unit * 990 + "x")])[0].probability <= 1


def test_no_pairs_and_an_unknown_method():
    assert compare([]) == []
    with pytest.raises(ValueError, match="no method 'best'"):
        compare([], "best")


@settings(derandomize=True, deadline=None, max_examples=80)
@given(TEXTS, TEXTS)
def test_any_texts_get_probabilities_that_mirror_when_they_change_places(a, b):
    forward, backward, itself = (verdict.probabilities for verdict in compare([(a, b), (b, a), (a, a)]))
    assert sum(forward.values()) == pytest.approx(1, abs=1e-3)
    assert min(forward.values()) >= 0
    assert forward == pytest.approx(
        backward | {"briefer": backward["detailed"], "detailed": backward["briefer"]}, abs=2e-3
    )
    assert itself["equivalent"] > 0.99


@settings(derandomize=True, deadline=None, max_examples=40)
@given(TEXTS, TEXTS)
def test_the_papers_model_takes_any_texts(a, b):
    assert sum(compare([(a, b)], "mix")[0].probabilities.values()) == pytest.approx(1, abs=1e-3)
