"""Rebuilds the shipped models from the corpus and labels/: `python -m danraku.training CORPUS [MODEL]...`."""

import os
import subprocess
import sys
from pathlib import Path

import click

# In the order of their needs: the word lists first, then the text model, whose records the others learn from.
_BUILDERS = {
    "vectors": "vectors",
    "thesaurus": "equivalence.thesaurus",
    "text": "text",
    "paragraph-paper": "connectivity",
    "equivalence": "equivalence.default",
    "equivalence-paper": "equivalence.paper",
    "dialogue": "dialogue",
    "duplicates": "duplicates",
}
_BUILD = "import pathlib, sys; from danraku.training.{} import build; build(pathlib.Path(sys.argv[1]))"


@click.command(help=__doc__)
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("models", nargs=-1, type=click.Choice(list(_BUILDERS)))
def main(corpus: Path, models: tuple[str, ...]) -> None:
    for name, module in _BUILDERS.items():
        if name in models or not models:
            click.echo(f"Building {name}", err=True)
            # A process each, since a loaded model stays cached and the next step needs the new one.
            command = [sys.executable, "-c", _BUILD.format(module), str(corpus)]
            if status := subprocess.call(command, env={"OPENBLAS_NUM_THREADS": "1", **os.environ}):
                sys.exit(status)


main()
