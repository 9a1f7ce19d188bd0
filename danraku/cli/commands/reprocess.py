from pathlib import Path

import click

from danraku.cli.model_options import jobs_option, model_options
from danraku.cli.output import Problems, progress, report
from danraku.cli.store_options import db_option, url_template_option
from danraku.filters.methods import Method


@click.command()
@db_option
@click.option("--outdated", is_flag=True, help="Keep the records that this model has made already. Resumes a run.")
@url_template_option
@jobs_option
@model_options
def command(
    db: str,
    outdated: bool,
    url_template: str | None,
    jobs: int | None,
    method: Method,
    threshold: float,
    model: Path | None,
) -> None:
    """Analyse the stored mail again, after an upgrade or with another model.

    Corrections stay in force, and mail that was set aside gets another try.
    """
    from danraku.filters.pipeline import Normalizer
    from danraku.knowledge.bulk import Bulk, set_url_template
    from danraku.knowledge.store import Store
    from danraku.parallel import default_jobs

    problems = Problems()
    with Store(db) as store:
        normalizer = Normalizer(method=method, threshold=threshold, model=model)
        if url_template is not None:
            set_url_template(store, url_template)
        bulk = Bulk(store, normalizer, jobs or default_jobs(), problems.add, progress)
        analysed = bulk.reprocess(outdated_only=outdated)
    report(
        f"{analysed.recorded:,} analysed" + (f", {len(analysed.set_aside):,} set aside" if analysed.set_aside else "")
    )
    problems.exit_if_any()
