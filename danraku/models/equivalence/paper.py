"""The baseline and the five models of Miyabe, Takamura and Okumura, as support vector machines held in arrays.

A model sends each pair to one route: a machine for its band of cosines or for all, and either straight to
`equivalent` or coarse-to-fine. What the coarse machine accepts and the fine one refuses is briefer or detailed, by
length. The other routes know only `equivalent` and `other`. Pairs with context and without have their own machines.
"""

from collections.abc import Sequence
from functools import cache
from typing import Any, Final, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit

from danraku.models.equivalence.paper_features import FAMILIES, Feature, paper_features, word_cosine
from danraku.models.equivalence.relations import BRIEFER, DETAILED, EQUIVALENT, OTHER, Method, Sentence
from danraku.models.vectors import key_of
from danraku.models.weights import SHIPPED, Arrays, load_arrays

PATH: Final = SHIPPED / "equivalence-paper.npz"

Band = Literal["low", "middle", "high", "all"]
BANDS: Final[tuple[Band, ...]] = ("low", "middle", "high")
Stage = Literal["direct", "coarse", "fine"]
Floats = NDArray[np.float64]

BASELINE_COSINE: Final = 0.8
_FAMILY_BITS: Final = 5


class Route(NamedTuple):
    band: Band
    coarse_to_fine: bool


def band_of(cosine: float) -> Band:
    return BANDS[(cosine > 0.5) + (cosine > 0.7)]


def route_of(method: Method, band: Band) -> Route:
    if method == "mix":
        return Route(band, band != "high")
    return Route("all" if method.startswith("Ndiv") else band, not method.endswith("Nctf"))


def kernel(stage: Stage, products: NDArray[Any]) -> Floats:
    """Linear for the coarse class, polynomial of degree two otherwise."""
    values = products.astype(np.float64)
    return values if stage == "coarse" else (values + 1) ** 2


def feature_key(feature: Feature) -> int:
    """A checksum of the name, with the family in its lowest bits."""
    return key_of(feature[1]) << _FAMILY_BITS | FAMILIES.index(feature[0])


def families_of(keys: NDArray[np.int64]) -> NDArray[np.int64]:
    return keys & (1 << _FAMILY_BITS) - 1


def feature_matrix(rows: Sequence[set[Feature]], keys: NDArray[np.int64]) -> sparse.csr_array:
    """A column for each of the sorted `keys`. Other features can meet no support vector, and are dropped."""
    cells = np.array([(row, feature_key(feature)) for row, features in enumerate(rows) for feature in features])
    known = cells[np.isin(cells[:, 1], keys)]
    where = (known[:, 0], keys.searchsorted(known[:, 1]))
    return sparse.csr_array((np.ones(len(known), np.float32), where), shape=(len(rows), len(keys)))


def judge(pairs: Sequence[tuple[Sentence, Sentence]], method: Method) -> tuple[NDArray[np.intp], Floats]:
    """Each pair's relation, and the probabilities of all four."""
    arrays = _arrays()
    cosines = np.array([word_cosine(a.text, b.text) for a, b in pairs])
    # Margins and probabilities of two steps: that the sentences are related at all, and that then they are equivalent.
    margins, chances = np.ones((len(pairs), 2)), np.ones((len(pairs), 2))
    if method == "baseline":
        margins[:, 0] = cosines - BASELINE_COSINE
        chances[:, 0] = arrays["baseline"][(margins[:, 0] >= 0).astype(int)]
    else:
        groups: dict[tuple[str, Route], list[int]] = {}
        for index, ((a, b), cosine) in enumerate(zip(pairs, cosines.tolist(), strict=True)):
            variant = "context" if a.context and b.context else "bare"
            groups.setdefault((variant, route_of(method, band_of(cosine))), []).append(index)
        for (variant, route), members in groups.items():
            rows = feature_matrix([paper_features(*pairs[index]) for index in members], arrays[f"{variant}.keys"])
            for step, stage in enumerate(stages_of(route)):
                margins[members, step], chances[members, step] = _apply(variant, route.band, stage, rows)
    similar = np.array([BRIEFER if len(b.text) < len(a.text) else DETAILED for a, b in pairs])
    table = np.zeros((len(pairs), 4))
    table[:, EQUIVALENT], table[:, OTHER] = chances.prod(axis=1), 1 - chances[:, 0]
    table[np.arange(len(pairs)), similar] = chances[:, 0] * (1 - chances[:, 1])
    return np.where(margins[:, 0] < 0, OTHER, np.where(margins[:, 1] < 0, similar, EQUIVALENT)), table


def stages_of(route: Route) -> tuple[Stage, ...]:
    return ("coarse", "fine") if route.coarse_to_fine else ("direct",)


def _apply(variant: str, band: Band, stage: Stage, rows: sparse.csr_array) -> tuple[Floats, Floats]:
    arrays, name = _arrays(), f"{variant}.{band}.{stage}"
    products = (rows @ _support(variant, name)).toarray()
    margins = kernel(stage, products) @ arrays[f"{name}.weights"] + arrays[f"{name}.bias"]
    slope, offset = arrays[f"{name}.sigmoid"]
    return margins, expit(slope * margins + offset)


@cache
def _support(variant: str, name: str) -> sparse.csr_array:
    """A column for each support vector, with only the families that the machine uses."""
    arrays = _arrays()
    keys, columns, starts = (arrays[f"{variant}.{part}"] for part in ("keys", "columns", "starts"))
    used = np.isin(families_of(keys), arrays[f"{name}.families"])
    examples = sparse.csr_array((used[columns].astype(np.float32), columns, starts), shape=(len(starts) - 1, len(keys)))
    return examples[arrays[f"{name}.support"]].T.tocsr()


@cache
def _arrays() -> Arrays:
    return load_arrays(PATH)
