from pathlib import Path

import click

from danraku.cli.model_options import jobs_option, model_options
from danraku.cli.output import Problems, progress, report
from danraku.cli.store_options import db_option, url_template_option
from danraku.filters.methods import Method


@click.command()
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@db_option
@url_template_option
@jobs_option
@model_options
def command(
    inputs: tuple[str, ...],
    db: str,
    url_template: str | None,
    jobs: int | None,
    method: Method,
    threshold: float,
    model: Path | None,
) -> None:
    """Add mail to a knowledge base, which is made if need be.

    An INPUT is an .eml, an mbox (also gzipped), a Maildir or MH folder, a folder of these, or - for standard input.
    It is safe to repeat, and the same command finishes an interrupted run.
    """
    from danraku.filters.pipeline import Normalizer
    from danraku.knowledge.bulk import Bulk, set_url_template
    from danraku.knowledge.store import Store
    from danraku.mail.inputs import read_inputs, total_size
    from danraku.parallel import default_jobs

    normalizer = Normalizer(method=method, threshold=threshold, model=model)
    problems = Problems()
    with Store(db, create=True) as store:
        if url_template is not None:
            set_url_template(store, url_template)
        bulk = Bulk(store, normalizer, jobs or default_jobs(), problems.add, progress)
        summary = bulk.ingest(read_inputs(inputs), total_size(inputs))
    others = {
        "stored already": summary.known,
        "forgotten": summary.forgotten,
        "set aside": len(summary.analysed.set_aside),
    }
    report(", ".join([f"{summary.new:,} new", *(f"{count:,} {name}" for name, count in others.items() if count)]))
    problems.exit_if_any()
