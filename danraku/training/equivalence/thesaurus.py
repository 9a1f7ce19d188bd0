"""Builds the thesaurus from SudachiDict, wordfreq and the shipped vectors. Needs sudachipy and sudachidict-core."""

from pathlib import Path
from typing import Final

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import MiniBatchKMeans

from danraku.models.equivalence.thesaurus import PATH, RAREST
from danraku.models.tokenizer import get_tokenizer
from danraku.models.vectors import fold, get_vectors, key_of, unit_rows
from danraku.models.weights import Arrays, save_arrays
from danraku.training.vectors import general_words

_WORDS: Final = {"ja": 80_000, "en": 25_000}
_GROUPS_KEPT: Final = 3
# As many as Goi-Taikei has.
_NOUN_CATEGORIES, _PREDICATE_CATEGORIES = 2715, 36


def build(corpus: Path) -> None:
    """Rebuilds the shipped thesaurus, after the vectors. Nothing of the corpus goes into it."""
    from sudachipy import Dictionary

    sudachi = Dictionary().tokenizer()
    words = {key_of(word): entry for word, entry in general_words(_WORDS).items()}
    keys = sorted(words)
    standard = np.zeros(len(keys), dtype=np.uint32)
    groups = np.zeros((len(keys), _GROUPS_KEPT), dtype=np.uint16)
    nouns, predicates = [], []
    for row, key in enumerate(keys):
        spelling = words[key][0]
        if len(morphemes := sudachi.tokenize(spelling)) == 1:
            spelt = key_of(fold(morphemes[0].normalized_form()))
            standard[row] = 0 if spelt == key else spelt
            synonyms = morphemes[0].synonym_group_ids()[:_GROUPS_KEPT]
            groups[row, : len(synonyms)] = synonyms
        if spelling in get_vectors():
            token = get_tokenizer().tokens(spelling)[0]
            if token.pos == "名詞":
                nouns.append(spelling)
            elif token.pos in ("動詞", "形容詞") and token.base == spelling:
                predicates.append(spelling)
    rarity = np.minimum(-np.log10([words[key][1] for key in keys]), RAREST)
    arrays: Arrays = {
        "keys": np.array(keys, dtype=np.uint32),
        "standard": standard,
        "groups": groups,
        "rarity": np.round(rarity * 10).astype(np.uint8),
        "nouns": _clusters(nouns, _NOUN_CATEGORIES),
        "predicates": _clusters(predicates, _PREDICATE_CATEGORIES),
    }
    save_arrays(PATH, arrays)


def _clusters(words: list[str], count: int) -> NDArray[np.int8]:
    means = MiniBatchKMeans(count, init="random", n_init=1, max_iter=8, batch_size=8192, random_state=0)
    centres = unit_rows(means.fit(unit_rows(get_vectors().of_words(words))).cluster_centers_)
    return np.array(np.round(centres * (127 / np.abs(centres).max())), dtype=np.int8)
