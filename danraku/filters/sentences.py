"""Splits unwrapped text into sentences.

A sentence ends at 。．？！, at a full stop before a capital, and at a line end. Stops inside brackets, URLs, version
numbers and abbreviations end nothing. The sentences hold every visible character, in order.
"""

import re

_ABBREVIATIONS = ("e.g", "i.e", "cf", "vs", "Mr", "Mrs", "Ms", "Dr", "Prof", "St", "Fig", "al", "No", "ver", "Ver")
_NOT_ABBREVIATION = "".join(rf"(?<!\b{re.escape(word)}\.)" for word in _ABBREVIATIONS) + r"(?<!\b[A-Z]\.)"
_NOT_ITEM_NUMBER = r"(?<!^\d[.．])(?<!^\d\d[.．])"
_JAPANESE = "\u3041-\u30ff\u4e00-\u9fff"
_CLOSERS = "」』）)\"'”’"
# Brackets are skipped whole only when they close soon, so an emoticon's lone bracket swallows nothing.
_BRACKETED = "|".join(
    rf"\{opening}[^\{opening}\{closing}\n]{{0,160}}+(?:(?<![。．.])|(?=\{closing}[\u3041-\u309f、，,。．.]))\{closing}"
    for opening, closing in ("「」", "『』", "（）", "()")
)
_STOP = rf"""
    [。｡]
  | ．{_NOT_ITEM_NUMBER}(?![0-9０-９A-Za-zＡ-Ｚａ-ｚ](?<=[0-9０-９A-Za-zＡ-Ｚａ-ｚ]．.))
  | [？！](?![？！?!]*+(?:[とっのがをに、，]|です|みたい))
  | [?!](?<=[{_JAPANESE}].)(?![?!]*+(?:[とっのがをに、，]|です|みたい))
  | \.(?<=[\u3041-\u309f].)(?![A-Za-z])
  | [.?!](?=[{_CLOSERS}]{{0,3}}[ \t]++["'(\[]?[A-Z{_JAPANESE}]){_NOT_ABBREVIATION}{_NOT_ITEM_NUMBER}
"""
_SENTENCE = re.compile(
    rf"""(?=\S)
    (?: [^。｡．？！.?!\n「『（(]++ | {_BRACKETED} | (?!{_STOP}). )*+
    (?: [。｡．？！.?!]++ [{_CLOSERS}]*+ (?:[ ]?[(（][^\w\n()（）]{{1,8}}[)）]?$ | [(（][笑汗泣爆謎][)）]?)? )?
    """,
    re.VERBOSE | re.MULTILINE,
)

split_sentences = _SENTENCE.findall
find_sentences = _SENTENCE.finditer
