"""Prints tables 1 to 7 of Nishimura et al. beside ours, then the shipped models' scores: `python -m benchmarks.paper1`.

The output is Markdown. docs/paragraph-paper.md explains it.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import get_args

import click
import numpy as np

from benchmarks.measuring import corpus_option
from danraku.filters.pipeline import Normalizer
from danraku.models.connectivity.cascade import judge
from danraku.models.connectivity.features import FAMILIES, SETS, without
from danraku.models.connectivity.linear import Learner, shipped_model
from danraku.models.tokenizer import ENGINES, Engine, get_tokenizer
from danraku.parallel import default_jobs
from danraku.training.connectivity.experiments import EXPERIMENTS, CrossValidation, Experiment, Flags, Outcome, Trial
from danraku.training.connectivity.samples import question_samples, samples_of
from danraku.training.corpus import archive, records_of
from danraku.training.labels import Example
from danraku.training.scoring import break_calibration_error, score_records

LEARNERS: tuple[Learner, ...] = get_args(Learner)
SCOPES = ("beside the key sentence", "whole mail")
SOURCES = ("paper", *ENGINES)

# The published figures. Tables 1 and 7 give three counts; the fourth follows from the 282 and 1,723 breaks in all.
TABLE_1 = (Outcome(99, 7, 99, 77), Outcome(526, 31, 771, 395))
TABLE_2 = (Outcome(33, 0, 3, 0), Outcome(2, 0, 1, 14), Outcome(0, 5, 0, 20), Outcome(0, 2, 0, 43))
TABLE_3 = (Outcome(80, 0, 11, 0), Outcome(5, 7, 1, 72), Outcome(0, 15, 0, 83), Outcome(0, 9, 0, 240))
TABLE_5 = {
    "s13": ("77.7/76.2", "80.5/80.5", "83.1/84.0"),
    "s14": ("86.5/85.8", "84.0/85.8", "87.5/86.8"),
    "s15": ("86.9/88.3", "85.1/84.4", "88.7/86.7"),
    "s16": ("85.5/86.9", "86.5/83.0", "89.0/86.2"),
    "s17": ("84.8/84.4", "89.7/83.7", "87.1/85.3"),
}
TABLE_6 = {
    "starting set": ("s15/s15", "s17/s14", "s16/s14"),
    "nothing": ("86.9/88.3", "89.7/85.8", "89.0/86.8"),
    "s1": ("86.5/87.2", "89.7/83.0", "88.7/85.8"),
    "s2": ("85.8/87.2", "90.1/84.0", "88.7/85.8"),
    "s3": ("86.5/88.3", "89.7/85.5", "89.0/87.7"),
    "s4": ("86.5/88.7", "89.7/85.8", "89.1/86.9"),
    "s5": ("86.9/86.9", "88.7/82.6", "89.0/86.1"),
    "s6": ("86.5/87.9", "89.4/83.7", "89.2/86.8"),
    "s7": ("86.5/88.7", "89.7/85.8", "89.0/87.1"),
    "morphemes": ("76.2/77.7", "76.2/77.0", "79.7/81.6"),
}
TABLE_7 = (Outcome(88, 18, 10, 166), Outcome(440, 117, 69, 1097))
TABLE_7_TRIALS = (Trial("1-2", "svm", without(SETS["s17"], "s2")), Trial("2", "svm", without(SETS["s16"], "s6")))

STEPS = ("1 greeting", "2 conjunction", "3 demonstrative", "4 undefined word")
MEANINGS = (
    "first 1 to 10 characters",
    "greeting",
    "conjunction",
    "demonstrative",
    "shared undefined word",
    "quoted in a reply",
    "shared subject",
    "morphemes of the next sentence",
    "s8, and 1 sentence on each side",
    "s8, and 2 sentences on each side",
    "s8, and 3 sentences on each side",
    "s8, and the rest of the mail",
)


class Study:
    """The experiments with one tokeniser."""

    def __init__(self, examples: Sequence[Example], engine: Engine, jobs: int) -> None:
        samples = question_samples(examples, get_tokenizer(engine))
        self.mails = len({sample.group for sample in samples})
        self.validation = CrossValidation(samples, jobs)
        self.scopes: tuple[Flags, Flags] = (self.validation.beside_key, np.ones(len(samples), np.bool_))
        verdicts = [judge(sample.gap) for sample in samples]
        self.steps = np.array([verdict.step for verdict in verdicts])
        self._cascade_joined = np.array([verdict.joined for verdict in verdicts])

    def cascade(self, chosen: Flags) -> Outcome:
        return Outcome.of(self.validation.joined[chosen], self._cascade_joined[chosen])

    def accuracy(self, experiment: Experiment, learner: Learner, name: str, left_out: str = "") -> float:
        return self.validation.outcome(Trial(experiment, learner, without(SETS[name], left_out))).accuracy

    def ablation(self, experiment: Experiment, learner: Learner, row: str) -> str:
        """A cell of table 6. As in the paper, it starts from the best set of table 5."""
        best = max(SETS, key=lambda name: self.accuracy(experiment, learner, name))
        if row == "starting set":
            return best
        return percent(self.accuracy(experiment, learner, best, SETS[best][-1] if row == "morphemes" else row))


Cell = Callable[[Study, Experiment, Learner, str], str]


def percent(share: float) -> str:
    return f"{100 * share:.1f}"


def show(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    click.echo(f"### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        click.echo(f"| {' | '.join(map(str, row))} |")
    click.echo()


def show_joins(title: str, published: Sequence[Outcome], ours: Sequence[Sequence[Outcome]]) -> None:
    """Tables 1 and 7. `ours` is by tokeniser, then by scope."""
    rows = []
    for scope, outcomes in zip(SCOPES, zip(published, *ours, strict=True), strict=True):
        for source, each in zip(SOURCES, outcomes, strict=True):
            counts = (sum(each), each.join_kept + each.join_joined, each.join_joined, each.keep_joined)
            rows.append((scope, source, *counts, percent(each.precision), percent(each.recall), f"{each.f1:.3f}"))
    header = ("scope", "", "breaks", "to join", "rightly joined", "wrongly joined", "precision %", "recall %", "F")
    show(title, header, rows)


def show_cascade(studies: Sequence[Study]) -> None:
    show_joins("Table 1: the cascade", TABLE_1, [list(map(study.cascade, study.scopes)) for study in studies])
    for scope, published in enumerate((TABLE_2, TABLE_3)):
        rows = []
        for step, (name, theirs) in enumerate(zip(STEPS, published, strict=True), 1):
            ours = [study.cascade(study.scopes[scope] & (study.steps == step)) for study in studies]
            rows.append((name, *(" / ".join(map(str, outcome)) for outcome in (theirs, *ours))))
        counts = "rightly kept / wrongly joined / wrongly kept / rightly joined"
        show(f"Table {scope + 2}: its steps, {SCOPES[scope]} ({counts})", ("step", *SOURCES), rows)


def show_features(studies: Sequence[Study]) -> None:
    rows = []
    for name, meaning in zip(FAMILIES, MEANINGS, strict=True):
        matrices = [study.validation.matrices[name] for study in studies]
        cells = [f"{matrix.shape[1]:,} ({percent(np.mean(matrix.getnnz(axis=1) > 0))}%)" for matrix in matrices]
        rows.append((name, meaning, *cells))
    show("Table 4: distinct features (and the breaks that have one)", ("", "feature", *ENGINES), rows)


def show_learners(studies: Sequence[Study]) -> None:
    header = ("", *(f"{experiment} {source}" for experiment, source in product(EXPERIMENTS, SOURCES)))

    def rows(published: dict[str, tuple[str, str, str]], cell: Cell) -> Iterator[list[str]]:
        for name, figures in published.items():
            row = [name]
            for experiment, theirs in zip(EXPERIMENTS, figures, strict=True):
                row += [
                    theirs,
                    *("/".join(cell(study, experiment, each, name) for each in LEARNERS) for study in studies),
                ]
            yield row

    by_set = rows(TABLE_5, lambda study, *trial: percent(study.accuracy(*trial)))
    show("Table 5: accuracy % by experiment, SVM/MEM", header, by_set)
    show("Table 6: the same with one feature left out", header, rows(TABLE_6, Study.ablation))
    outcomes = [list(map(study.validation.outcome, TABLE_7_TRIALS)) for study in studies]
    show_joins("Table 7: the SVM, with the features that did best in the paper", TABLE_7, outcomes)


def show_shipped(archives: dict[str, list[Example]]) -> None:
    normalizers = {
        "join everything": Normalizer(method="cascade", threshold=0),
        **{method: Normalizer(method=method) for method in ("cascade", "svm", "mem")},
    }
    rows = []
    for language, examples in archives.items():
        tests = [example for example in examples if example.split == "test" and example.label.get("breaks")]
        for name, normalizer in normalizers.items():
            records = records_of(tests, normalizer)
            scores = score_records(tests, records)
            row = [language, name, scores["break_accuracy"].count, scores["break_accuracy"], scores["break_f1"], "", ""]
            if name in LEARNERS:
                row[-2:] = f"{break_calibration_error(tests, records):.3f}", percent(agreement(name, tests))
            rows.append(row)
    header = ("mail", "method", "breaks", "accuracy", "F1", "calibration error", "same verdict with janome %")
    show("The shipped methods on the test split", header, rows)


def agreement(learner: Learner, examples: Sequence[Example]) -> float:
    model = shipped_model(learner)
    first, second = (
        [model.probability(sample.gap) > 0.5 for each in examples for sample in samples_of(each, get_tokenizer(engine))]
        for engine in ENGINES
    )
    return float(np.equal(first, second).mean())


@click.command(help=__doc__)
@corpus_option
@click.option("--jobs", type=click.IntRange(min=1), default=default_jobs, help="Processes that share the folds.")
def main(corpus: Path, jobs: int) -> None:
    japanese = archive(corpus, "ja-sakura")
    studies = [Study(japanese, engine, jobs) for engine in ENGINES]
    click.echo(f"Tables 1 to 7: {studies[0].mails:,} question mails with a reply and a break; the paper had 300.\n")
    show_cascade(studies)
    show_features(studies)
    show_learners(studies)
    show_shipped({"Japanese": japanese, "English": archive(corpus, "en-r-help")})


if __name__ == "__main__":
    main()
