"""Pairs made by small edits to a sentence. Real pairs seldom differ in one number or one negation, and never by chance.

Each edit has a known effect on the meaning: another number, name or polarity, or a question for a statement, says
something else; politeness and connectives say nothing; a clause left out makes it briefer.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import Final

from danraku.models.equivalence.contrasts import ALTERNATIVES
from danraku.models.equivalence.relations import Relation
from danraku.models.tokenizer import content_word, get_tokenizer

Edit = Callable[[str, Random], str]


def _rewrite(*rules: tuple[str, str]) -> Edit:
    patterns = [(re.compile(pattern), replacement) for pattern, replacement in rules]

    def edit(text: str, random: Random) -> str:
        return random.choice([pattern.sub(new, text, 1) for pattern, new in patterns if pattern.search(text)] or [text])

    return edit


_negate: Final = _rewrite(
    (r"(?<!思い)ます(?=[。．]$)", "ません"),
    (r"ました(?=[。．]$)", "ませんでした"),
    (r"(?<!しれ)(?<!知れ)ません(?=[。．]$)", "ます"),
    (r"ませんでした(?=[。．]$)", "ました"),
    (r"(?<=[\u30a1-\u9fff])です(?=[。．]$)", "ではありません"),
    (r"でき(?=る)る", "できない"),
    (r"できない(?![のかで])", "できる"),
    (r"\b(is|are|was|can|will|should) (?!not)(?=.*\.$)", r"\1 not "),
    (r" not\b(?=.*\.$)", ""),
)
_ask: Final = _rewrite(
    (r"(?<!思い)(ます|です|ました)[。．]$", r"\1か？"),
    (r"^(The \w+|This \w+|This|It|That|There) (is|was|will|can) (.*)\.$", r"\2 \1 \3?"),
)
_oppose: Final = _rewrite(
    *(
        (rf"(?<![a-z\u4e00-\u9fff]){first}(?![a-z\u4e00-\u9fff])", second)
        for words in ALTERNATIVES
        for first, second in zip(words, words[1:] + words[:1], strict=True)
    )
)
_shorten: Final = _rewrite(
    (r"^.{10,40}?(?:ので|ため|して|ですが|場合|とき|と)[、，](?=.{18})", ""),
    (r"(?<=.{18}ます)(?:が|ので|し)[、，].{12,}$", "。"),
    (r"(?<=.{25}),? (?:because|but|so|and then|which) .{20,}$", "."),
)
_reword: Final = _rewrite(
    (r"^(?=[\u30a1-\u9fff])", "ちなみに、"),
    (r"^(?=[\u30a1-\u9fff])", "確かに"),
    (r"^(?:また|あと|なお|ただ|で|でも|しかし|ところで|とりあえず)[、，]", ""),
    (r"(ます|です|ました|ません)[。．]$", r"\1ね。"),
    (r"(?:して)?しまいます[。．]$", "します。"),
    (r"します[。．]$", "するようです。"),
    (r"しました[。．]$", "しておきました。"),
    (r"できます[。．]$", "できると思います。"),
    (r"できません[。．]$", "できないみたいです。"),
    (r"(?<=[たるい])と思います[。．]$", "気がします。"),
    (r"ください", "下さい"),
    (r"場合", "とき"),
    (r"^(?=[A-Z][a-z ].*\.$)", "Also, "),
    (r"^(?=[A-Z][a-z ].*\.$)", "I think that "),
    (r"\b(?:Please|please|just|really|actually) ", ""),
)


def _renumber(text: str, random: Random) -> str:
    digits = [found.start() for found in re.finditer(r"[0-9]", text) if found.start() > 3]
    if not digits:
        return text
    at = random.choice(digits)
    return text[:at] + random.choice("123456789".replace(text[at], "")) + text[at + 1 :]


def _nouns(text: str) -> list[str]:
    tokens = get_tokenizer().tokens(text)
    return [
        t.surface
        for t in tokens
        if t.pos == "名詞" and content_word(t) and len(t.surface) > 1 + 2 * t.surface.isascii()
    ]


def edited_pairs(texts: Sequence[str], seed: int = 0) -> Iterator[tuple[int, str, Relation]]:
    """For each text (by its index), at most one variant of each relation."""
    random = Random(seed)

    def rename(text: str, random: Random) -> str:
        old, new = _nouns(text), _nouns(random.choice(texts))
        return text.replace(random.choice(old), random.choice(new), 1) if old and new else text

    for index, text in enumerate(texts):
        if (same := _reword(text, random)) != text and random.random() < 0.5:
            yield index, same, "equivalent"
        if (shorter := _shorten(text, random)) != text and random.random() < 0.6:
            yield index, _reword(shorter, random), "briefer"
        for edit in random.sample([_negate, _ask, _oppose, _renumber, rename], 2):
            if (other := edit(text, random)) != text:
                yield index, _reword(other, random) if random.random() < 0.5 else other, "other"
                break
