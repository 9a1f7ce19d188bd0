"""Learns the duplicate model's lexicon.

A word weighs by its rarity, and by how often replies take it up. Its vector starts as the general one, and moves so
that the posts of one thread find each other among those of other threads. Labelled pairs then move it a little more.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Final

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit

from danraku.knowledge.posts import Post
from danraku.models.duplicates.lexicon import Lexicon
from danraku.models.duplicates.profile import LONGEST_TEXT, WHOLE, Asked, bag_of
from danraku.models.terms import Word, normalised, words_in
from danraku.models.vectors import Matrix, get_vectors, unit_rows

Thread = list[list[Word]]
"""The content words of its subject, then of each post."""

# A word must be common property, not one person's name or one thread's identifier.
_FEWEST_THREADS: Final = 3
_POSTS_READ: Final = 8
_USUAL_ECHO: Final = 0.3
_RAREST_SHARE, _COMMONEST_SHARE = 1 / 750, 0.9
_EPOCHS, _THREADS_IN_A_STEP, _RATE, _SHARPNESS, _DROPPED = 20, 900, 0.3, 15, 0.2
_TUNING_STEPS, _TUNING_RATE, _TUNING_SHARPNESS = 12, 0.2, 11


def words_of_thread(posts: Sequence[Post]) -> Thread:
    texts = [posts[0].record["topic"], *(post.record["text"] for post in posts[:_POSTS_READ])]
    return [[word for word in words_in(normalised(text[:LONGEST_TEXT])) if word.content] for text in texts]


def learn_lexicon(archives: Sequence[Sequence[Thread]]) -> Lexicon:
    threads = [thread for archive in archives for thread in archive]
    spread = Counter(key for thread in threads for key in {word.key for text in thread for word in text})
    keys = sorted(key for key, count in spread.items() if count >= _FEWEST_THREADS)
    columns = {key: column for column, key in enumerate(keys)}
    bases = {word.key: word.base for thread in threads for text in thread for word in text}

    def counts(texts: Sequence[Sequence[Word]]) -> sparse.csr_array:
        cells = [(row, columns[word.key]) for row, text in enumerate(texts) for word in text if word.key in columns]
        return sparse.csr_array((np.ones(len(cells), np.float32), np.array(cells).T), (len(texts), len(keys) + 1))

    # What is common on any one list says little.
    shares = [(counts([[*each[0], *each[1]] for each in archive]) > 0).mean(axis=0) for archive in archives]
    answered = [thread for thread in threads if len(thread) > 2]
    asked = counts([thread[1] for thread in answered]) > 0
    replied = counts([[word for text in thread[2:] for word in text] for thread in answered]) > 0
    echo = ((asked * replied).sum(axis=0) + 2 * _USUAL_ECHO) / (asked.sum(axis=0) + 2)
    weights = ((-np.log(np.max(shares, axis=0).clip(_RAREST_SHARE, _COMMONEST_SHARE))) ** 0.6 * echo**0.4).astype(
        np.float32
    )

    vectors = unit_rows(get_vectors().of_words([*map(bases.__getitem__, keys), ""]))
    vectors[-1] = 0
    texts = [[[text for text in thread if text] for thread in archive] for archive in archives]
    bags = [counts([text for thread in archive for text in thread]).log1p() * weights for archive in texts]
    _draw_together(vectors, [bag.tocsr() for bag in bags], [np.array(list(map(len, archive))) for archive in texts])
    return Lexicon(np.array(keys, dtype=np.uint32), weights, vectors)


def tune_lexicon(
    lexicon: Lexicon, pairs: Sequence[tuple[Asked, Asked]], duplicate: Sequence[bool], trust: Sequence[int]
) -> Lexicon:
    """Draws duplicates together and pushes look-alikes apart. Rounded as the shipped file is."""
    bags = [bag_of(asked, lexicon) for side in zip(*pairs, strict=True) for asked in side]
    rows = np.repeat(range(len(bags)), [len(bag.keys) for bag in bags])
    columns = lexicon.rows(np.concatenate([bag.keys for bag in bags]))
    weights = np.concatenate([bag.weights[WHOLE] for bag in bags]) * (columns < len(lexicon.keys))
    known = sparse.csr_array((weights, (rows, columns)), (len(bags), len(lexicon.vectors)))
    sums, shift = np.array([bag.weights[WHOLE] @ bag.vectors for bag in bags]), np.zeros_like(lexicon.vectors)
    usual_odds = np.log((sum(duplicate) + 1) / (len(duplicate) - sum(duplicate) + 1))

    def pull(first: Matrix, second: Matrix) -> Matrix:
        cosines = (first * second).sum(axis=1)
        errors = (expit(_TUNING_SHARPNESS * (cosines - cosines.mean()) + usual_odds) - duplicate) * trust
        errors -= errors.mean()  # Or all look-alikes would drift apart.
        return np.concatenate([errors[:, None] * second, errors[:, None] * first])

    for _ in range(_TUNING_STEPS):
        shift -= _TUNING_RATE * (known.T @ _gradient(sums + known @ shift, pull))
    return Lexicon.from_arrays(replace(lexicon, vectors=lexicon.vectors + shift).to_arrays())


def _draw_together(vectors: Matrix, bags: Sequence[sparse.csr_array], sizes: Sequence[NDArray[np.int_]]) -> None:
    """Contrastive learning with AdaGrad. A step takes threads of one archive, or the language would tell them apart."""
    random = np.random.default_rng(0)
    squares = np.full(len(vectors), 1e-3, dtype=np.float32)
    for _ in range(_EPOCHS):
        for bag, size in zip(bags, sizes, strict=True):
            starts, usable = np.cumsum(size) - size, random.permutation(np.flatnonzero(size > 1))
            for step in np.array_split(usable, max(1, len(usable) // _THREADS_IN_A_STEP)):
                first = random.integers(0, size[step])
                second = (first + random.integers(1, size[step])) % size[step]
                texts = bag[np.concatenate([starts[step] + first, starts[step] + second])]
                texts.data *= random.random(texts.nnz) > _DROPPED
                gradient = texts.T @ _gradient(texts @ vectors, _contrast)
                squares += (gradient**2).sum(axis=1)
                vectors -= _RATE * gradient / np.sqrt(squares[:, None])


def _contrast(first: Matrix, second: Matrix) -> Matrix:
    """The gradient of the cross entropy with which each row picks its partner on the other side."""
    odds = np.exp(_SHARPNESS * first @ second.T)
    errors = odds / odds.sum(axis=1, keepdims=True) + odds / odds.sum(axis=0) - 2 * np.eye(len(odds), dtype=np.float32)
    return np.concatenate([errors @ second, errors.T @ first])


def _gradient(sums: Matrix, of_units: Callable[[Matrix, Matrix], Matrix]) -> Matrix:
    """Takes a gradient by the unit vectors of the two halves back to the sums that they were made of."""
    lengths = np.linalg.norm(sums, axis=1, keepdims=True) + np.float32(0.1)
    units = sums / lengths
    pull = of_units(*np.split(units, 2))
    gradient: Matrix = (pull - units * (pull * units).sum(axis=1, keepdims=True)) / lengths
    return gradient
