"""Dresses a labelled post in other people's habits, so that the models learn mail and not one forum.

Greetings, closings, signatures, footers and reply headers are borrowed from other labelled mail. Prose is wrapped
anew, quote marks change, and topic words are swapped for others. The labels follow their lines.
"""

import dataclasses
import re
import textwrap
from base64 import b64encode
from collections.abc import Iterable
from itertools import groupby, pairwise
from random import Random

from danraku.filters.record import CONTENT, OWN_TEXT, Zone
from danraku.filters.unwrap import separator
from danraku.mail.message import Address
from danraku.training.labels import Example, MarkedLine, label_from_lines, marked_lines

_BLANK = MarkedLine("")
_KANA = re.compile("[ぁ-ん]")
_TOPIC_WORD = re.compile("[ァ-ヶー]{3,}|(?<![A-Za-z])[A-Za-z]{3,}(?=[ ]?[ぁ-ん])")
_QUOTE_MARK = re.compile(r"^[>＞] ?")
_QUOTE_MARKS = (
    "> ",
    "> ",
    ">",
    " > ",
    "  > ",
    "| ",
    "|",
    ": ",
    "＞",
    "＞ ",
    "》",
    ">> ",
    "{name}> ",
    "{name}> ",
    "{name}>",
)
_SPLIT_SHARE, _PARED_SHARE = 0.6, 0.06
_JAPANESE_STOPS = (("、", "。"), ("，", "．"), (", ", ". "), ("，", "。"))


@dataclasses.dataclass(slots=True)
class _Outfit:
    """One sender's habits. They go together: the signature holds the sender's name."""

    sender: Address
    parts: dict[Zone, list[MarkedLine]]


class Wardrobe:
    def __init__(self, donors: Iterable[Example]) -> None:
        self._outfits: dict[bool, list[_Outfit]] = {False: [], True: []}
        self._parts: dict[tuple[bool, Zone], list[list[MarkedLine]]] = {}
        words = set()
        for donor in donors:
            is_japanese = bool(_KANA.search(donor.message.body))
            parts = _first_runs(list(marked_lines(donor)))
            self._outfits[is_japanese].append(_Outfit(donor.message.sender, parts))
            for zone, lines in parts.items():
                self._parts.setdefault((is_japanese, zone), []).append(lines)
            words.update(_TOPIC_WORD.findall(donor.message.body))
        self._words = sorted(words)

    def dress(self, example: Example, random: Random) -> Example:
        lines = list(marked_lines(example))
        is_japanese = bool(_KANA.search(example.message.body))
        message = example.message
        if not any(line.zone for line in lines):
            return example
        had_quote = _has_quote(lines)
        if random.random() < 0.5:
            lines = _rewrap(lines, random, is_japanese)
        if random.random() < 0.3:
            lines = self._requote(lines, random, is_japanese)
        elif not is_japanese and random.random() < 0.15:
            lines = [piece for line in lines for piece in _wrap_quote(line)]
        if random.random() < 0.8 and not any(line.zone in ("signature", "footer") for line in lines):
            outfit = random.choice(self._outfits[is_japanese])
            lines = self._frame(lines, outfit, random, is_japanese)
            message = dataclasses.replace(message, sender=outfit.sender if random.random() < 0.8 else message.sender)
        elif random.random() < 0.5:
            lines = self._swap_parts(lines, random, is_japanese)
        if random.random() < 0.03:
            lines = _signed(lines, random)
        if random.random() < 0.25:
            lines += [_BLANK] * random.randrange(3) + self._part(
                "footer", random, is_japanese and random.random() < 0.7
            )
        body, topic = "\n".join(line.text for line in lines) + "\n", message.topic
        if is_japanese:
            comma, stop = random.choices(_JAPANESE_STOPS, (12, 1, 2, 1))[0]
            body = body.replace("、", comma).replace("。", stop)
            if self._words and random.random() < 0.5:
                swaps = {word: random.choice(self._words) for word in _TOPIC_WORD.findall(topic + body)}
                swaps = {word: new for word, new in swaps.items() if random.random() < 0.6}
                body, topic = (
                    _TOPIC_WORD.sub(lambda word: swaps.get(word[0], word[0]), text) for text in (body, topic)
                )
        # Some archives have lost their reply headers.
        gained_history = _has_quote(lines) and not had_quote
        parent = None if random.random() < 0.1 else message.in_reply_to or ("parent" if gained_history else None)
        message = dataclasses.replace(message, body=body, topic=topic, subject=topic, in_reply_to=parent, references=[])
        return Example(message, label_from_lines(example.label["message_id"], lines), example.thread, example.coarse)

    def _part(self, zone: Zone, random: Random, is_japanese: bool) -> list[MarkedLine]:
        return random.choice(self._parts.get((is_japanese, zone), [[]]))

    def _swap_parts(self, lines: list[MarkedLine], random: Random, is_japanese: bool) -> list[MarkedLine]:
        swapped: list[MarkedLine] = []
        for zone, run in groupby(lines, lambda line: line.zone):
            swapped += self._part(zone, random, is_japanese) if zone in ("attribution", "footer") and zone else run
        return swapped

    def _frame(self, lines: list[MarkedLine], outfit: _Outfit, random: Random, is_japanese: bool) -> list[MarkedLine]:
        lines = self._swap_parts(lines, random, is_japanese)
        zones = [line.zone for line in lines if line.text]
        if zones and zones[0] == "quote" and random.random() < 0.6:
            lines = self._part("attribution", random, is_japanese) + [_BLANK] * random.randrange(2) + lines
        if "greeting" not in zones and "greeting" in outfit.parts:
            lines = _stack(outfit.parts["greeting"], lines, random.random() < 0.8)
        if "closing" not in zones and "closing" in outfit.parts and random.random() < 0.6:
            lines = _stack(lines, outfit.parts["closing"], random.random() < 0.8)
        signature = [_BLANK] * random.choice((0, 1, 1, 1, 2)) + outfit.parts.get("signature", [])
        if "quote" in zones or random.random() < 0.8:
            return lines + signature
        history = [_BLANK, *self._part("attribution", random, is_japanese)]
        for zone in ("greeting", "prose", "closing", "signature"):
            history += [
                MarkedLine(f"> {line.text}", "quote") for line in [*self._part(zone, random, is_japanese), _BLANK]
            ]
        return lines + (signature + history if random.random() < 0.6 else history + signature)

    def _requote(self, lines: list[MarkedLine], random: Random, is_japanese: bool) -> list[MarkedLine]:
        sender = random.choice(self._outfits[is_japanese]).sender
        name = random.choice(((sender["address"] or "").partition("@")[0], *(sender["name"] or "").split()))
        mark = random.choice(_QUOTE_MARKS).format(name=name)
        return [
            line._replace(text=_QUOTE_MARK.sub(lambda _: mark, line.text)) if line.zone == "quote" else line
            for line in lines
        ]


def split_further(example: Example, random: Random) -> Example:
    """Puts blank lines at some of the graded places that have none, which doubles the breaks to learn from."""
    lines: list[MarkedLine] = []
    for line in marked_lines(example):
        if line.shift is not None and lines and lines[-1].text and random.random() < _SPLIT_SHARE:
            lines.append(_BLANK)
        lines.append(line)
    return _with_lines(example, lines)


def pare(example: Example, random: Random) -> Example:
    """Now and then leaves one line of prose as all the content. Such mail is rare, and losing that line loses all."""
    if random.random() >= _PARED_SHARE:
        return example
    lines = list(marked_lines(example))
    if not (prose := [line for line in lines if line.zone == "prose"]):
        return example
    kept = random.choice(prose)
    left = (line for line in lines if line is kept or line.zone not in CONTENT)
    runs = (list(run) for _, run in groupby(left, lambda line: bool(line.text)))
    return _with_lines(example, [line for run in runs for line in (run if run[0].text else run[:1])])


def _with_lines(example: Example, lines: list[MarkedLine]) -> Example:
    message = dataclasses.replace(example.message, body="\n".join(line.text for line in lines) + "\n")
    return dataclasses.replace(example, message=message, label=label_from_lines(example.label["message_id"], lines))


def _signed(lines: list[MarkedLine], random: Random) -> list[MarkedLine]:
    """As OpenPGP signs clear text (RFC 4880, section 7)."""
    above = ["-----BEGIN PGP SIGNED MESSAGE-----", "Hash: SHA256", ""]
    below = [
        "-----BEGIN PGP SIGNATURE-----",
        "",
        b64encode(random.randbytes(48)).decode(),
        "-----END PGP SIGNATURE-----",
    ]
    head, foot = ([MarkedLine(text, "footer" if text else None) for text in texts] for texts in (above, below))
    return head + lines + foot


def _has_quote(lines: list[MarkedLine]) -> bool:
    return any(line.zone == "quote" for line in lines)


def _first_runs(lines: list[MarkedLine]) -> dict[Zone, list[MarkedLine]]:
    """The first run of each zone, with the blank lines inside it."""
    runs: dict[Zone, list[MarkedLine]] = {}
    filled = [(index, line) for index, line in enumerate(lines) if line.text]
    for zone, group in groupby(filled, lambda each: each[1].zone):
        indices = [index for index, _ in group]
        if zone and zone not in runs:
            first, *rest = (line._replace(is_key=False) for line in lines[indices[0] : indices[-1] + 1])
            runs[zone] = [first._replace(joined=None, shift=None), *rest]
    return runs


def _stack(above: list[MarkedLine], below: list[MarkedLine], with_gap: bool) -> list[MarkedLine]:
    """A formula and the text beside it are different matters, so a gap between them is a break to keep."""
    below = below[next((index for index, line in enumerate(below) if line.text), 0) :]
    if not (above and below and with_gap):
        return above + below
    is_break = above[-1].zone in OWN_TEXT and below[0].zone in OWN_TEXT and CONTENT & {above[-1].zone, below[0].zone}
    return [*above, _BLANK, below[0]._replace(joined=False if is_break else None), *below[1:]]


def _rewrap(lines: list[MarkedLine], random: Random, is_japanese: bool) -> list[MarkedLine]:
    width = random.choice((28, 30, 32, 33, 34, 35, 36, 38, 400)) * 2
    indent = "\u3000" if is_japanese and random.random() < 0.2 else ""
    wrapped: list[MarkedLine] = []
    for (zone, _), group in groupby(lines, lambda line: (line.zone, line.is_key)):
        run = list(group)
        if zone != "prose":
            wrapped += run
            continue
        texts = [line.text.strip() for line in run]
        text = texts[0] + "".join(separator(before, after) + after for before, after in pairwise(texts))
        pieces = [piece for part in (indent + text).split("\n") for piece in _wrap(part, width, is_japanese)]
        rest = run[0]._replace(joined=None, shift=None)
        wrapped += [(rest if at else run[0])._replace(text=piece) for at, piece in enumerate(pieces)]
    return wrapped


def _wrap_quote(line: MarkedLine) -> list[MarkedLine]:
    """As a mail program does that wraps a quoted line and leaves its remainder with no mark."""
    if line.zone != "quote" or not 72 < len(line.text) < 100:
        return [line]
    return [line._replace(text=piece) for piece in _wrap(line.text, 72, is_japanese=False)]


def _wrap(text: str, width: int, is_japanese: bool) -> list[str]:
    if "://" in text:
        return [text]
    if not is_japanese:
        return textwrap.wrap(text, width, break_long_words=False, break_on_hyphens=False)
    pieces = re.findall(rf"(?:[ -~]{{1,2}}|.){{1,{width // 2}}}[!-~]*[、。，．」）]*", text)
    return [piece for piece in pieces if piece.strip()]
