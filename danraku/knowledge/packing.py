"""How blobs are stored: Zstandard with a checksum, around raw mail or JSON. A damaged blob raises DataError."""

import threading
from typing import Any

import orjson
import zstandard

from danraku.errors import DataError


class _Codecs(threading.local):
    def __init__(self) -> None:
        self.compressor = zstandard.ZstdCompressor(level=3, write_checksum=True)
        self.decompressor = zstandard.ZstdDecompressor()


_codecs = _Codecs()


def compress(data: bytes) -> bytes:
    return _codecs.compressor.compress(data)


def decompress(blob: bytes) -> bytes:
    try:
        return _codecs.decompressor.decompress(blob)
    except zstandard.ZstdError as error:
        raise DataError(f"the knowledge base holds a damaged row; `danraku check` names it ({error})") from error


def pack(value: object) -> bytes:
    return compress(orjson.dumps(value))


def unpack(blob: bytes) -> Any:
    return orjson.loads(decompress(blob))
