"""Bytes to text under a charset label that may be missing, misspelt or wrong. Never raises.

The label is believed unless the bytes prove otherwise: JIS escape sequences, UTF-8, or kana that appear only in another
Japanese charset. What is still unknown goes to the detector. The text holds no NUL and no lone surrogate.
"""

import re
from encodings.aliases import aliases
from functools import lru_cache

from danraku.mail.japanese import EUC, JIS, JIS_SHIFT, decode_jis, outside_shifts

# Charsets only: Python also has codecs such as zlib, punycode and unicode_escape, which no label may call up.
_CHARSETS = {*aliases.values(), "cp874", "koi8_u"} - {"mbcs", "rot_13"}
_CHARSETS -= {codec for codec in _CHARSETS if codec.endswith("_codec")}
# Senders write the vendor's larger set under the standard's name.
_SUPERSETS = {
    "big5": "cp950",
    "euc_kr": "cp949",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "iso8859_9": "cp1254",
    "iso8859_11": "cp874",
    "latin_1": "cp1252",
    "tis_620": "cp874",
}
_FAMILIES = (
    (re.compile(r"2022_?jp_?(?:3|2004)|x0213|2004"), None),
    (re.compile(r"2022_?jp|^jis$|5022[012]"), JIS),
    (re.compile(r"s(?:hift)?_?jis|31j|(?:cp|ms|windows)_?932|ms_?kanji"), "cp932"),
    (re.compile(r"euc_?jp|ujis|51932|^(?:x_)?euc$"), EUC),
    (re.compile(r"utf_?7"), "utf_7"),
)
_MIME_NAMES = {JIS: "iso-2022-jp", EUC: "euc-jp", "cp932": "shift_jis", "ascii": "us-ascii", "cp949": "euc-kr"}
_WIDE = ("utf_16", "utf_32")
# What mail programs write when nobody told them the charset.
_DEFAULT_LABELS = frozenset((None, "ascii", "utf_8", "cp1252", "iso8859_15", JIS))
_KANA = re.compile("[ぁ-んァ-ヶ]| ＠ ")
_UTF8_KANA = re.compile(rb"\xe3[\x81-\x83]")
# Among all its hundred charsets, the detector takes a short German mail for Mac Icelandic.
_DETECTED = ["cp1252", "iso8859_2", "cp1251", "koi8_r", "gb18030", "big5", "cp949", "cp932", "euc_jp"]
_SAMPLE_BYTES = 65_536


def codec_for(label: str | None) -> str | None:
    """The Python codec that reads and writes what senders mean by a label, or None for an unknown one."""
    return _codec_for(label[:60]) if label else None


@lru_cache(maxsize=256)
def _codec_for(label: str) -> str | None:
    name = re.sub(r"[^a-z0-9]+", "_", label.lower()).strip("_")
    for pattern, family in _FAMILIES:
        if pattern.search(name):
            if family:
                return family
            break
    name = re.sub(r"^x_|(?<=8859_[68])_[ie]$", "", name)
    name = re.sub(r"^(?:windows|win|cp|ms)_?(?=\d)", "cp", name)
    name = aliases.get(name, name)
    return _SUPERSETS.get(name, name) if name in _CHARSETS else None


@lru_cache
def _mime_name(codec: str) -> str:
    name = _MIME_NAMES.get(codec) or re.sub(r"^cp(?=125|874)", "windows-", codec).replace("_", "-")
    return re.sub(r"^iso(?=\d)", "iso-", name)


def decode_text(data: bytes, label: str | None, defects: list[str], *, detect: bool = True) -> tuple[str, str]:
    """The text and the name of the charset that it was read in. Appends to `defects`."""
    labelled = codec_for(label)
    text, codec = _read(data, labelled, detect)
    if codec != labelled:
        if labelled:
            defects.append("wrong-charset")
        elif label and codec != "ascii":
            defects.append("unknown-charset")
    if not text.isascii():
        if codec == "utf_7":
            text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if "\ufffd" in text and "\ufffd".encode() not in data:
            defects.append("undecodable-bytes")
        text = text.removeprefix("\ufeff")
    if "\0" in text:
        defects.append("nul-characters")
        text = text.replace("\0", "")
    return text, _mime_name(codec)


def _read(data: bytes, labelled: str | None, detect: bool) -> tuple[str, str]:
    if labelled and labelled.startswith(_WIDE):
        if data.startswith((b"\xff\xfe", b"\xfe\xff", b"\0\0\xfe\xff")):
            return data.decode(labelled[:6], "replace"), labelled
        if labelled in _WIDE and b"\0" not in data and _strictly(data, "utf_8") is not None:
            return _read(data, None, detect)
        # RFC 2781 4.3: big-endian without a byte order mark.
        return data.decode(f"{labelled}_be" if labelled in _WIDE else labelled, "replace"), labelled
    if 0x1B in data and (labelled == JIS or JIS_SHIFT.search(data)):
        return _read_jis(data, labelled)
    if data.isascii():
        if labelled == JIS and b"\x0e" in data:
            return decode_jis(data), JIS
        if labelled in _DEFAULT_LABELS:
            return data.decode("ascii"), labelled or "ascii"
    elif (labelled in _DEFAULT_LABELS or _UTF8_KANA.search(data)) and (text := _strictly(data, "utf_8")) is not None:
        return text, "utf_8"
    return _read_legacy(data, None if labelled == "ascii" else labelled, detect)


def _read_jis(data: bytes, labelled: str | None) -> tuple[str, str]:
    if data.isascii():
        return decode_jis(data), JIS
    # Pipermail leaves JIS in its EUC-JP text, and lists append a footer in their own charset.
    outside = outside_shifts(data).replace(b"\x1b", b"")
    likely = "cp932" if labelled == JIS else labelled or EUC
    rest = "utf_8" if _strictly(outside, "utf_8") is not None else _read(outside, likely, False)[1]
    return decode_jis(data, lambda run: run.decode(rest, "replace")), JIS if labelled == JIS else rest


def _read_legacy(data: bytes, labelled: str | None, detect: bool) -> tuple[str, str]:
    text = _strictly(data, labelled) if labelled and labelled != JIS else None
    if labelled and text is not None:
        # These three accept each other's bytes without an error.
        if labelled not in ("cp932", EUC, "cp1252") or text.isascii() or _KANA.search(text):
            return text, labelled
        codec = _codec_with_kana(data, (EUC, "cp932"), least=3)
        return (data.decode(codec, "replace"), codec) if codec else (text, labelled)
    if (text := _strictly(data, "utf_8")) is not None:
        return text, "utf_8"
    codec = _codec_with_kana(data, ("utf_8", EUC, "cp932"), least=1)
    if codec is None and labelled == JIS:
        codec = EUC if _strictly(data, EUC) else "cp932"
    if codec is None and labelled == "utf_8" and data.decode("utf_8", "ignore").isascii():
        labelled = None  # Not one character of it is UTF-8.
    codec = codec or labelled or (detect and _detect(data)) or "cp1252"
    return data.decode(codec, "replace"), codec


def _codec_with_kana(data: bytes, candidates: tuple[str, ...], least: int) -> str | None:
    """The codec that finds the most kana, with few errors."""

    def score(codec: str) -> int:
        text = data[:_SAMPLE_BYTES].decode(codec, "replace")
        return len(_KANA.findall(text)) - 2 * text.count("\ufffd")

    best, codec = max((score(codec), codec) for codec in candidates)
    return codec if best >= least else None


def _detect(data: bytes) -> str | None:
    from charset_normalizer import from_bytes

    match = from_bytes(data, cp_isolation=_DETECTED).best()
    return codec_for(match.encoding) if match else None


def _strictly(data: bytes, codec: str) -> str | None:
    try:
        return data.decode(codec)
    except UnicodeError:
        return None
