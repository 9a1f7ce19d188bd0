"""The paper's word lists, and where in a sentence each counts. A finder gives the cue, or None."""

import re
from itertools import accumulate

from danraku.models.connectivity.sentence import Sentence


def _any_of(cues: str) -> re.Pattern[str]:
    return re.compile("|".join(sorted(cues.split(), key=len, reverse=True)))


# Figure 6
_GREETINGS = _any_of(
    """はじめまして 初めまして こんにちは こんにちわ こんばんは こんばんわ
    といいます と言います もうします 申します このたび この度"""
)
# Figure 9, with both ways of writing the comma
_LINKS = _any_of(
    """また なおかつ で、 で, まして したがって こうして すると じゃあ とすれば については しかし だけど だが でも
    反対に もしくは 言わば つまり 要するに ただ そもそも なぜなら 続いて ゆえに そして しかも が だから よって かくして
    では そしたら ならば 次に けれど けど ところが 一方 逆に すなわち 言い換えれば 結局のところ 例えば ちなみに
    どうして だって 同様に あるいは"""
)
# Section 2.1
_TURNS = _any_of("ところで さて")
# Figure 10 (a), (b) and (c)
_DEMONSTRATIVES = _any_of("これ それ あれ この その あの ここ そこ あそこ")
_BACKWARD = _any_of("以上のように 以上の様に 以上のような 以上の様な 上記 前述 上述 前記")
_FORWARD = _any_of("以下のように 以下の様に 以下のような 以下の様な 下記 後述")


def greeting(sentence: Sentence) -> str | None:
    return _within(_GREETINGS, sentence)


def linking_conjunction(sentence: Sentence) -> str | None:
    return _conjunction(_LINKS, sentence)


def turning_conjunction(sentence: Sentence) -> str | None:
    return _conjunction(_TURNS, sentence)


def demonstrative(sentence: Sentence) -> str | None:
    """Also as the start of a longer word, as in the そこで of figure 5; but the あれ of あれば is a verb."""
    match = _DEMONSTRATIVES.match(sentence.text)
    return match[0] if match and sentence.tokens[0].pos != "動詞" else None


def backward_reference(sentence: Sentence) -> str | None:
    return _within(_BACKWARD, sentence)


def forward_reference(sentence: Sentence) -> str | None:
    return _within(_FORWARD, sentence)


def _within(cues: re.Pattern[str], sentence: Sentence) -> str | None:
    return match[0] if (match := cues.search(sentence.text)) else None


def _conjunction(cues: re.Pattern[str], sentence: Sentence) -> str | None:
    """The cue must end where a word does, or start a longer conjunction: ただし counts, がんばる does not."""
    if not (match := cues.match(sentence.text)):
        return None
    word_ends = accumulate(len(token.surface) for token in sentence.tokens[: match.end()])
    return match[0] if sentence.tokens[0].pos == "接続詞" or match.end() in word_ends else None
