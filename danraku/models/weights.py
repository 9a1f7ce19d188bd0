"""Models on disk: named arrays in an `.npz` file. Never a pickle, which would run code."""

import zipfile
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from danraku.errors import DataError, MissingInputError

Arrays = dict[str, NDArray[Any]]

SHIPPED = Path(__file__).with_name("shipped")


@cache
def shipped_version() -> int:
    """A checksum of all the shipped models, from those that their archives already hold."""
    checksum = 0
    for path in sorted(SHIPPED.glob("*.npz")):
        with zipfile.ZipFile(path) as archive:
            checksum = crc32(repr([member.CRC for member in archive.infolist()]).encode(), checksum)
    return checksum


def load_arrays(path: Path) -> Arrays:
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            return dict(archive)
    except OSError as error:
        raise MissingInputError(f"{path}: {error.strerror}") from error
    except (ValueError, EOFError, zipfile.BadZipFile) as error:
        raise DataError(f"{path}: not a danraku model ({error})") from error


def part_of(arrays: Arrays, prefix: str) -> Arrays:
    return {name.removeprefix(prefix): array for name, array in arrays.items() if name.startswith(prefix)}


def save_arrays(path: Path, arrays: Mapping[str, NDArray[Any]], *, compress: bool = True) -> None:
    """Replaces the file in one step, so that a running daemon never reads half a model."""
    partial = path.with_name(path.name + ".partial")
    with partial.open("wb") as file:
        (np.savez_compressed if compress else np.savez)(file, allow_pickle=False, **arrays)
    partial.replace(path)
