import os
from pathlib import Path

import click

from danraku.cli.model_options import model_options
from danraku.cli.output import report
from danraku.cli.search_options import semantic_options, start_searcher
from danraku.cli.store_options import db_option
from danraku.daemon.address import Address
from danraku.filters.methods import Method


@click.command()
@db_option
@click.option(
    "--listen", "address", type=Address.parse, default="127.0.0.1:8650", metavar="HOST:PORT", help="The address."
)
@click.option(
    "--token-file",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Holds the token that every request must bring. Without it, DANRAKU_TOKEN. Needed beyond loopback.",
)
@click.option("--allow-host", "hosts", multiple=True, metavar="NAME", help="Another name of this server. Repeatable.")
@click.option("--read-only", is_flag=True, help="Take no corrections.")
@semantic_options
@model_options
def command(
    db: str,
    address: Address,
    token_file: Path | None,
    hosts: tuple[str, ...],
    read_only: bool,
    semantic: bool,
    encoder: str,
    method: Method,
    threshold: float,
    model: Path | None,
) -> None:
    """Serve the page and the JSON API: search, read, review and correct."""
    from danraku.filters.pipeline import Normalizer
    from danraku.knowledge.store import Store
    from danraku.web import server
    from danraku.web.app import create_app
    from danraku.web.guard import Access

    if address.host is None or address.port is None:
        raise click.BadParameter(f"{address} is not HOST:PORT", param_hint="--listen")
    token = token_file.read_text("utf-8-sig", "replace").strip() if token_file else os.getenv("DANRAKU_TOKEN") or None
    listener, access = server.listen(address.host, address.port, Access(token, frozenset(hosts), read_only))
    with listener, Store(db) as store:
        normalizer = Normalizer(method=method, threshold=threshold, model=model)
        app = create_app(store, normalizer, start_searcher(store, semantic, encoder), access)
        report(f"serving http://{Address(address.host, listener.getsockname()[1])}/ (Ctrl+C stops it)")
        server.serve(app, listener)
