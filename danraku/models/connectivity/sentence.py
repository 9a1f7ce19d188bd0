"""A sentence as the paper's methods read it, and a break between two sentences.

A sentence is tokenised when it is first looked at, so text far from any break costs next to nothing.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from danraku.models.tokenizer import Token, Tokenizer, content_word

_KATAKANA = re.compile("[ァ-ヺ][ァ-ヺー]+")
_SUBJECT_MARKERS = {("は", "係助詞"), ("が", "格助詞")}


class Sentence:
    def __init__(self, written: str, tokenizer: Tokenizer) -> None:
        self.written = written
        self._tokenizer = tokenizer

    @cached_property
    def text(self) -> str:
        """With differences of width folded away."""
        return unicodedata.normalize("NFKC", self.written).strip()

    @cached_property
    def tokens(self) -> list[Token]:
        return self._tokenizer.tokens(self.text)

    @cached_property
    def words(self) -> list[str]:
        """Its distinct morphemes, in order."""
        return list(dict.fromkeys([token.surface.lower() for token in self.tokens]))

    @property
    def terms(self) -> list[str]:
        """The paper's undefined words. IPAdic knows loanwords that Juman did not, such as those of figure 8."""
        return [
            token.surface.lower()
            for token in self.tokens
            if (token.unknown or _KATAKANA.fullmatch(token.surface)) and _is_noun(token)
        ]

    @property
    def subjects(self) -> list[str]:
        """The nouns that は or が marks."""
        return [
            noun.surface.lower()
            for noun, marker in pairwise(self.tokens)
            if (marker.surface, marker.detail) in _SUBJECT_MARKERS and _is_noun(noun)
        ]

    def holding(self, words: Sequence[str]) -> list[str]:
        """Those of `words` that it holds, once each."""
        wanted = set(words)
        return [word for word in self.words if word in wanted]


def _is_noun(token: Token) -> bool:
    return token.pos == "名詞" and token.detail != "数" and bool(content_word(token))


class Gap(NamedTuple):
    """The break above `sentences[at]`, which is never the first."""

    sentences: Sequence[Sentence]
    """All of the mail's own text."""
    at: int
    quoted: frozenset[int] = frozenset()
    """Which of the sentences a reply quotes."""

    @property
    def before(self) -> Sentence:
        return self.sentences[self.at - 1]

    @property
    def after(self) -> Sentence:
        return self.sentences[self.at]

    @property
    def shared_terms(self) -> list[str]:
        return self.after.holding(self.before.terms)
