"""Puts the lines of running text back together. Only white space changes."""

import re

_STOPS = frozenset("。．｡？！")
_CONTINUING = frozenset("、，､")
_OWN_LINE_MARKS = frozenset("#＃※→⇒・")
_FIRST_WIDE = "\u2e80"
_FULL_WIDTH = 60
"""Columns from which a line may have been cut by a mail program rather than ended by its author."""
_WIDEST_CUT = 82
_HEADING_WIDTH = 36
"""Columns up to which a line that ends in a noun may stand alone, as a heading or an item does."""
_SPOKEN_END = re.compile(
    r"(?:[でま]す|ました|でした|ません|ましょう|でしょう|ください|下さい|[すんうた][かねよ]|かな|かも|だよ|だね)[ーぁぇ～〜]?$"
)
_MARKED_END = re.compile(r"[：:;；…♪ｗ]$|[(（][^\w(（]+[)）]?$|[(（][笑汗泣爆謎][)）]?$|・・$")
_RUNS_ON = re.compile(r"[がのをにはもへらし、。，．）」]|け[どれ]|から|でし|[かねよ][。．？?、]|と[いの思言書]")
_URL = re.compile(r"(?:https?|ftp)://[!-~]*$")
_PATH = re.compile(r"(?:(?<![!-~])[\"'(<]?(?:~|\.{1,2})?/[\w.-]+/|[A-Za-z]:\\)[!-~]*$", re.ASCII)
_STARTS_URL = re.compile(r"[<(]?(?:(?:https?|ftp)://|www\.)")
_LINK_REMAINDER = re.compile(r"[\w%~+-]*+(?:[/\\=&#_]|[.?][\w%])|[a-z\d-]*\d[\w-]*+>?$|[\w-]*>", re.ASCII)
_LOWER_WORD = re.compile(r"[a-z\d-]+$")


def separator(before: str, after: str, *, adjacent: bool = True) -> str:
    """What stands between two stripped lines of prose: nothing, a space, or a line end that the author meant."""
    last, first = before[-1], after[0]
    if first in _OWN_LINE_MARKS:
        return "\n"
    if last in _STOPS or last in _CONTINUING:
        return "\n" if before[0] in _OWN_LINE_MARKS or (first < _FIRST_WIDE and _STARTS_URL.match(after)) else ""
    if last < _FIRST_WIDE and ("/" in before or "\\" in before):
        word = before[before.rfind(" ") + 1 :][-400:]
        is_url = _URL.search(word)
        if adjacent and (is_url or _PATH.search(word)) and _continues_link(before, after):
            return ""
        if is_url:
            return " " if "a" <= first <= "z" and not _STARTS_URL.match(after) else "\n"
    if last < _FIRST_WIDE and first < _FIRST_WIDE:
        return _between_words(before, after, adjacent)
    return _between_japanese(before, after, adjacent)


def _width(line: str) -> int:
    return (len(line) + len(line.encode())) // 2


def _continues_link(before: str, after: str) -> bool:
    if _STARTS_URL.match(after) or before[-1] in ">),;\"'":
        return False
    is_cut = before[-1] in "-_=&?%"
    if _width(before) < _FULL_WIDTH and not is_cut:
        return before[-1] in "/\\" and bool(_LINK_REMAINDER.match(after))
    if after[0] in "/\\" and _PATH.match(before):
        return False  # one path to a line
    return bool(_LINK_REMAINDER.match(after) or _LOWER_WORD.match(after) or (is_cut and after[0].isalnum()))


def _between_words(before: str, after: str, adjacent: bool) -> str:
    if before[-1] in ".?!," or (adjacent and _width(before) >= _FULL_WIDTH - 10):
        return " "
    last_word = before[before.rfind(" ") + 1 :]
    goes_on = after[0].islower() or (adjacent and last_word.isalpha() and last_word.islower())
    return " " if goes_on and before[-1] != ":" else "\n"


def _between_japanese(before: str, after: str, adjacent: bool) -> str:
    last = before[-1]
    if after[0] < _FIRST_WIDE and _STARTS_URL.match(after):
        return "\n"
    if last in ".?!,":
        return " " if before.isascii() or after[0] < _FIRST_WIDE else ""
    width, tail = _width(before) if adjacent else 0, max(0, len(before) - 10)
    is_cut = _FULL_WIDTH <= width <= _WIDEST_CUT
    if _MARKED_END.search(before, tail) or (not is_cut and _SPOKEN_END.search(before, tail)):
        return "" if _RUNS_ON.match(after) else "\n"
    if "ぁ" <= last <= "ん" or "ぁ" <= after[0] <= "ん" or width > _HEADING_WIDTH:
        return ""
    return "" if after[0] in "、。，．）」ー" or last in "「（" else "\n"
