from typing import Any

import click

from danraku.cli.bulk_options import bulk_options, bulk_run, report_counts


@click.command()
@click.option("--outdated", is_flag=True, help="Keep the records that this model has made already. Resumes a run.")
@bulk_options
def command(outdated: bool, **options: Any) -> None:
    """Analyse the stored mail again, after an upgrade or with another model.

    Corrections stay in force, and mail that was set aside gets another try.
    """
    with bulk_run(create=False, **options) as bulk:
        done = bulk.reprocess(outdated_only=outdated)
        report_counts({"analysed": done.recorded, "set aside": len(done.set_aside)})
