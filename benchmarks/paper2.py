"""Prints tables 2 to 5 of Miyabe et al. beside ours, then the shipped models' scores: `python -m benchmarks.paper2`.

The output is Markdown. docs/equivalent-sentences.md explains it.
"""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import click
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.measuring import corpus_option
from benchmarks.paper1 import percent, show
from danraku.models.equivalence import METHODS, Method, compare
from danraku.models.equivalence.default import Table, decide, describe_texts
from danraku.models.equivalence.paper import Band
from danraku.models.equivalence.paper_features import BASIC
from danraku.models.equivalence.relations import EQUIVALENT, OTHER, RELATIONS
from danraku.training.equivalence.default import cross_validate, training_pairs
from danraku.training.equivalence.pairs import Pair, jsts_pairs, mail_pairs
from danraku.training.equivalence.paper import ALL_FEATURES, MOST_DROPPED, Flags, Selection, Study
from danraku.training.scoring import calibration_error, ratio_score

MODELS: tuple[Method, ...] = ("divctf", "divNctf", "Ndivctf", "NdivNctf")

# Precision, recall and F as published: the four models with the basic features, then with the effective ones.
TABLE_2 = (
    ("90.20 83.91 86.94", "87.07 91.64 89.30", "94.27 79.04 85.99", "94.30 89.91 92.05"),
    ("90.51 85.53 87.95", "93.41 92.32 92.86", "95.08 79.19 86.41", "94.75 90.34 92.49"),
)
TABLE_3 = (
    ("52.22 17.91 26.67", "10.11 1.05 1.90", "37.42 9.13 14.68", "28.09 6.90 11.08"),
    ("48.56 19.33 27.65", "42.00 6.13 10.70", "48.00 9.05 15.23", "38.33 8.16 13.45"),
)
TABLE_4: dict[Method, str] = {
    "baseline": "89.08 62.12 73.20",
    "divctf": "88.10 61.66 72.54",
    "divNctf": "92.51 64.20 75.80",
    "Ndivctf": "91.35 55.98 69.42",
    "NdivNctf": "92.72 63.41 75.31",
    "mix": "91.03 66.25 76.69",
}
# By tenths of the cosine from 0.5: the equivalent pairs (table 1), and how many each model found.
EQUIVALENT_PAIRS = (42, 57, 37, 42, 342)
TABLE_5: dict[Method, tuple[int, ...]] = {
    "mix": (5, 14, 12, 36, 342),
    "divNctf": (2, 4, 12, 36, 342),
    "NdivNctf": (0, 8, 10, 33, 341),
}

OURS_AND_PUBLISHED = ("precision", "recall", "F", "paper's precision", "paper's recall", "paper's F")
SCORES = ("pairs", "equivalent", "F1", "cosine above 0.7", "0.5 to 0.7", "up to 0.5", "coarse F1", "calibration error")


def measures(found: Flags, wanted: Flags) -> list[str]:
    hits = (found & wanted).sum()
    return [
        percent(hits / tries) if tries else "–"
        for tries in (found.sum(), wanted.sum(), (found.sum() + wanted.sum()) / 2)
    ]


def show_band(title: str, study: Study, band: Band, selection: Selection, published: Sequence[Sequence[str]]) -> None:
    inside = study.bands == band
    rows = [
        (name, model, *measures(study.predict(model, chosen)[inside], study.equivalent[inside]), *figures.split())
        for name, chosen, table in zip(("basic", "effective"), (ALL_FEATURES, selection), published, strict=True)
        for model, figures in zip(MODELS, table, strict=True)
    ]
    show(title, ("features", "model", *OURS_AND_PUBLISHED), rows)


def show_tables(study: Study, selection: Selection) -> None:
    show_band("Table 2: cosine above 0.7", study, "high", selection, TABLE_2)
    show_band("Table 3: cosine from 0.5 to 0.7", study, "middle", selection, TABLE_3)
    found = {model: study.predict(model, selection) for model in TABLE_4}
    rows = [(model, *measures(found[model], study.equivalent), *figures.split()) for model, figures in TABLE_4.items()]
    show("Table 4: all bands", ("model", *OURS_AND_PUBLISHED), rows)
    rows = []
    for index, tenth in enumerate(range(5, 10)):
        wanted = study.equivalent & (study.cosines > tenth / 10) & (study.cosines <= (tenth + 1) / 10)
        counts = (f"{(found[model] & wanted).sum()} ({published[index]})" for model, published in TABLE_5.items())
        rows.append((f"{tenth / 10} to {(tenth + 1) / 10}", f"{wanted.sum()} ({EQUIVALENT_PAIRS[index]})", *counts))
    show("Table 5: equivalent pairs found, the paper's in brackets", ("cosine", "equivalent", *TABLE_5), rows)
    dropped = [
        (route.band, "yes" if route.coarse_to_fine else "no", ", ".join(f for f in BASIC if f not in kept) or "none")
        for route, kept in selection.items()
    ]
    show("Ineffective features", ("band", "coarse-to-fine", "left out"), dropped)


def f1(pairs: Sequence[Pair], found: Flags, wanted: Flags) -> str:
    """With its 95% interval from resampling threads."""
    by_thread: dict[str, list[int]] = defaultdict(lambda: [0, 0])
    for index in np.flatnonzero(found | wanted).tolist():
        tally = by_thread[pairs[index].threads[1]]
        tally[0] += 2 * int(found[index] & wanted[index])
        tally[1] += int(found[index]) + int(wanted[index])
    return str(ratio_score(list(by_thread.values()))) if wanted.any() else "–"


def scores(pairs: Sequence[Pair], relations: Sequence[int], table: Table) -> list[object]:
    said, labels = np.array(relations), np.array([RELATIONS.index(pair.relation or "other") for pair in pairs])
    found, wanted = said == EQUIVALENT, labels == EQUIVALENT
    cosines = np.array([pair.cosine for pair in pairs])
    bands = [(cosines > low) & (cosines <= high) for low, high in ((0.7, 1), (0.5, 0.7), (0, 0.5))]
    return [
        len(pairs),
        wanted.sum(),
        f1(pairs, found, wanted),
        *(f1(pairs, found & band, wanted & band) if pairs[0].source == "given" else "–" for band in bands),
        f1(pairs, said != OTHER, labels != OTHER).split()[0],
        f"{calibration_error(table[:, EQUIVALENT].tolist(), wanted.tolist()):.3f}",
    ]


def shipped_scores(pairs: Sequence[Pair], method: Method) -> list[object]:
    verdicts = compare([(pair.a, pair.b) for pair in pairs], method)
    table = np.array([list(verdict.probabilities.values()) for verdict in verdicts])
    return scores(pairs, [RELATIONS.index(verdict.relation) for verdict in verdicts], table)


def show_shipped(corpus: Path, given: Sequence[Pair]) -> None:
    held_out = [pair for pair in given if pair.held_out]
    rows = [("test threads", method, *shipped_scores(held_out, method)) for method in METHODS]
    english = [pair for pair in mail_pairs(corpus, "en-r-help") if pair.held_out]
    captions = [pair for pair in jsts_pairs(corpus, "valid") if pair.relation]
    for name, pairs in (("English test threads", english), ("jsts-valid", captions)):
        rows += [(name, method, *shipped_scores(pairs, method)) for method in METHODS[:2]]
    show("The shipped models on unseen data", ("data", "method", *SCORES), rows)


def show_folds(corpus: Path) -> None:
    pairs = training_pairs(corpus)
    _, table = cross_validate(pairs, [describe_texts(pair.a.text, pair.b.text) for pair in pairs])
    given = [index for index, pair in enumerate(pairs) if pair.source == "given"]
    row = scores([pairs[index] for index in given], decide(table[given]).tolist(), table[given])
    show("The default model by five folds of the train and dev threads", SCORES, [row])


@click.command()
@corpus_option
@click.option("--most-dropped", type=click.IntRange(0, len(BASIC)), default=MOST_DROPPED, help="In feature selection.")
@click.option("--folds", is_flag=True, help="Cross-validate the default model too. Needs PyTorch.")
def main(corpus: Path, most_dropped: int, folds: bool) -> None:
    pairs = mail_pairs(corpus, "ja-sakura")
    given, own = ([pair for pair in pairs if pair.source == source] for source in ("given", "own"))
    with threadpool_limits(1):
        show_tables(Study(given), Study(own).select(most_dropped))
        show_shipped(corpus, given)
        if folds:
            show_folds(corpus)


if __name__ == "__main__":
    main()
