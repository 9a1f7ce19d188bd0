import gc
import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from danraku.cli.model_options import jobs_option, model_options
from danraku.cli.output import Problems, progress
from danraku.cli.reading import inputs_argument, parse_batch, read_batches
from danraku.errors import DanrakuError
from danraku.filters.formats import FORMATS
from danraku.filters.methods import Method
from danraku.mail.inputs import RawMail, total_size
from danraku.parallel import ordered_map

if TYPE_CHECKING:
    from danraku.filters.pipeline import Normalizer


@click.command()
@inputs_argument
@click.option("--format", "form", type=click.Choice(list(FORMATS)), default="text", help="How to write each message.")
@jobs_option
@model_options
def command(
    inputs: tuple[str, ...], form: str, jobs: int, method: Method, threshold: float, model: Path | None
) -> None:
    """Print each message as clean, merged paragraphs.

    An INPUT is an .eml or .msg file, an mbox (gzipped or Pipermail too), a Maildir or MH folder, a folder of any of
    these, or - for standard input. Nothing is stored.
    """
    from danraku.filters.pipeline import Normalizer

    work = partial(_normalize, Normalizer(method=method, threshold=threshold, model=model), form)
    # A batch is thousands of small containers with no cycle; collecting among them is wasted time.
    gc.freeze()
    gc.set_threshold(100_000)
    problems, between = Problems(), b""
    with (
        progress(total_size(inputs) if sys.stderr.isatty() else None, "B") as advance,
        ordered_map(work, read_batches(inputs), jobs) as results,
    ):
        for output, errors, consumed in results:
            for error in errors:
                problems.add(error)
            if output:
                sys.stdout.buffer.writelines((between, output))
                between = FORMATS[form][1]
            advance(consumed)
    problems.exit_if_any()


def _normalize(
    normalizer: "Normalizer", form: str, batch: list[RawMail | DanrakuError]
) -> tuple[bytes, list[DanrakuError], int]:
    write, between = FORMATS[form]
    messages, errors = parse_batch(batch)
    consumed = sum(mail.consumed for mail in batch if isinstance(mail, RawMail))
    return between.join(map(write, normalizer.records(messages))), errors, consumed
