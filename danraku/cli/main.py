"""The entry point. A command's module is imported only when it runs, which keeps a cold start short."""

import importlib
import os
import sys

import click
from click.exceptions import NoArgsIsHelpError

from danraku.cli import commands
from danraku.cli.output import report
from danraku.errors import DanrakuError, UsageError, describe

_EX_IOERR = 74
_INTERRUPTED = 130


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
    _stand_in_for_closed_streams()
    try:
        try:
            status = cli.main(prog_name="danraku", standalone_mode=False)
        finally:
            _flush_results()
    except NoArgsIsHelpError as error:
        error.show()
        status = UsageError.exit_status
    except click.UsageError as error:
        report(f"{error.format_message()} (see `{error.ctx.command_path if error.ctx else 'danraku'} --help`)")
        status = UsageError.exit_status
    except (click.Abort, KeyboardInterrupt):
        status = _INTERRUPTED
    except DanrakuError as error:
        report(error)
        status = error.exit_status
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            report(describe(error))
        status = _EX_IOERR
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        report(f"unexpected failure: {describe(error)} (PYTHONDEVMODE=1 shows the traceback)")
        status = DanrakuError.exit_status
    sys.exit(status or 0)


def _flush_results() -> None:
    try:
        sys.stdout.flush()
    except OSError:
        # What is left would be tried again at exit, and fail with a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        raise


def _stand_in_for_closed_streams() -> None:
    """Closed input is empty, messages are dropped, and writing a result fails."""
    for name, mode, access in (("stdin", "r", os.O_RDONLY), ("stdout", "w", os.O_RDONLY), ("stderr", "w", os.O_WRONLY)):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, access), mode))
