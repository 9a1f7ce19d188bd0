"""Joins networks side by side into one whose score is the mean of theirs, and that looks each feature up only once."""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import block_diag

from danraku.models.network import Network
from danraku.models.weights import Arrays


def averaged(members: Sequence[Network], bags: int) -> Network:
    """The members have the same shape, and their rows have so many bags."""
    vector_size, width = members[0].table.shape[1], len(members[0].arrays["bias0"])
    pooled, last = bags * vector_size, len(members[0].layers) - 1

    def each(name: str) -> list[np.ndarray]:
        return [member.arrays[name] for member in members]

    def side_by_side(matrices: list[np.ndarray], size: int) -> np.ndarray:
        """Every stretch of `size` inputs widens to hold that stretch of each member."""
        starts = range(0, len(matrices[0]), size)
        return np.vstack([block_diag(*(matrix[start : start + size] for matrix in matrices)) for start in starts])

    scale, sharpness = max(member.scale for member in members), max(member.sharpness.mean() for member in members)
    by_language = np.mean([member.sharpness / member.sharpness.mean() for member in members], axis=0)
    first, usual = each("weights0"), each("usual")
    arrays: Arrays = {
        "table": np.hstack([np.rint(member.table * (member.scale / scale)) for member in members]).astype(np.int8),
        "scale": np.array(scale),
        "sharpness": (by_language * sharpness / len(members)).astype(np.float32),
        "usual": np.append(np.hstack([values[:pooled].reshape(bags, -1) for values in usual]), usual[0][pooled:]),
        "weights0": np.vstack(
            (
                side_by_side([weights[:pooled] for weights in first], vector_size),
                np.hstack([weights[pooled:] for weights in first]),
            )
        ),
    }
    arrays |= {f"weights{depth}": side_by_side(each(f"weights{depth}"), width) for depth in range(1, last)}
    arrays |= {f"bias{depth}": np.concatenate(each(f"bias{depth}")) for depth in range(last)}
    for name, join in ((f"weights{last}", np.vstack), (f"bias{last}", sum)):
        scaled = [member.arrays[name] * (member.sharpness.mean() / sharpness) for member in members]
        arrays[name] = np.rint(join(scaled)).astype(np.int16)
    return Network(arrays)
