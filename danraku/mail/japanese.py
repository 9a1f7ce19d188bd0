"""ISO-2022-JP and EUC-JP as Japanese mail programs write them, registered as the codecs named by JIS and EUC.

No standard codec has the NEC and IBM characters (①㈱髙) in these two encodings, so every cell maps through cp932: the
same text then reads the same in JIS, EUC and Shift_JIS. The standard codecs do the bulk, for speed.
"""

import codecs
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache

JIS = "danraku_jis"
EUC = "danraku_euc"

JIS_SHIFT = re.compile(rb"\x1b(?:\$[@B]|\$\([BDOPQ]|\(I)")
"""Proves JIS under any label. ESC ( B does not: terminals print it."""

# The six cells that the JIS standard and cp932 map to different code points.
_VARIANTS = tuple(zip("〜‖−¢£¬", "～∥－￠￡￢", strict=True))
_ESCAPE = re.compile(rb"(\x1b(?:\$\(?[@-Q]|\([BHIJ]|&@)|[\x0e\x0f])")
_CELL = re.compile(rb"[!-~\x7f-\x98][!-~]|[\x00-\xff]")
_KANA = {byte: 0xFF40 + (byte & 0x7F) for byte in (*range(0x21, 0x60), *range(0xA1, 0xE0))}
_KANA |= dict.fromkeys((*range(0x60, 0xA1), *range(0xE0, 0x100)), 0xFFFD)
_TO_EUC = bytes.maketrans(bytes(range(0x21, 0x7F)), bytes(range(0xA1, 0xFF)))
_OTHER_SETS = {
    b"$A": "iso2022_jp_2",
    b"$(C": "iso2022_jp_2",
    b"$(D": "iso2022_jp_2",
    b"$(O": "iso2022_jp_3",
    b"$(P": "iso2022_jp_2004",
    b"$(Q": "iso2022_jp_2004",
}


def as_cp932_reads(text: str) -> str:
    """The text with the wave dash and its five fellows as cp932 has them."""
    for standard, windows in _VARIANTS:
        if standard in text:
            text = text.replace(standard, windows)
    return text


def decode_jis(data: bytes, decode_rest: Callable[[bytes], str] | None = None) -> str:
    """What cannot be read becomes U+FFFD. Bytes outside the shifts go to `decode_rest`, else are 8-bit kana."""
    if 0x0E not in data:
        try:
            # JIS-Roman is read as ASCII: its yen sign and overline stand in paths and URLs.
            return as_cp932_reads(data.replace(b"\x1b(J", b"\x1b(B").decode("iso2022_jp_ext"))
        except UnicodeDecodeError:
            pass
    pieces, charset, shifted_out = [], b"(B", False
    for index, run in enumerate(_ESCAPE.split(data)):
        if index % 2:
            shifted_out = run == b"\x0e"
            if len(run) > 1 and run != b"\x1b&@":
                charset = run[1:]
        elif shifted_out or charset == b"(I":
            kana, line_end, rest = run.partition(b"\n")
            pieces.append(kana.decode("latin-1").translate(_KANA) + _single_bytes(line_end + rest, decode_rest))
        elif charset in _OTHER_SETS:
            pieces.append((b"\x1b" + charset + run).decode(_OTHER_SETS[charset], "replace"))
        elif charset.startswith(b"$"):
            pieces.append(_double_bytes(run, decode_rest))
        else:
            pieces.append(_single_bytes(run, decode_rest))
    return "".join(pieces)


def outside_shifts(data: bytes) -> bytes:
    """The bytes that JIS escape sequences leave to another charset."""
    return b"\n".join(run for run in _ESCAPE.split(data)[::2] if not run.isascii())


def _single_bytes(run: bytes, decode_rest: Callable[[bytes], str] | None) -> str:
    return decode_rest(run) if decode_rest and not run.isascii() else run.decode("cp932", "replace")


def _double_bytes(run: bytes, decode_rest: Callable[[bytes], str] | None) -> str:
    if run.isascii():
        with suppress(UnicodeDecodeError):
            return _decode_euc(run.translate(_TO_EUC))[0]
    lines = run.split(b"\n")
    read = []
    for number, line in enumerate(lines):
        text = "".join(map(_jis_cell, _CELL.findall(line)))
        # RFC 1468 ends each line in ASCII. Where a line does not, the next either goes on or has lost the shift back.
        if number and "\ufffd" in text:
            read.append(_single_bytes(b"\n".join(lines[number:]), decode_rest))
            break
        read.append(text)
    return "\n".join(read)


@cache
def _jis_cell(cell: bytes) -> str:
    if len(cell) == 1:
        return chr(cell[0]) if cell[0] <= 0x20 else "\ufffd"
    row, column = cell[0] - 0x21, cell[1] - 0x21
    lead = row // 2 + (0x81 if row < 62 else 0xC1)
    trail = column + (0x9F if row % 2 else 0x40 if column < 63 else 0x41)
    try:
        return bytes((lead, trail)).decode("cp932")
    except UnicodeDecodeError:
        return "\ufffd"


@cache
def _vendor_cells() -> dict[str, bytes]:
    """The NEC row, the IBM rows and the six variants, with their JIS cells."""
    cells = [bytes((row, column)) for row in (0x7C, 0x7B, 0x7A, 0x79, 0x2D, 0x22, 0x21) for column in range(0x21, 0x7F)]
    return {_jis_cell(cell): cell for cell in cells if _jis_cell(cell) != "\ufffd"}


def _euc_handler(otherwise: str) -> Callable[[UnicodeError], tuple[str | bytes, int]]:
    def handle(error: UnicodeError) -> tuple[str | bytes, int]:
        if isinstance(error, UnicodeDecodeError):
            pair = error.object[error.start : error.start + 2]
            if len(pair) == 2 and min(pair) > 0xA0 and max(pair) < 0xFF:
                character = _jis_cell(bytes(byte & 0x7F for byte in pair))
                if character != "\ufffd" or otherwise == "replace":
                    return character, error.start + 2
        elif isinstance(error, UnicodeEncodeError) and (cell := _vendor_cells().get(error.object[error.start])):
            return bytes(byte | 0x80 for byte in cell), error.start + 1
        if otherwise == "strict" or not isinstance(error, UnicodeDecodeError | UnicodeEncodeError):
            raise error
        return codecs.replace_errors(error)

    return handle


def _decode_euc(data: bytes, errors: str = "strict") -> tuple[str, int]:
    return as_cp932_reads(str(data, "euc_jp", f"{EUC}_{errors}")), len(data)


def _encode_euc(text: str, errors: str = "strict") -> tuple[bytes, int]:
    # euc_jp would write an IBM kanji in JIS X 0212, which Windows does not read.
    def encode(character: str) -> bytes:
        standard = character.encode("euc_jp", f"{EUC}_{errors}")
        vendor = _vendor_cells().get(character) if len(standard) == 3 else None
        return bytes(byte | 0x80 for byte in vendor) if vendor else standard

    table = {character: encode(character) for character in set(text)}
    return b"".join(map(table.__getitem__, text)), len(text)


def _decode_jis(data: bytes, errors: str = "strict") -> tuple[str, int]:
    data = bytes(data)
    text = decode_jis(data)
    if errors == "strict" and "\ufffd" in text:
        raise UnicodeDecodeError(JIS, data, 0, len(data), "not ISO-2022-JP")
    return text, len(data)


def _encode_jis(text: str, errors: str = "strict") -> tuple[bytes, int]:
    def shift(run: re.Match[bytes]) -> bytes:
        escape = {0x8E: b"\x1b(I", 0x8F: b"\x1b$(D"}.get(run[0][0], b"\x1b$B")
        return escape + bytes(byte & 0x7F for byte in run[0] if byte > 0xA0) + b"\x1b(B"

    runs = rb"(?:\x8e.)+|(?:\x8f..)+|[\xa1-\xfe]+"
    return re.sub(runs, shift, _encode_euc(text, errors)[0]), len(text)


for _errors in ("strict", "replace"):
    codecs.register_error(f"{EUC}_{_errors}", _euc_handler(_errors))
codecs.register(
    {
        JIS: codecs.CodecInfo(_encode_jis, _decode_jis, name=JIS),  # type: ignore[arg-type]
        EUC: codecs.CodecInfo(_encode_euc, _decode_euc, name=EUC),  # type: ignore[arg-type]
    }.get
)
