"""Scores `duplicate_of` on the labelled pairs of test threads, with 95% intervals."""

from pathlib import Path

import click

from benchmarks.measuring import corpus_option
from danraku.training.duplicates import cross_validated_scores, held_out_scores


@click.command(help=__doc__)
@corpus_option
@click.option("--folds", is_flag=True, help="Cross-validate on train and dev instead.")
def main(corpus: Path, folds: bool) -> None:
    print("| measure | score | of |\n| --- | --- | --- |")
    for measure, score in (cross_validated_scores if folds else held_out_scores)(corpus).items():
        print(f"| {measure} | {score} | {score.count} |")


if __name__ == "__main__":
    main()
