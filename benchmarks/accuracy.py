"""Scores the shipped zone, break and key sentence model on the test split, with 95% intervals over threads.

The shipped model has seen all of Gmane, so for that a model is fitted anew without the test half, which takes minutes.
"""

from collections.abc import Sequence
from pathlib import Path

import click

from benchmarks.measuring import corpus_option
from danraku.filters.pipeline import Normalizer
from danraku.training.corpus import ArchiveName, archive, given_labels, gmane, records_of
from danraku.training.fitting import having
from danraku.training.labels import Example
from danraku.training.scoring import break_calibration_error, score_records
from danraku.training.text import fit_on_corpus

ARCHIVES: dict[str, ArchiveName] = {"Japanese": "ja-sakura", "English": "en-r-help"}
_GMANE_TEST = slice(50, None)


def show(name: str, examples: Sequence[Example], normalizer: Normalizer | None = None) -> None:
    records = records_of(examples, normalizer)
    print(f"{name}: {len(examples):,} messages")
    for measure, score in score_records(examples, records).items():
        print(f"  {measure:24}{score}  of {score.count:,}")
    if (error := break_calibration_error(examples, records)) is not None:
        print(f"  {'break_calibration_error':24}{error:.3f}")


@click.command(help=__doc__)
@corpus_option
def main(corpus: Path) -> None:
    for language, name in ARCHIVES.items():
        test = [example for example in having("zones", archive(corpus, name)) if example.split == "test"]
        given = given_labels(corpus, name)
        show(language, test)
        show(f"{language}, the corpus's own labels", [each for each in test if each.label["message_id"] in given])
    test = gmane(corpus)[_GMANE_TEST]
    threads = {example.thread for example in test}
    show("Gmane", test, Normalizer(model=fit_on_corpus(corpus, lambda example: example.thread not in threads)))


if __name__ == "__main__":
    main()
