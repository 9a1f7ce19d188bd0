import signal

import click

from danraku.cli.search_options import semantic_options, start_searcher
from danraku.cli.store_options import db_option


@click.command()
@db_option
@semantic_options
def command(db: str, semantic: bool, encoder: str) -> None:
    """Serve the knowledge base to an AI assistant, by the Model Context Protocol on standard input and output."""
    from danraku.knowledge.store import Store
    from danraku.web.mcp_server import create_server

    with Store(db) as store:
        server = create_server(store, start_searcher(store, semantic, encoder))
        # The SDK would wait for another line of input before it heeds Ctrl-C, and the tools write nothing.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        server.run()
