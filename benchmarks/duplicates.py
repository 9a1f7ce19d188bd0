"""Scores `duplicate_of` on the labelled pairs of test threads, with 95% intervals."""

from pathlib import Path

import click

from danraku.training.duplicates import held_out_scores


@click.command(help=__doc__)
@click.option("--corpus", type=click.Path(exists=True, path_type=Path), default="../shared/corpus")
def main(corpus: Path) -> None:
    print("| measure | score | of |\n| --- | --- | --- |")
    for measure, score in held_out_scores(corpus).items():
        print(f"| {measure} | {score} | {score.count} |")


if __name__ == "__main__":
    main()
