"""Small differences that make two look-alike sentences say different things. Word vectors are blind to all of them."""

from functools import cache
from typing import Final, NamedTuple

from danraku.models.equivalence.sentence import FUNCTION, Analysis
from danraku.models.equivalence.thesaurus import look_up

_ALTERNATIVES = """
    有効 無効, オン オフ, 追加 削除, 作成 削除, 開始 終了, 起動 停止, 先頭 末尾, 最初 最後, 最大 最小, 上限 下限,
    全角 半角, 行頭 行末, 左 右, 左側 右側, 上 下, 縦 横, 行 列, 前 後, 入力 出力, 送信 受信, 成功 失敗, 以上 以下,
    以前 以降, 正常 異常, 許可 禁止, 賛成 反対, 必要 不要, 自動 手動, 有料 無料, 有線 無線, 入会 退会, 延期 中止,
    増える 減る, 増加 減少, 開く 閉じる, 大きい 小さい, 速い 遅い, 早い 遅い, 長い 短い, 高い 低い, 多い 少ない,
    新しい 古い, 重い 軽い, 大文字 小文字, 前回 今回 次回, インポート エクスポート, アップロード ダウンロード,
    インストール アンインストール, 東 西 南 北, 東口 西口 南口 北口, 午前 午後, 月曜 火曜 水曜 木曜 金曜 土曜 日曜,
    月曜日 火曜日 水曜日 木曜日 金曜日 土曜日 日曜日, 昨日 今日 明日, 昨日 本日 明日, 先週 今週 来週,
    先月 今月 来月, 去年 今年 来年, 毎日 毎週 毎月 毎年, 秒 分 時間, 秒 分 日, kb mb gb tb, windows linux mac,
    on off, before after, first last, row column, more less, left right, true false, input output, add remove,
    add drop, read write, enable disable, open close, start stop, upload download, import export,
    subscribe unsubscribe, faster slower, fast slow, larger smaller, higher lower, increase decrease,
    maximum minimum, max min, full empty, old new, server client, allow deny, accept reject, succeed fail,
    automatically manually, yesterday today tomorrow, second minute hour day week month year,
    monday tuesday wednesday thursday friday saturday sunday,
    january february march april june july august september october november december
"""
ALTERNATIVES: Final = [words.split() for words in _ALTERNATIVES.split(",")]
"""Words of which a statement can mean only one."""
_CONJUNCTIONS: Final = frozenset({"と", "や", "か", "とか", "および", "または", "もしくは", "and", "or"})


class Contrasts(NamedTuple):
    numbers: bool
    """Each has a number, version or date that the other lacks."""
    identifiers: bool
    """Each has a file name, identifier or command-line option that the other lacks."""
    alternatives: bool
    """One says on, or Monday, where the other says off, or Friday."""
    polarity: bool
    """Only one is negative, and in a word that both have."""
    direction: bool
    """From and to have changed places."""
    exchange: bool
    """Two words have changed places: the dog bit the man."""
    question: bool
    """One asks; the other neither asks nor requests, proposes or guesses."""
    request: bool
    """One asks for what the other reports as done."""


def contrasts(a: Analysis, b: Analysis) -> Contrasts:
    only_a, only_b = a.key_set - b.key_set, b.key_set - a.key_set
    rivals = _rivals()
    shared = a.key_set & b.key_set
    return Contrasts(
        numbers=bool(a.numbers - b.numbers and b.numbers - a.numbers),
        identifiers=_lacks(a, b) and _lacks(b, a),
        alternatives=any(x.signs["○"] > y.signs["○"] and y.signs["×"] > x.signs["×"] for x, y in ((a, b), (b, a)))
        or any(not rivals[key].isdisjoint(only_b) for key in only_a & rivals.keys()),
        polarity=bool(a.negated) != bool(b.negated) and not shared.isdisjoint(a.negated + b.negated),
        direction=bool((a.goals - b.goals) & b.sources and (b.goals - a.goals) & a.sources),
        exchange=_exchanged(a, b),
        question=any(x.moods["question"] and _only_states(y) for x, y in ((a, b), (b, a))),
        request=any(
            x.moods["request"] and not x.moods["past"] and y.moods["past"] and _only_states(y)
            for x, y in ((a, b), (b, a))
        ),
    )


def _lacks(own: Analysis, other: Analysis) -> bool:
    return any(
        not any(name in each or each in name for each in other.identifiers)
        for name in own.identifiers - other.identifiers
    )


def _exchanged(a: Analysis, b: Analysis) -> bool:
    first, second = _slots(a), _slots(b)
    moves = {(a.keys[first[slot]], b.keys[second[slot]]): first[slot] for slot in first.keys() & second.keys()}
    for (old, new), place in moves.items():
        other = moves.get((new, old), -1)
        # The members of a list may come in any order.
        if other > place and not _CONJUNCTIONS.issuperset(a.bases[place + 1 : other]):
            return True
    return False


def _slots(sentence: Analysis) -> dict[tuple[int, int], int]:
    """The places of words that could be a subject or an object, by their two neighbours."""
    keys = [0, *sentence.keys, 0]
    places = (at for at, word in enumerate(sentence.words) if word.kind != FUNCTION or word.base.isascii())
    return {(keys[at], keys[at + 2]): at for at in places}


def _only_states(sentence: Analysis) -> bool:
    return not any(sentence.moods[mood] for mood in ("question", "request", "proposal", "guess"))


@cache
def _rivals() -> dict[int, set[int]]:
    rivals: dict[int, set[int]] = {}
    for words in ALTERNATIVES:
        keys = {look_up(word).key for word in words}
        for key in keys:
            rivals.setdefault(key, set()).update(keys - {key})
    return rivals
