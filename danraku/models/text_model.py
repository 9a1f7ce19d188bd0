"""The networks for zones, breaks and key sentences, kept together in one file."""

from dataclasses import dataclass
from functools import cache, cached_property
from hashlib import blake2b
from pathlib import Path

import numpy as np

from danraku.errors import DataError
from danraku.models.network import Network
from danraku.models.weights import SHIPPED, Arrays, load_arrays, part_of, save_arrays

SHIPPED_TEXT_MODEL = SHIPPED / "text.npz"
_FEATURES_VERSION = 1
"""Raise it when a feature changes: weights fitted to the old features would then give wrong results."""
_PARTS = ("zones", "breaks", "key")


@dataclass(frozen=True)
class TextModel:
    zones: Network
    breaks: Network
    key: Network

    @staticmethod
    def load(path: Path | None = None) -> "TextModel":
        return _shipped() if path is None else _read(path)

    def save(self, path: Path) -> None:
        # Stored plain: inflating it would take longer than the rest of a cold start's loading.
        save_arrays(path, {"features": np.array(_FEATURES_VERSION), **self._arrays()}, compress=False)

    @cached_property
    def version(self) -> str:
        digest = blake2b(digest_size=6)
        for _, array in sorted(self._arrays().items()):
            digest.update(array.tobytes())
        return digest.hexdigest()

    def _arrays(self) -> Arrays:
        return {f"{part}.{name}": array for part in _PARTS for name, array in getattr(self, part).arrays.items()}


@cache
def _shipped() -> TextModel:
    return _read(SHIPPED_TEXT_MODEL)


def _read(path: Path) -> TextModel:
    arrays = load_arrays(path)
    if any(f"{part}.table" not in arrays for part in _PARTS):
        raise DataError(f"{path}: not a model made by `danraku train`")
    if arrays.get("features") != _FEATURES_VERSION:
        raise DataError(f"{path}: made by another release of danraku; train it again")
    return TextModel(*(Network(part_of(arrays, f"{part}.")) for part in _PARTS))
