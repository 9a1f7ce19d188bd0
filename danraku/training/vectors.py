"""Distils the static vectors of `danraku.models.vectors`. Needs sentence-transformers and wordfreq.

The teacher encodes each word alone. A ridge regression then moves the word vectors so that their sums come close to
the teacher's vectors of whole sentences. No label is used, and no text of a test thread, jsts-valid or the FAQ set.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Final

import numpy as np
import orjson
from scipy import sparse
from sklearn.linear_model import Ridge

from danraku.filters.sentences import split_sentences
from danraku.models.tokenizer import get_tokenizer
from danraku.models.vectors import PATH, Matrix, fold, key_of, unit_rows, words_of
from danraku.models.weights import Arrays, save_arrays
from danraku.training.corpus import ArchiveName, archive
from danraku.training.splits import split_of

TEACHER: Final = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

Teacher = Callable[[Sequence[str]], Matrix]
Vocabulary = dict[str, tuple[str, float]]
"""For each folded word, its usual spelling and its frequency in general text."""

_DIMENSIONS: Final = 128
_GENERAL_WORDS: Final = {"ja": 36_000, "en": 21_000}
# A word of the corpus must be common property, not one person's name or one thread's identifier.
_FEWEST_THREADS: Final = 6
_HALF_WEIGHT_FREQUENCY: Final = 1e-3
_RARE_FREQUENCY: Final = 1e-6
_WHITENING: Final = 0.25
_RIDGE: Final = 0.6
_SENTENCES: Final[dict[ArchiveName, int]] = {"ja-sakura": 9000, "en-r-help": 4500}
_PUBLIC_SENTENCES: Final = {"jsts-train": 4000, "jsick-train": 1500}
_NOT_PROSE = re.compile(r"^\s*[>＞|▼]|[@{}=]|://|<-|wrote:")


def build(corpus: Path) -> None:
    """Rebuilds the shipped vectors: about five minutes of CPU, nearly all of it the teacher's."""
    threads: dict[str, list[str]] = defaultdict(list)
    sentences: list[str] = []
    for name, count in _SENTENCES.items():
        prose: list[str] = []
        for example in archive(corpus, name):
            if split_of(example.thread) != "test":
                own = _prose_of(example.message.body)
                threads[example.thread] += own
                prose += own
        sentences += _sample(prose, count)
    for public, count in _PUBLIC_SENTENCES.items():
        rows = map(orjson.loads, (corpus / "public" / f"{public}.jsonl").read_bytes().splitlines())
        sentences += _sample((row[key] for row in rows for key in ("a", "b", "a_en", "b_en") if key in row), count)
    save_arrays(PATH, distil(choose_vocabulary(threads.values()), sentences, ask_teacher), compress=False)


def general_words(most_by_language: dict[str, int]) -> Vocabulary:
    """The most frequent words of general text."""
    import wordfreq

    vocabulary: Vocabulary = {}
    for language, most in most_by_language.items():
        frequencies: dict[str, float] = defaultdict(float)
        spellings: dict[str, str] = {}
        for entry, frequency in wordfreq.get_frequency_dict(language).items():
            words = words_of(get_tokenizer().tokens(entry))
            # Out of context, a stem may be read as another word: keep the entry beside its dictionary form.
            for word in dict.fromkeys([*words, entry]) if len(words) == 1 and entry.isalpha() else ():
                frequencies[fold(word)] += frequency
                spellings.setdefault(fold(word), word)
        for word in sorted(frequencies, key=frequencies.__getitem__, reverse=True)[:most]:
            if word not in vocabulary or frequencies[word] > vocabulary[word][1]:
                vocabulary[word] = (spellings[word], frequencies[word])
    return vocabulary


def choose_vocabulary(texts_by_thread: Iterable[Iterable[str]]) -> Vocabulary:
    vocabulary = general_words(_GENERAL_WORDS)
    threads = Counter(word for texts in texts_by_thread for word in sorted({w for text in texts for w in _words(text)}))
    for word, count in threads.items():
        if count >= _FEWEST_THREADS and word.isalpha():
            vocabulary.setdefault(word, (word, _RARE_FREQUENCY))
    for number in range(101):
        vocabulary[str(number)] = (str(number), _HALF_WEIGHT_FREQUENCY)
    return vocabulary


def distil(vocabulary: Vocabulary, sentences: Sequence[str], teach: Teacher) -> Arrays:
    by_key = dict(sorted({key_of(word): word for word in reversed(vocabulary)}.items()))
    words = list(by_key.values())
    spellings, frequencies = zip(*map(vocabulary.__getitem__, words), strict=True)
    alone, targets = _centred(teach(spellings), words), _centred(teach(sentences), sentences)
    projection = _projection(alone, targets)
    weights = _HALF_WEIGHT_FREQUENCY / (_HALF_WEIGHT_FREQUENCY + np.array(frequencies))
    table = unit_rows(alone @ projection) * weights[:, None]

    counts = _count_words(sentences, words)
    counts = sparse.diags(1 / np.maximum(np.linalg.norm(counts @ table, axis=1), 1)) @ counts
    ridge = Ridge(_RIDGE, fit_intercept=False, solver="sparse_cg", tol=1e-3)
    table += ridge.fit(counts, unit_rows(targets @ projection) - counts @ table).coef_.T

    scales = np.abs(table).max(axis=1) / 127
    return {
        "keys": np.array(list(by_key), dtype=np.uint32),
        "table": np.round(table / scales[:, None]).astype(np.int8),
        "scales": scales.astype(np.float16),
        "unknown_length": np.array(np.median(np.linalg.norm(table, axis=1))),
    }


def ask_teacher(texts: Sequence[str]) -> Matrix:
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer(TEACHER, device="cpu", model_kwargs={"dtype": "bfloat16"})
    return np.asarray(model.encode(list(texts), batch_size=128), dtype=np.float32)


def _words(text: str) -> list[str]:
    return list(map(fold, words_of(get_tokenizer().tokens(unicodedata.normalize("NFKC", text)))))


def _centred(vectors: Matrix, texts: Sequence[str]) -> Matrix:
    """Takes out what all Japanese texts share, and what all others share."""
    vectors = unit_rows(vectors)
    japanese = np.array([max(text) >= "\u3041" for text in texts])
    for group in (japanese, ~japanese):
        vectors[group] -= vectors[group].mean(axis=0)
    return vectors


def _projection(words: Matrix, sentences: Matrix) -> Matrix:
    """The main axes of both, partly evened out so that a few broad topics do not decide every cosine."""
    variances, axes = np.linalg.eigh(np.cov(unit_rows(words).T) + np.cov(unit_rows(sentences).T))
    projection: Matrix = (axes[:, -_DIMENSIONS:] / variances[-_DIMENSIONS:] ** _WHITENING).astype(np.float32)
    return projection


def _count_words(sentences: Sequence[str], words: list[str]) -> sparse.csr_array:
    columns = {word: column for column, word in enumerate(words)}
    cells = [(row, columns[word]) for row, text in enumerate(sentences) for word in _words(text) if word in columns]
    return sparse.csr_array((np.ones(len(cells)), np.array(cells).T), shape=(len(sentences), len(words)))


def _prose_of(body: str) -> list[str]:
    """Sentences of a message that look like its author's prose. Rough, but it depends on no other model."""
    lines = [line.strip() if not _NOT_PROSE.search(line) else "" for line in body.split("\n")]
    joint = "" if max(body, default="") >= "\u3041" else " "
    paragraphs = "\n".join(lines).split("\n\n")
    sentences = (s for paragraph in paragraphs for s in split_sentences(paragraph.strip().replace("\n", joint)))
    return [
        sentence for sentence in sentences if 12 <= len(sentence) <= (120 if joint else 60) and sentence[-1] in "。？.?"
    ]


def _sample(texts: Iterable[str], count: int) -> list[str]:
    return sorted(set(texts), key=lambda text: (key_of(text), text))[:count]
