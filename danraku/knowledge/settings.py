"""What a knowledge base remembers about its site: the archive's URL template and the outbox folders."""

from base64 import b32encode
from hashlib import sha1
from pathlib import Path
from string import Formatter
from urllib.parse import quote, unquote

from sqlalchemy import Connection, select

from danraku.errors import UsageError
from danraku.filters.record import Record
from danraku.knowledge.schema import settings
from danraku.knowledge.sql import put
from danraku.knowledge.store import Store

URL_FIELDS = ("id", "message_id", "message_id_hash", "list_id", "list")


def values(connection: Connection, name: str) -> list[str]:
    return list(connection.scalars(select(settings.c.value).where(settings.c.name == name)))


def add_outbox(store: Store, folder: Path) -> None:
    """Notes a folder of `ID.json` and `ID.txt` files, so that `forget` removes a message's files from it."""
    with store.bookkeeping() as connection:
        put(connection, settings, [{"name": "outbox", "value": quote(bytes(folder.resolve()))}])


def outboxes(connection: Connection) -> list[Path]:
    return [Path(unquote(value, errors="surrogateescape")) for value in values(connection, "outbox")]


def url_template(connection: Connection) -> str:
    return "".join(values(connection, "url_template"))


def check_url_template(template: str) -> None:
    if not template.startswith(("https://", "http://")) or not template.isprintable():
        raise UsageError(f"URL template {template!r}: it must be printable and start with https:// or http://")
    try:
        fields = [parts[1:] for parts in Formatter().parse(template) if parts[1] is not None]
    except ValueError as error:
        raise UsageError(f"URL template {template!r}: {error}") from None
    if not fields or any(name not in URL_FIELDS or spec or conversion for name, spec, conversion in fields):
        raise UsageError(f"URL template {template!r}: its fields must be among {{{'}, {'.join(URL_FIELDS)}}}")


def url_of(record: Record, template: str) -> str | None:
    """From Archived-At, else from the template if the message has all that it names."""
    if record["url"] or not template:
        return record["url"]
    message_id, list_id = record["message_id"], record["list_id"]
    fields = {
        "id": record["id"],
        "message_id": message_id,
        # As Mailman 3 and HyperKitty compute it.
        "message_id_hash": message_id and b32encode(sha1(message_id.encode()).digest()).decode(),
        "list_id": list_id,
        "list": list_id and list_id.partition(".")[0],
    }
    try:
        return template.format_map({name: quote(value, safe="@") for name, value in fields.items() if value})
    except KeyError:
        return None
