"""The terms by which search and the duplicate model know a text: words, parts of words, and neighbouring words.

Width, case, inflection and spelling (サーバ, サーバー; 引越, 引っ越し) are folded, and English is stemmed. A term is a
32-bit key, never text. Any string is accepted, in time linear in its length.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import pairwise, starmap
from typing import Final, NamedTuple

import numpy as np
from numpy.typing import NDArray
from Stemmer import Stemmer

from danraku.models.equivalence.thesaurus import look_up
from danraku.models.tokenizer import Token, content_word, get_tokenizer
from danraku.models.vectors import Matrix, get_vectors, key_of, unit_rows

Keys = NDArray[np.uint32]

_KANJI: Final = "々〆\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_JAPANESE: Final = f"ぁ-ゖゝゞァ-ヺーヽヾ{_KANJI}"
_RUN = re.compile(rf"([{_JAPANESE}]+)|([^\W_{_JAPANESE}]+(?:\+\+|#(?!\w))?)")
_ONE_SCRIPT = re.compile(f"[{_KANJI}]{{2,}}|[ァ-ヺー]{{3,}}")
_PART_OF_NAME = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_MOST_PARTS: Final = 6
_LONGEST_WORD: Final = 64
_WORDS_IN_A_VECTOR: Final = 300


class Word(NamedTuple):
    surface: str
    base: str
    key: int
    content: bool
    parts: tuple[int, ...]
    """The words inside a name such as `getFileName` or `utf8`, and their pairs."""


def normalised(text: str) -> str:
    return unicodedata.normalize("NFKC", text)


@lru_cache(maxsize=8)  # Search and the duplicate model read the same texts, one after the other.
def words_in(text: str) -> tuple[Word, ...]:
    """Of normalised text, in order. Symbols are dropped, so `sakura.ini` is two neighbouring words."""
    runs = _RUN.findall(text)
    cut = _cut_runs([japanese for japanese, _ in runs if japanese])
    words: list[Word] = []
    for japanese, other in runs:
        words += next(cut) if japanese else [_spaced_word(other[:_LONGEST_WORD])]
    return tuple(words)


def _cut_runs(runs: Sequence[str]) -> Iterator[list[Word]]:
    """The words of each run of Japanese. One call of the tokeniser serves them all."""
    words: list[Word] = []
    for token in get_tokenizer().tokens("/".join(runs)):
        if "/" not in token.surface:
            words.append(_japanese_word(token))
            continue
        # The tokeniser takes 々 for a sign, and may join it to the slashes beside it.
        for place, piece in enumerate(token.surface.split("/")):
            if place:
                yield words
                words = []
            if piece:
                words.append(_japanese_word(token._replace(surface=piece, base=piece)))
    yield words


@lru_cache(maxsize=1 << 15)
def _japanese_word(token: Token) -> Word:
    return Word(token.surface, token.base, look_up(token.base).key, bool(content_word(token)), ())


@lru_cache(maxsize=1 << 15)
def _spaced_word(surface: str) -> Word:
    base = surface.casefold()
    parts = _PART_OF_NAME.findall(surface) if surface.isascii() else []
    content = bool(content_word(Token(base, base, "名詞", "一般", "*", "*", True)))
    keys = [_stem_key(part.lower()) for part in parts] if 1 < len(parts) <= _MOST_PARTS else []
    return Word(surface, base, _stem_key(base), content, (*keys, *starmap(pair_key, pairwise(keys))))


def _stem_key(word: str) -> int:
    if not word.isascii():
        word = "".join(letter for letter in unicodedata.normalize("NFD", word) if not unicodedata.combining(letter))
    # A stemmer must not be shared between threads, and one without a cache costs next to nothing.
    return key_of(Stemmer("english", 0).stemWord(word) if word.isalpha() else word)


def letter_groups(text: str) -> list[int]:
    """Of normalised text: kanji in twos and katakana in threes. They find a word however its compound was cut."""
    return [key for run in _ONE_SCRIPT.findall(text) for key in _groups_of_run(run)]


@lru_cache(maxsize=1 << 15)
def _groups_of_run(run: str) -> tuple[int, ...]:
    run = run.removesuffix("ー") if len(run) > 3 else run
    size = 3 if "ァ" <= run[0] <= "ー" else 2
    return tuple(key_of(f" {run[start : start + size]}") for start in range(len(run) - size + 1))


def word_pairs(words: Sequence[Word]) -> list[int]:
    """Neighbours of which one is a content word. They put a quoted message or a dotted name above its loose words."""
    return [pair_key(first.key, second.key) for first, second in pairwise(words) if first.content or second.content]


def pair_key(first: int, second: int) -> int:
    return (first * 0x9E3779B1 + second + 1) & 0xFFFFFFFF


def topic_vector(words: Iterable[Word]) -> Matrix:
    """Of length 1, or zeros. Rare words weigh most, and saying a word again adds little."""
    counts = Counter(word.base for word in words if word.content).most_common(_WORDS_IN_A_VECTOR)
    weights = np.array([count**0.5 * (rarity(base) - 2) for base, count in counts], dtype=np.float32)
    return unit_rows(weights @ get_vectors().of_words(base for base, _ in counts))


def wording_vector(words: Sequence[Word]) -> Matrix:
    """Of length 1, or zeros. Every word counts, so it tells a wish from a complaint."""
    vector: Matrix = get_vectors().encode_words([[word.base for word in words[:_WORDS_IN_A_VECTOR]]])[0]
    return vector


@lru_cache(maxsize=1 << 15)
def rarity(base: str) -> float:
    return look_up(base).rarity


def located(text: str) -> Iterator[tuple[int, int, Word]]:
    """The words of any text, each with its start and end in the text as it was given."""
    starts: Sequence[int] = range(len(text) + 1)
    plain = normalised(text)
    if plain != text:
        # A voicing mark or an accent is normalised together with its letter.
        letters = list(re.finditer(r".[\u0300-\u036f\u3099\u309aﾞﾟ]*", text, re.DOTALL))
        folded = [normalised(letter[0]) for letter in letters]
        starts = [*(letter.start() for letter, each in zip(letters, folded, strict=True) for _ in each), len(text)]
        plain = "".join(folded)
    end = 0
    for word in words_in(plain):
        start = plain.index(word.surface, end)
        end = start + len(word.surface)
        yield starts[start], max(starts[end], starts[end - 1] + 1), word
