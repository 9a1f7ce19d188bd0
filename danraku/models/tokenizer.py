"""Words of Japanese and English text, by IPAdic through fugashi (the default) or janome (pure Python).

Any string is accepted, from any thread, in time linear in its length. The surfaces, joined, are the text less its
white space, control characters and lone surrogates. Both engines tag symbols and Latin words alike, so one model
serves both. An engine is imported when it is first used.
"""

import re
import threading
from collections.abc import Callable, Iterable, Iterator
from functools import cache, lru_cache
from typing import Any, Final, Literal, NamedTuple, get_args

Engine = Literal["fugashi", "janome"]
ENGINES: Final[tuple[Engine, ...]] = get_args(Engine)

# MeCab crashes on very long input and is quadratic on a run of letters, so it sees pieces of this many characters.
_PIECE: Final = 1000
_LAST_PAUSE = re.compile(r".*[\s。．、，]", re.DOTALL)
# NUL ends MeCab's input and a lone surrogate cannot be encoded. The engines differ on what else is white space.
_BLANK = re.compile("[\x00-\x1f\x7f-\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ud800-\udfff]")

_CONTENT_POS: Final = frozenset({"名詞", "動詞", "形容詞"})
_DEPENDENT: Final = frozenset({"非自立", "代名詞", "特殊"})
_STOP_WORDS: Final = frozenset(
    """する ある なる いる できる れる られる せる させる
    a an the this that these those i me my we us our you your he him his she her it its they them their there here
    am is are was were be been being do does did have has had will would shall should can could may might must
    and or but if so as than then of to in on at by for from with about into what which who how when where why
    not no any some just also very s t d m ll re ve don doesn didn isn""".split()  # noqa: SIM905
)


class Token(NamedTuple):
    surface: str
    base: str
    """The dictionary form; the surface if the word is unknown."""
    pos: str
    """IPAdic's part of speech: 名詞, 動詞, 助詞, 記号 and so on. Latin words are unknown nouns."""
    detail: str
    """Its first subdivision (一般, 固有名詞, 数, 非自立, 格助詞 and so on), or `*`."""
    kind: str
    """Its second subdivision (人名, 組織, 地域, 助数詞 and so on), or `*`."""
    form: str
    """The inflected form (基本形, 連用形, 命令ｅ and so on), or `*`."""
    unknown: bool


class Tokenizer(threading.local):
    """Each thread gets an engine of its own: a shared one gives wrong tokens."""

    def __init__(self, engine: Engine = "fugashi") -> None:
        self.engine = engine
        self._analyse: Callable[[str], Iterable[Token]]
        self._split: Callable[[str], Iterable[str]]
        self._analyse, self._split = _fugashi() if engine == "fugashi" else _janome()

    def __reduce__(self) -> tuple[Any, ...]:
        return get_tokenizer, (self.engine,)

    def tokens(self, text: str) -> list[Token]:
        found: list[Token] = []
        for piece in _pieces(text):
            found += self._analyse(piece)
        return found

    def surfaces(self, text: str) -> list[str]:
        """The surfaces of `tokens(text)`, more quickly."""
        found: list[str] = []
        for piece in _pieces(text):
            found += self._split(piece)
        return found

    def content_words(self, text: str) -> list[str]:
        return content_words(self.tokens(text))


@cache
def get_tokenizer(engine: Engine = "fugashi") -> Tokenizer:
    """The process's tokeniser for `engine`."""
    return Tokenizer(engine)


def content_words(tokens: Iterable[Token]) -> list[str]:
    """Lower-case dictionary forms of the nouns, verbs and adjectives, less pronouns, light verbs and stop words."""
    return [word for word in map(content_word, tokens) if word]


@lru_cache(maxsize=1 << 15)
def content_word(token: Token) -> str:
    """What `content_words` makes of one token: the empty string if it is no content word."""
    word = token.base.lower()
    return word if token.pos in _CONTENT_POS and token.detail not in _DEPENDENT and word not in _STOP_WORDS else ""


def _pieces(text: str) -> Iterator[str]:
    text = _BLANK.sub(" ", text)
    start = 0
    while len(text) - start > _PIECE:
        pause = _LAST_PAUSE.match(text, start + _PIECE // 2, start + _PIECE)
        end = pause.end() if pause else start + _PIECE
        yield text[start:end]
        start = end
    yield text[start:]


@lru_cache(maxsize=1 << 15)
def _token(line: str) -> Token:
    """Reads a line of MeCab's output. An unknown word has no base form there."""
    surface, _, features = line.partition("\t")
    pos, detail, kind, _, _, form, base = features.split(",")[:7]
    if base != "*":
        return Token(surface, base, pos, detail, kind, form, False)
    # What the engines guess for these depends on the engine and on the spaces nearby, not on the word.
    if surface.isdecimal():
        pos, detail, kind = "名詞", "数", "*"
    elif not any(map(str.isalpha, surface)):
        pos, detail, kind = "記号", "一般", "*"
    elif surface[0] < "\u3000" or pos == "記号":
        pos, detail, kind = "名詞", "一般", "*"
    return Token(surface, surface, pos, detail, kind, form, True)


def _fugashi() -> tuple[Callable[[str], Iterable[Token]], Callable[[str], Iterable[str]]]:
    import fugashi
    import ipadic

    # By default a run of more than 24 letters, such as a long identifier, falls apart into single letters.
    options = f"{ipadic.MECAB_ARGS} --max-grouping-size={_PIECE}"
    # Text output, because node objects go stale at the next call.
    full, plain = fugashi.GenericTagger(options), fugashi.GenericTagger(f"{options} -Owakati")
    return lambda text: map(_token, full.parse(text).split("\n")[:-1]), lambda text: plain.parse(text).split()


def _janome() -> tuple[Callable[[str], Iterable[Token]], Callable[[str], Iterable[str]]]:
    from janome.tokenizer import Tokenizer as Janome

    janome = Janome()

    def analyse(text: str) -> Iterator[Token]:
        for word in janome.tokenize(text, baseform_unk=False):
            for surface in word.surface.split():
                yield _token(f"{surface}\t{word.part_of_speech},*,{word.infl_form},{word.base_form}")

    return analyse, lambda text: " ".join(janome.tokenize(text, wakati=True)).split()
