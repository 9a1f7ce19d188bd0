from pathlib import Path

import click

from danraku.cli.output import write_text


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
def command(file: Path) -> None:
    """Check a config file of `danraku serve`, without starting or changing anything."""
    from danraku.daemon.settings import load_settings

    load_settings(file, {})
    write_text(f"{file}: ok\n")
