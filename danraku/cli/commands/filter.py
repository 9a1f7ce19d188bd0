import os
import sys
from typing import Any

import click

from danraku.cli.model_options import model_options
from danraku.cli.output import report
from danraku.daemon.edit import MODES
from danraku.errors import TemporaryError, describe


class _DefersOnBadOptions(click.Command):
    """A delivery agent may bounce the mail on any other status."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            raise TemporaryError(error.format_message()) from None


@click.command(cls=_DefersOnBadOptions)
@click.option("--mode", type=click.Choice(MODES), default="tag", help="What is added to, or changed in, the mail.")
@click.option("--list", "lists", metavar="GLOB", multiple=True, help="Annotate, rewrite and store only this list.")
@click.option("--db", metavar="DB", help="Store the mail of the named lists in this knowledge base.")
@click.option("--deadline", type=click.FloatRange(0, 3600, min_open=True), default=10.0, help="Seconds for each step.")
@click.option("--rewrite-dkim-signed", is_flag=True, help="Rewrite DKIM-signed mail too, which breaks the signature.")
@model_options
def command(**options: Any) -> None:
    """Filter one mail from standard input to standard output.

    For procmail, maildrop and Sieve. The mail always comes out, or the exit status is 75.
    """
    if options["db"] and not options["lists"]:
        raise TemporaryError("other mail may pass this filter: name the lists to store with --list")
    try:
        from danraku.daemon.pipe import Pipe

        mail = memoryview(Pipe(**options, warn=report).filter(sys.stdin.buffer.read()))
        # Unbuffered: a write that fails must fail here, and not again when Python exits.
        while mail:
            mail = mail[os.write(1, mail) :]
    except (Exception, KeyboardInterrupt) as error:
        raise TemporaryError(describe(error)) from None
