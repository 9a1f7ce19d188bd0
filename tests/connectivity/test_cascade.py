import pytest

from danraku.models.connectivity.cascade import judge
from danraku.models.tokenizer import ENGINES
from tests.connectivity.mails import gap_of

PLAIN = "昨日から調べています。"


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    ("before", "after", "step", "joined", "cue"),
    [
        ("山田と申します。", PLAIN, 1, False, "申します"),
        ("こんにちは。", "しかし困りました。", 1, False, "こんにちは"),
        (PLAIN, "しかし直りません。", 2, True, "しかし"),
        (PLAIN, "ただし条件があります。", 2, True, "ただ"),
        (PLAIN, "結局のところ直りません。", 2, True, "結局のところ"),
        (PLAIN, "が、直りません。", 2, True, "が"),
        (PLAIN, "で，どうしましょう。", 2, True, "で,"),
        (PLAIN, "ところが直りません。", 2, True, "ところが"),
        ("下記を見てください。", "ところで、別の話です。", 2, False, "ところで"),
        (PLAIN, "そこで質問です。", 3, True, "そこ"),
        (PLAIN, "設定は上記の通りです。", 3, True, "上記"),
        ("以下のように書きました。", "set number", 3, True, "以下のように"),
        ("Postfixを入れました。", "昨日からＰＯＳＴＦＩＸが止まります。", 4, True, "postfix"),
        ("昨日インストールしました。", "ｲﾝｽﾄｰﾙの後で止まります。", 4, True, "インストール"),
    ],
)
def test_the_first_cue_decides(before, after, step, joined, cue, engine):
    verdict = judge(gap_of(before, after, engine=engine))
    assert (verdict.step, verdict.joined) == (step, joined)
    assert f'"{cue}"' in verdict.reason


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (PLAIN, "がんばります。"),
        (PLAIN, "どうしても直りません。"),
        (PLAIN, "あれば教えてください。"),
        (PLAIN, "設定はこのままです。"),
        (PLAIN, "こんにちは。"),
        ("上記の通りです。", "下記を見てください。"),
        ("設定を変えました。", "昨日の設定です。"),
        ("It is the 2nd time, again.", "The rest is 2 pages, it seems."),
    ],
)
def test_what_only_looks_like_a_cue_leaves_the_break_kept(before, after):
    assert judge(gap_of(before, after))[:2] == (5, False)
