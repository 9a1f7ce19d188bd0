"""One sentence, analysed once for all the pairs that it stands in."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Final, NamedTuple

import numpy as np

from danraku.models.equivalence.thesaurus import RAREST, look_up
from danraku.models.tokenizer import Token, content_word, get_tokenizer
from danraku.models.vectors import Matrix, get_vectors, key_of, unit_rows


class Word(NamedTuple):
    base: str
    key: int
    groups: frozenset[int]
    rarity: float
    kind: int
    """From `NOUN` to `SUFFIX`, or `FUNCTION` if it is no content word."""
    negates: bool


NOUN, VERBAL_NOUN, VERB, ADJECTIVE, LATIN, NUMBER, SUFFIX, FUNCTION = range(8)

_LIST_MARK = re.compile(r"^(?:[\s・*+#>|※●■□◆◇▼→⇒]|-(?!\w)|\(?(?:\d{1,2}|[a-z])[.)、](?![\da-z]))+")
_NUMBER = re.compile(r"(?:(?<![a-z\d-])-)?\d+(?:[.,:/-]\d+)*")
_KANJI_NUMBER = re.compile("[一二三四五六七八九十百千]{2,7}")
_KANJI_UNITS: Final = {"十": 10, "百": 100, "千": 1000}
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_NUMERALS: Final = {
    word: str(value)
    for words in ("一 二 三 四 五 六 七 八 九 十", "one two three four five six seven eight nine ten")
    for value, word in enumerate(words.split(), 1)
} | {"一つ": "1", "二つ": "2", "三つ": "3", "ひとつ": "1", "ふたつ": "2", "ひとり": "1", "ふたり": "2"}
_CONTRACTED_NOT = re.compile(r"\b(?:(can)(?:not|['’]t)|won['’]t)\b|n['’]t\b")
_NEGATIONS: Final = frozenset(
    "ない 無い ぬ ん なし 無し 不 未 非 無 不可 not no never without none nothing".split()  # noqa: SIM905
) | {"nobody", "neither", "unable", "fail", "fails", "failed"}
# Negative in form only: a polite question, a guess, a duty, an apology.
_RHETORICAL = re.compile(
    r"(?:ません|ない)(?:もの|の|ん)?(?:でしょう|です|だろう)?(?:か(?![らっ])|\?)|[もか](?:しれ|知れ)(?:ない|ません)"
    r"|(?:なければ|なくては|ないと|なきゃ)(?:なら|なり|いけ)(?:ない|ません)|す[みい]ません"
    r"|(?:申し訳|構い|かまい|しか)(?:あり|ござい)?(?:ません|ない)"
)
_MOODS: Final = {
    "question": r"\?|(?:か|かな|かね|かしら|っけ)[ぁあぇえー]?\W*$|教えて|ご教[示授]|\b(?:tell me|wonder)",
    "request": r"(?:ください|下さい|お願い|願います|ほしい|欲しい|いただけ|頂け|もらえ|たいです|たいの|希望|要望)"
    r"|\b(?:please|want|would like)\b",
    "proposal": r"(?:どうで|いかが|ましょう|べき|[方う]が[良いよ]|ば[良いよ]い|必要)|\b(?:should|try|must|need)\b",
    "guess": r"(?:かも|ようで|みたい|らしい|でしょう|はず|思[いうわっ]|気が)"
    r"|\b(?:maybe|might|perhaps|seems?|think|probably)\b",
    "past": r"(?:[しっい]た|てあります|済み?)(?:です|が|よ|ね)?\W*$|\b(?:was|were|did|(?:has|have) (?:been|\w+ed))\b",
    "future": r"(?:予定|つもり|たいと|ようと|てみます|ておきます)|\b(?:will|going to)\b",
    "fixed": r"(?:修正|対応|対処|解決|解消|改善|直[しっりる]|ように(?:し|なり))|\b(?:fix|solve|resolve)",
    "condition": r"(?:場合|とき|時[にはの、]|すると|たら|なら|れば)|\b(?:if|when|unless)\b",
    "reason": r"(?:ので|ため|為|から[、,で。]|原因)|\b(?:because|since)\b",
    "contrast": r"(?:[すたん]が|けど|けれど|のに)|\b(?:but|although|though)\b",
    "thanks": r"(?:ありがと|有り?難|感謝|すみません|申し訳|よろしく|宜しく)|\b(?:thank|sorry)",
}
_MOOD_PATTERNS: Final = {mood: re.compile(pattern) for mood, pattern in _MOODS.items()}
_QUOTED = re.compile(r"[「『\[\"“]([^「」『』\[\]\"“”]{1,40})[」』\]\"”]")
_NAME = re.compile(r"[a-z_][a-z\d_]*(?:[.+-][a-z\d_]+)*")
_OPTION = re.compile(r"(?<= )--?[A-Za-z][A-Za-z-]*")
_NOT_LETTER = re.compile(r"[\W_]+")
_NOT_SIGN = re.compile(r"[\w\s。、,.!?:;・…~〜「」『』()\[\]\"'“”’]+")
_NOT_KANJI = re.compile("[^\u4e00-\u9fff]+")
_KIND_OF_POS: Final = {"動詞": VERB, "形容詞": ADJECTIVE}


class Analysis:
    """What the default model reads of a sentence. It has at least one word, and one content word."""

    def __init__(self, text: str) -> None:
        text = unicodedata.normalize("NFKC", text)
        options = _OPTION.findall(text)
        text = _KANJI_NUMBER.sub(_digits, text.lower())
        self.text = _THOUSANDS.sub("", _CONTRACTED_NOT.sub(r"\1 not", _LIST_MARK.sub("", text))).strip()
        self.words = list(_words(self.text)) or [Word(self.text, key_of(self.text), frozenset(), RAREST, NOUN, False)]
        places = range(len(self.words))
        self.content_places = [place for place in places if self.words[place].kind != FUNCTION] or list(places)
        self.content = [self.words[place] for place in self.content_places]
        self.keys = [word.key for word in self.words]
        self.bases = [word.base for word in self.words]
        self.key_set = set(self.keys)
        self.content_keys = [word.key for word in self.content]
        self.counts = Counter(self.content_keys)
        self.bigrams = set(pairwise(self.keys))
        self.content_bigrams = set(pairwise(self.content_keys))
        self.function_keys = {word.key for word in self.words if word.kind == FUNCTION}
        self.groups = {group for word in self.content for group in word.groups}

        vectors = get_vectors().of_words(self.bases)
        self.vector = unit_rows(vectors.sum(axis=0))
        units = unit_rows(vectors)
        self.units = units[self.content_places]
        self.weights = np.linalg.norm(vectors[self.content_places], axis=1)
        self.traits = np.hstack([_traits(self.words), 2 * units])
        """A row for each word: what the network knows of it before it sees the other sentence."""

        self.letters = _NOT_LETTER.sub("", self.text)
        self.letter_pairs = set(pairwise(self.letters))
        self.kanji = set(_NOT_KANJI.sub("", self.text))
        self.signs = Counter(_NOT_SIGN.sub("", self.text))
        self.numbers = {word.base for word in self.content if word.kind == NUMBER}
        self.japanese = max(self.letters, default="") >= "\u3041"
        self.names = {name for name in _NAME.findall(self.text) if self.japanese or not name.isalpha()}
        self.identifiers = {name for name in self.names if "." in name or "_" in name} - {"e.g", "i.e"} | set(options)
        self.quoted = set(_QUOTED.findall(self.text))
        self.moods = {mood: bool(pattern.search(self.text)) for mood, pattern in _MOOD_PATTERNS.items()}
        self.roles = set(_roles(self.words))
        self.sources = {key for key, marker in self.roles if marker in ("から", "を", "from")}
        self.goals = {key for key, marker in self.roles if marker in ("に", "へ", "to", "into")}
        if self.goals and not self.japanese and not self.sources:
            self.sources = set(self.content_keys) - self.goals
        plain = _RHETORICAL.sub("", self.text)
        self.negated = _negated(self.words if plain == self.text else list(_words(plain)), self.japanese)


def _traits(words: list[Word]) -> Matrix:
    rows = np.zeros((len(words), 4 + FUNCTION + 1), dtype=np.float32)
    rows[:, 0] = 1 / np.arange(1, len(words) + 1)
    rows[:, 1] = rows[::-1, 0]
    rows[:, 2] = [word.rarity / 4 - 1 for word in words]
    rows[:, 3] = [word.negates for word in words]
    rows[np.arange(len(words)), [4 + word.kind for word in words]] = 1
    return rows


def _roles(words: list[Word]) -> Iterator[tuple[int, str]]:
    """Content words with the particle that follows them, or the preposition that leads them."""
    last, preposition = None, ""
    for word in words:
        if word.base in ("from", "to", "into"):
            preposition = word.base
        elif word.kind != FUNCTION:
            last = word
            if preposition:
                yield word.key, preposition
            preposition = ""
        elif last and word.base in ("が", "を", "に", "で", "へ", "から"):
            yield last.key, word.base
            last = None


def _negated(words: list[Word], japanese: bool) -> list[int]:
    """The content word that each negation concerns: the one before it in Japanese, but for prefixes."""
    found = []
    for place, word in enumerate(words):
        if word.negates:
            backwards = japanese and word.base not in "不未非無"
            near = reversed(words[max(0, place - 6) : place]) if backwards else words[place + 1 : place + 7]
            found.append(next((other.key for other in near if other.kind != FUNCTION and not other.negates), 0))
    return found


def _words(text: str) -> Iterator[Word]:
    """A number, version or date is one word, however the tokeniser would cut it."""
    numbers = iter(_NUMBER.findall(text))
    for token in get_tokenizer().tokens(_NUMBER.sub("0", text)):
        if token.surface == "0":
            yield _number(next(numbers, "0"))
        elif token.pos != "記号":
            yield _word(token)


def _digits(kanji: re.Match[str]) -> str:
    total = pending = 0
    for character in kanji[0]:
        if character in _KANJI_UNITS:
            total, pending = total + (pending or 1) * _KANJI_UNITS[character], 0
        else:
            pending = 10 * pending + int(_NUMERALS[character])
    return str(total + pending)


def _number(digits: str) -> Word:
    digits = digits.replace("/", "-")
    return Word(digits, key_of(digits), frozenset(), min(RAREST, 3.0 + len(digits)), NUMBER, False)


@lru_cache(maxsize=1 << 15)
def _word(token: Token) -> Word:
    if token.base in _NUMERALS:
        return _number(_NUMERALS[token.base])
    if not content_word(token) and not (token.pos in ("副詞", "接頭詞") and token.base not in ("お", "ご")):
        kind = FUNCTION
    elif token.base.isascii():
        kind = LATIN
    elif token.detail == "接尾" or token.pos in ("副詞", "接頭詞"):
        kind = SUFFIX
    else:
        kind = VERBAL_NOUN if token.detail == "サ変接続" else _KIND_OF_POS.get(token.pos, NOUN)
    negates = token.base in _NEGATIONS and (token.base != "ん" or token.pos == "助動詞")
    return Word(token.base, *look_up(token.base), FUNCTION if negates else kind, negates)
