from dataclasses import asdict
from pathlib import Path

import click

from danraku.cli.model_options import model_options
from danraku.cli.output import write_jsonl, write_text
from danraku.cli.reading import inputs_argument
from danraku.filters.methods import Method


@click.command()
@inputs_argument
@click.option("--labels", required=True, type=click.Path(dir_okay=False, path_type=Path), help="As JSON lines.")
@click.option("--format", "form", type=click.Choice(["text", "jsonl"]), default="text", help="How to write the scores.")
@model_options
def command(
    inputs: tuple[str, ...], labels: Path, form: str, method: Method, threshold: float, model: Path | None
) -> None:
    """Score the model on your own labelled mail, with 95% intervals."""
    from danraku.filters.pipeline import Normalizer
    from danraku.training.corpus import records_of
    from danraku.training.scoring import score_records
    from danraku.training.user_labels import labelled_examples

    normalizer = Normalizer(method=method, threshold=threshold, model=model)
    examples = [example for example in labelled_examples(inputs, labels) if len(example.label) > 1]
    scores = score_records(examples, records_of(examples, normalizer))
    if form == "jsonl":
        write_jsonl({"measure": measure, **asdict(score)} for measure, score in scores.items())
    else:
        write_text("".join(f"{measure:22}{score}  of {score.count}\n" for measure, score in scores.items()))
