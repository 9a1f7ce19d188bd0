from typing import Any

import click

from danraku.cli.bulk_options import bulk_options, bulk_run, report_counts
from danraku.cli.reading import inputs_argument
from danraku.mail.inputs import read_inputs, total_size


@click.command()
@inputs_argument
@bulk_options
def command(inputs: tuple[str, ...], **options: Any) -> None:
    """Add mail to a knowledge base, which is made if need be.

    An INPUT is an .eml, an mbox (also gzipped), a Maildir or MH folder, a folder of these, or - for standard input.
    It is safe to repeat, and the same command finishes an interrupted run.
    """
    with bulk_run(create=True, **options) as bulk:
        done = bulk.ingest(read_inputs(inputs), total_size(inputs))
        aside = len(done.analysed.set_aside)
        report_counts({"new": done.new, "stored already": done.known, "forgotten": done.forgotten, "set aside": aside})
