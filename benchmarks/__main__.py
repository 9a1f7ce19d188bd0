"""Times every way in and out: `python -m benchmarks [PART]...`. Each part is a module with options of its own."""

import subprocess
import sys
from pathlib import Path

import click

from benchmarks.measuring import corpus_option

PARTS = ("peers", "normalize", "reading", "compare", "knowledge", "web", "daemon")


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@corpus_option
def main(parts: tuple[str, ...], corpus: Path) -> None:
    failed = []
    for part in parts or PARTS:
        print(f"\n## {part}\n", flush=True)
        if subprocess.call([sys.executable, "-m", f"benchmarks.{part}", "--corpus", corpus]):
            failed.append(part)
    if failed:
        raise click.ClickException(f"failed: {', '.join(failed)}")


main()
