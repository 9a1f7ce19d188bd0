"""The entry point. A command's module is imported only when it runs, which keeps a cold start short."""

import importlib
import os
import sys

import click

from danraku.cli import commands
from danraku.cli.output import report
from danraku.errors import DanrakuError

_EX_IOERR = 74


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        files = os.listdir(commands.__path__[0])
        return sorted(name[:-3].replace("_", "-") for name in files if name.endswith(".py") and name[0] != "_")

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        command: click.Command = importlib.import_module(f"{commands.__name__}.{cmd_name.replace('-', '_')}").command
        return command


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="danraku")
def cli() -> None:
    """Merge the over-split paragraphs of mail, and turn mailing lists into questions and answers."""


def main() -> None:
    # The matrices are small: more BLAS threads only spin. Parallel work uses processes.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        cli(prog_name="danraku")
    except DanrakuError as error:
        report(error)
        sys.exit(error.exit_status)
    except OSError as error:
        report(f"{error.filename}: {error.strerror}" if error.filename else error)
        sys.exit(_EX_IOERR)
