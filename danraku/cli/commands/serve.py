from pathlib import Path

import click
from click.core import ParameterSource

from danraku.cli.model_options import model_options
from danraku.daemon.edit import MODES


@click.command()
@click.option("--db", metavar="DB", help="The knowledge base: a SQLite path or a PostgreSQL URL.")
@click.option("--smtp", metavar="HOST:PORT", help="Take mail by SMTP. Any address may also be unix:PATH.")
@click.option("--lmtp", metavar="HOST:PORT", help="Take mail by LMTP.")
@click.option("--milter", metavar="HOST:PORT", help="Be a milter.")
@click.option("--next-hop", metavar="HOST:PORT", help="Pass SMTP and LMTP mail on to this SMTP server.")
@click.option("--list", "lists", metavar="GLOB", multiple=True, help="A list to store, by its id or address.")
@click.option("--mode", type=click.Choice(MODES), default="tag", help="What is added to, or changed in, passing mail.")
@click.option("--watch", metavar="MAILDIR", multiple=True, help="Store all mail that appears in this Maildir.")
@click.option("--outbox", metavar="DIR", help="Write ID.json and ID.txt here for each message.")
@click.option("--monitor", metavar="HOST:PORT", help="Serve /metrics and /health.")
@click.option("--allow-network", "allow_networks", metavar="CIDR", multiple=True, help="Clients besides loopback.")
@click.option("--config", type=click.Path(path_type=Path), metavar="FILE", help="A TOML file of settings.")
@model_options
@click.pass_context
def command(context: click.Context, /, config: Path | None, **options: object) -> None:
    """Run the daemon: SMTP, LMTP, milter and Maildir watcher.

    Options override the settings of the config file. SIGHUP reloads it; SIGTERM finishes the mail in hand and stops.
    """
    from danraku.daemon.service import serve
    from danraku.daemon.settings import load_settings

    given = {
        name: value for name, value in options.items() if context.get_parameter_source(name) != ParameterSource.DEFAULT
    }
    serve(lambda: load_settings(config, given))
