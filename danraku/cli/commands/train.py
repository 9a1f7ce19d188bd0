from pathlib import Path

import click

from danraku.cli.model_options import model_option
from danraku.cli.output import write_text
from danraku.errors import UsageError

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("inputs", metavar="[INPUT]...", nargs=-1)
@click.option("--labels", type=_FILE, help="The labels of the INPUT mail, as JSON lines.")
@click.option("--db", metavar="DB", help="Learn from the corrections in this knowledge base.")
@click.option("--output", "-o", type=_FILE, default="danraku-model.npz", help="Where to write the model.")
@model_option
def command(inputs: tuple[str, ...], labels: Path | None, db: str | None, output: Path, model: Path | None) -> None:
    """Adapt the model to your own labelled or corrected mail.

    A quarter of the labels is held back to compare the old model with the new. What is not clearly better stays
    as it was.
    """
    if bool(inputs) != bool(labels) or not (inputs or db):
        raise UsageError("give INPUT with --labels, or --db")
    if not output.parent.is_dir():
        raise UsageError(f"{output.parent}: no such folder")
    from danraku.models.text_model import TextModel
    from danraku.training.adapting import adapt
    from danraku.training.user_labels import corrected_examples, labelled_examples

    start = TextModel.load(model)
    examples = labelled_examples(inputs, labels) if labels else []
    if db:
        from danraku.knowledge.store import Store

        with Store(db) as store:
            examples += corrected_examples(store)
    result = adapt(start, examples)
    result.model.save(output)

    write_text(f"{'held back':22}{'count':>6}{'old':>8}{'new':>8}\n")
    for measure in ("zone_accuracy", "content_kept", "break_accuracy", "key_accuracy"):
        if old := result.old.get(measure):
            write_text(f"{measure:22}{old.count:6}{old.value:8.3f}{result.new[measure].value:8.3f}\n")
    for part, adopted in result.adopted.items():
        verdict = "the new model" if adopted else "the old model is kept, since the new one is not clearly better"
        write_text(f"{part}: {verdict}\n")
    write_text(f"Wrote {output}. Use it with --model.\n")
