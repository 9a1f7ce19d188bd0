"""The options of `ingest` and `reprocess`, and the bulk run that they describe."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from danraku.cli.model_options import Command, jobs_option, model_options
from danraku.cli.output import Problems, progress, report
from danraku.cli.store_options import db_option
from danraku.filters.methods import Method

if TYPE_CHECKING:
    from danraku.knowledge.bulk import Bulk


def bulk_options(command: Command) -> Command:
    url_template = click.option(
        "--url-template",
        metavar="URL",
        help="Links messages without Archived-At to their archive, from now on. Fields: {message_id}, "
        "{message_id_hash}, {list_id}, {list}, {id}. An empty value removes it.",
    )
    return db_option(url_template(jobs_option(model_options(command))))


@contextmanager
def bulk_run(
    *, create: bool, db: str, url_template: str | None, jobs: int, method: Method, threshold: float, model: Path | None
) -> "Iterator[Bulk]":
    """Ends with a failing status if any input or mail had a problem."""
    from danraku.filters.pipeline import Normalizer
    from danraku.knowledge.bulk import Bulk, set_url_template
    from danraku.knowledge.store import Store

    normalizer, problems = Normalizer(method=method, threshold=threshold, model=model), Problems()
    with Store(db, create=create) as store:
        if url_template is not None:
            set_url_template(store, url_template)
        yield Bulk(store, normalizer, jobs, problems.add, progress)
    problems.exit_if_any()


def report_counts(counts: dict[str, int]) -> None:
    """The first count, and the others unless they are nought."""
    report(", ".join(f"{count:,} {name}" for n, (name, count) in enumerate(counts.items()) if count or not n))
