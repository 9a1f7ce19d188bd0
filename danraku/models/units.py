"""Cuts a batch of lines into hashed units, in NumPy and with no dictionary.

A unit is a run of letters, of digits, of katakana or of one repeated sign, or else a single character. That gives
words in English and characters in Japanese, where their n-grams serve as well as a tokeniser at a fraction of its cost.
Width, case, the value of digits and the choice of ，． or 、。 are folded away.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from danraku.models.arrays import Flags, Indices, character_set, previous

Hashes = NDArray[np.uint32]

END, SPACE, LOWER, UPPER, DIGIT, KATAKANA, HIRAGANA, KANJI, ASCII_SIGN, SIGN = range(10)
KINDS = 10
_MOST_CHARACTERS = 300
_SENTENCE_STOPS = character_set("。?!")
_LETTER_CLOSERS = character_set(").")


def _tables() -> tuple[NDArray[np.uint16], NDArray[np.uint8], NDArray[np.uint16]]:
    """By code point: the folded character, its kind, and a value that is equal throughout one unit."""
    folded = np.arange(0x10000, dtype=np.uint16)
    folded[0xFF01:0xFF5F] -= 0xFF01 - 0x21
    for variant, usual in zip("，．｡､\u3000\t\xa0", "、。。、   ", strict=True):
        folded[ord(variant)] = ord(usual)
    kind = np.full(0x10000, SIGN, np.uint8)
    for first, last, value in (
        ("!", "~", ASCII_SIGN),
        (" ", " ", SPACE),
        ("\n", "\n", END),
        ("0", "9", DIGIT),
        ("A", "Z", UPPER),
        ("a", "z", LOWER),
        ("\xc0", "\u052f", LOWER),
        ("×", "×", SIGN),
        ("ぁ", "ゖ", HIRAGANA),
        ("ァ", "ヺ", KATAKANA),
        ("ー", "ー", KATAKANA),
        ("ｦ", "ﾟ", KATAKANA),
        ("々", "々", KANJI),
        ("\u3400", "\u9fff", KANJI),
        ("\uf900", "\ufaff", KANJI),
    ):
        kind[ord(first) : ord(last) + 1] = value
    kind = kind[folded]
    folded[kind == UPPER] += 32
    folded[kind == DIGIT] = ord("0")
    run = folded.copy()
    for value in (SPACE, LOWER, KATAKANA):
        run[kind == value] = value
    run[kind == UPPER] = LOWER
    return folded, kind, run


_FOLDED, _KIND, _RUN = _tables()
_LONGEST = np.array([1, 1, 20, 20, 5, 20, 2, 2, 4, 4], np.uint32)


def mix(first: Hashes, second: Hashes) -> Hashes:
    """Hashes an ordered pair."""
    mixed: Hashes = (first ^ (first >> np.uint32(15))) * np.uint32(0x2C1B3C6D) + second * np.uint32(0x9E3779B1)
    return mixed


def _grams(values: Hashes, line_starts: Indices, salt: int) -> list[Hashes]:
    """The 1-, 2- and 3-gram that ends at each unit. None reaches back into the line before."""
    grams = [mix(values, np.full(1, salt, np.uint32))]
    for order in (1, 2):
        earlier = previous(grams[-1])
        earlier[line_starts] = salt + order
        grams.append(mix(earlier, values))
    return grams


class Units:
    """The units of some stripped lines. An END unit closes each line, so that none is empty."""

    def __init__(self, lines: Sequence[str]) -> None:
        half = _MOST_CHARACTERS // 2
        if max(map(len, lines)) > _MOST_CHARACTERS:
            lines = [line if len(line) <= _MOST_CHARACTERS else line[:half] + line[-half:] for line in lines]
        # The blank keeps the ENDs of empty lines apart.
        text = " \n".join(lines) + " \n"
        codes = np.minimum(np.frombuffer(text.encode("utf-32-le"), np.uint32), 0xFFFF).astype(np.intp)
        run, folded = _RUN.take(codes), _FOLDED.take(codes)
        edges = np.flatnonzero(np.concatenate(([True], run[1:] != run[:-1], [True])))
        kind = _KIND.take(codes.take(edges[:-1]))
        kept = np.flatnonzero(kind != SPACE)
        first, after = edges.take(kept), edges.take(kept + 1)
        self.kind = kind.take(kept)
        self.length = after - first
        self.character = folded.take(first)
        length = np.minimum(self.length.astype(np.uint32), _LONGEST.take(self.kind))
        # Five of its characters and its length tell one word from another well enough.
        token = self.character * np.uint32(32) + length
        for sample in (np.minimum(first + 1, after - 1), (first + after) >> 1, np.maximum(after - 2, first), after - 1):
            token = token * np.uint32(0x01000193) + folded.take(sample)
        self.token: Hashes = token
        self._before_space = kind.take(kept + 1, mode="clip") == SPACE
        self.end: Indices = (self.kind == END).nonzero()[0] + 1
        self.start: Indices = previous(self.end)
        self.count: Indices = self.end - self.start

    @cached_property
    def shape(self) -> Hashes:
        """A sign is itself and any other unit only its kind; the lowest bit tells whether a space follows."""
        shapes: Hashes = np.where(self.kind >= ASCII_SIGN, self.token, self.kind) * np.uint32(2)
        shapes += self._before_space & (self.kind != END)
        return shapes

    @cached_property
    def line(self) -> Indices:
        return np.arange(len(self.end)).repeat(self.count)

    @cached_property
    def grams(self) -> Hashes:
        """Rows: the unit, its bigram, its trigram, and the trigram of shapes."""
        return np.array([*_grams(self.token, self.start, 11), _grams(self.shape, self.start, 23)[2]])

    @cached_property
    def is_term(self) -> Flags:
        """Whether a unit ends something that can name a topic: a word, katakana, or the second of two kanji."""
        is_kanji = self.kind == KANJI
        is_word = ((self.kind == LOWER) | (self.kind == UPPER)) & (self.length > 2)
        terms: Flags = is_word | (self.kind == KATAKANA) | (is_kanji & previous(is_kanji))
        return terms

    @cached_property
    def term(self) -> Hashes:
        """Equal for the same term anywhere."""
        return self.paired(KANJI)

    def paired(self, kind: int) -> Hashes:
        """Each unit's token; for a unit of this kind, with the one before it."""
        hashes: Hashes = previous(self.token) * (self.kind == kind) * np.uint32(0x2C1B3C6D)
        hashes[self.start] = 0
        hashes += self.token
        return hashes

    @cached_property
    def is_numbered(self) -> Flags:
        """For each line, whether it opens with a number and a sign, or with a letter as in "b)". None may be empty."""
        first, second = self.start, self.start + 1
        is_letter = ((self.kind[first] == LOWER) | (self.kind[first] == UPPER)) & (self.length[first] == 1)
        is_lettered = is_letter & _LETTER_CLOSERS.take(self.character[second]) & self._before_space[second]
        numbered: Flags = is_lettered | ((self.kind[first] == DIGIT) & (self.kind[second] >= ASCII_SIGN))
        return numbered

    def count_by_line(self, flags: Flags) -> Indices:
        counts: Indices = np.add.reduceat(flags, self.start, dtype=np.intp)
        return counts

    @cached_property
    def stops(self) -> Indices:
        """Units that probably end a sentence, and the last unit of all."""
        is_stop = _SENTENCE_STOPS.take(self.character) | ((self.character == ord(".")) & self._before_space)
        is_stop[-1] = True
        return np.flatnonzero(is_stop)

    def characters_by_kind(self) -> NDArray[np.float32]:
        counts = np.bincount(self.line * KINDS + self.kind, self.length, len(self.end) * KINDS)
        return counts.reshape(-1, KINDS)[:, LOWER:].astype(np.float32)

    def edge(self, start: Indices, end: Indices, tokens: int, shapes: int, *, backwards: bool = False) -> Hashes:
        """For each range of units, the hashes of its first 1, 2, … tokens and shapes (or its last, less the END)."""
        steps = np.arange(max(tokens, shapes))[:, None]
        at = end - 2 - steps if backwards else start + steps
        inside = (at >= start) & (at < end)
        factors = (np.arange(1, len(steps) + 1, dtype=np.uint32)[:, None] * np.uint32(0x85EBCA6B)) | np.uint32(1)
        parts = []
        for values, count in ((self.token, tokens), (self.shape ^ np.uint32(0x5BD1E995), shapes)):
            picked = values.take(at[:count], mode="clip") * inside[:count] + np.uint32(1)
            parts.append(np.cumsum(mix(picked * factors[:count], factors[:count]), axis=0, dtype=np.uint32))
        return np.concatenate(parts)


class TermSets:
    """Which terms each of some groups holds. A few unrelated terms share a slot."""

    _BITS = 11

    def __init__(self, groups: int, group: Indices, terms: Hashes) -> None:
        self._held = np.zeros(groups << self._BITS, np.bool_)
        self._held[self._slots(group, terms)] = True

    def hold(self, group: Indices, terms: Hashes) -> Flags:
        return self._held.take(self._slots(group, terms))

    def _slots(self, group: Indices, terms: Hashes) -> Indices:
        slots: Indices = (group << self._BITS) + (terms * np.uint32(0x9E3779B1) >> np.uint32(32 - self._BITS))
        return slots
