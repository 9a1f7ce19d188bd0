"""What the features of Miyabe et al. read of a sentence, with rules in place of their parser and entity tagger."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Final

from danraku.models.equivalence.thesaurus import category
from danraku.models.tokenizer import Token, get_tokenizer

_CONJUNCTIONS = """
    そして それから また さらに そのうえ しかも および なお ちなみに ただし ただ もっとも
    しかし しかしながら だが でも ですが けれども けど ところが それでも それなのに 一方 逆に
    反対に むしろ あるいは または もしくは それとも だから ですから なので したがって よって ゆえに
    そのため それで そこで すると それなら では つまり すなわち 要するに 例えば たとえば なぜなら
    というのは ところで さて まず 次に あと 結局
"""
CONJUNCTIONS: Final = sorted(_CONJUNCTIONS.split(), key=len, reverse=True)
ENDINGS: Final = {
    name: re.compile(rf"(?:{pattern})(?:です|ます|[ねよわがな])*$")
    for name, pattern in {
        "past": "た|んだ",
        "present": "ます|(?<![ょろよそ])[うくつぬむる]|(?<!で)す",
        "assertion": "です|だ|である",
        "existence": "あり|ある|ありません",
        "conjecture": "でしょう|だろう|かも(?:[し知]れ(?:ない|ません))?|らしい|はず",
        "appearance": "よう|みたい|[^るただい]そう",
        "question": "か|かな|かしら|っけ",
        "judgement": "判断(?:し|する)|思われ(?:る)?|考えられ(?:る)?",
        "possibility": "(?:でき|出来)(?:る|ない|ません|ました)?|可能",
        "reason": "から|ため|ので",
        "wish": "たい|ほしい|欲しい|ください|下さい",
        "narration": "の|ん|わけ|という",
        "duty": "べき|必要(?:があり|がある)?|なければな(?:らない|りません)",
        "opinion": "思[いう]|考え(?:る)?|気が(?:し|する)",
        "continuation": "[てで](?:い|いる|おり|る)|続け(?:る)?",
        "causation": "[さかたまらわ]せ(?:る|た|ました)?",
        "hearsay": "[るただい]そう|とのこと",
        "state": "な[りる]|てあ[りる]|状態",
    }.items()
}
PARTICLES: Final = ("が", "を", "に", "で", "と", "へ", "の", "から", "より", "まで", "にて", "は", "も")
RELATIVE_UNITS: Final = ("倍", "割", "%", "分の", "ポイント", "増", "減", "以上", "以下", "未満", "前", "後", "ぶり")

_NUMERIC_ENTITIES: Final = {
    "DATE": re.compile(r"(?<!\d)(?:\d{1,4}[年月日]|\d{1,4}[/-]\d\d?(?:[/-]\d\d?)?)|[昨今明本]日|[先今来][週月]"),
    "TIME": re.compile(r"(?<!\d)\d\d?(?:時(?!間)|:\d\d)|午[前後]"),
    "MONEY": re.compile(r"(?<![\d,])[\d,]+[万億]?(?:円|ドル)"),
    "PERCENT": re.compile(r"(?<![\d.])[\d.]+(?:%|割|パーセント)"),
}
_PROPER_ENTITIES: Final = {"人名": "PERSON", "組織": "ORGANIZATION", "地域": "LOCATION", "一般": "ARTIFACT"}
_LIGHT_VERBS: Final = frozenset({"する", "ある", "なる", "いる", "思う", "いう", "言う"})


class Grammar:
    def __init__(self, text: str) -> None:
        self.text = text = unicodedata.normalize("NFKC", text).strip()
        self.tokens = tokens = get_tokenizer().tokens(text)
        surfaces = [token.surface for token in tokens]
        self.words = Counter(token.base for token in tokens if _is_word(token))
        self.bigrams = Counter(pairwise(surfaces))
        self.trigrams = Counter(zip(surfaces, surfaces[1:], surfaces[2:], strict=False))
        self.chunks = Counter(chunks(tokens))
        self.categories = {token.base: _category(token.base, token.pos) for token in tokens if _is_word(token)}
        self.conjunction = next(filter(text.startswith, CONJUNCTIONS), None)
        end = "".join(token.surface for token in tokens[-12:] if token.pos != "記号")
        self.endings = [name for name, pattern in ENDINGS.items() if pattern.search(end)]
        self.entities: dict[str, set[str]] = {}
        self.particles: set[tuple[str, str]] = set()
        """Kinds of entity, each with a particle that follows one."""
        for kind, name, rest in _entities(text, tokens):
            self.entities.setdefault(kind, set()).add(name)
            if particle := max(filter(rest.startswith, PARTICLES), key=len, default=None):
                self.particles.add((kind, particle))
        self.main_verb = _main_verb(tokens)
        self.numbers = {token.surface for token in tokens if token.detail == "数"}
        self.units = {after.base for token, after in pairwise(tokens) if token.detail == "数" and _is_unit(after)}


@lru_cache(maxsize=256)
def word_counts(text: str) -> Counter[str]:
    """The paper's frequency vector: independent nouns, verbs and adjectives."""
    return Counter(token.base for token in get_tokenizer().tokens(text) if _is_word(token))


def chunks(tokens: Sequence[Token]) -> Iterator[str]:
    """Bunsetsu: an independent word or compound noun, with its prefixes and the dependent words after it."""
    chunk, previous = "", None
    for token in tokens:
        if token.pos != "記号":
            if chunk and previous and _starts_chunk(previous, token):
                yield chunk
                chunk = ""
            chunk += token.surface
        previous = token
    if chunk:
        yield chunk


def _starts_chunk(previous: Token, token: Token) -> bool:
    if token.pos in ("助詞", "助動詞") or token.detail in ("接尾", "非自立") or previous.pos == "接頭詞":
        return False
    if previous.pos == token.pos == "名詞":
        return previous.surface.isascii() and token.surface.isascii()
    return not (previous.detail == "サ変接続" and token.base in ("する", "できる"))


def _is_word(token: Token) -> bool:
    return token.pos in ("名詞", "動詞", "形容詞") and token.detail not in ("非自立", "接尾")


def _is_unit(token: Token) -> bool:
    return token.kind == "助数詞" or token.base in RELATIVE_UNITS


def _category(word: str, pos: str) -> tuple[bool, int]:
    return pos == "名詞", category(word, noun=pos == "名詞")


def _entities(text: str, tokens: Sequence[Token]) -> Iterator[tuple[str, str, str]]:
    """Kind, name, and the text that follows. In Japanese mail a Latin word nearly always names a product."""
    for kind, pattern in _NUMERIC_ENTITIES.items():
        for found in pattern.finditer(text):
            yield kind, found[0], text[found.end() : found.end() + 2]
    for token, after in pairwise([*tokens, None]):
        assert token is not None
        rest = after.surface if after else ""
        if after and after.kind == "人名" and after.detail == "接尾":
            yield "PERSON", token.surface, ""
        elif token.detail == "固有名詞":
            yield _PROPER_ENTITIES.get(token.kind, "ARTIFACT"), token.surface, rest
        elif token.surface.isascii() and token.surface.isalpha():
            yield "ARTIFACT", token.surface.lower(), rest


def _main_verb(tokens: Sequence[Token]) -> str | None:
    """The last independent verb that carries meaning; for 保存する, the noun."""
    for before, token in reversed(list(pairwise([None, *tokens]))):
        if token and token.pos == "動詞" and token.detail == "自立":
            if before and before.detail == "サ変接続" and token.base in ("する", "できる"):
                return before.base
            if token.base not in _LIGHT_VERBS:
                return token.base
    return None
