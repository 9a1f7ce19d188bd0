"""What has been forgotten, as salted digests: enough to recognise a mail that comes again, and no way to list them."""

from collections.abc import Iterable, Sequence
from hashlib import blake2b

from sqlalchemy import Connection, select

from danraku.knowledge import settings
from danraku.knowledge.schema import tombstones
from danraku.knowledge.sql import put, values_in


def digests(connection: Connection, names: Iterable[str]) -> list[str]:
    salt = "".join(settings.values(connection, "salt")).encode()
    return [blake2b(name.encode(), key=salt, digest_size=16).hexdigest() for name in names]


def sender_name(address: str) -> str:
    """No id and no Message-ID holds a line feed."""
    return f"from\n{address.casefold()}"


def covered(connection: Connection, mails: Sequence[tuple[str, str | None, str | None]]) -> set[str]:
    """The ids of those of the (id, Message-ID, sender) triples that are forgotten."""
    if connection.scalar(select(tombstones.c.digest).limit(1)) is None:
        return set()
    names = [
        (id, name)
        for id, message_id, sender in mails
        for name in (id, message_id, sender and sender_name(sender))
        if name
    ]
    asked = digests(connection, (name for _, name in names))
    found = values_in(connection, tombstones.c.digest, tombstones.c.digest, asked)
    return {id for (id, _), digest in zip(names, asked, strict=True) if digest in found}


def bury(connection: Connection, name: str, ids: Iterable[str]) -> None:
    """Buries what was asked to be forgotten, and the ids that it matched. `lift` undoes both by that name."""
    buried = digests(connection, dict.fromkeys((name, *ids)))
    put(connection, tombstones, [{"digest": digest, "cause": buried[0]} for digest in buried])


def is_known(connection: Connection, name: str) -> bool:
    (digest,) = digests(connection, [name])
    query = select(tombstones.c.digest).where((tombstones.c.cause == digest) | (tombstones.c.digest == digest))
    return connection.scalar(query.limit(1)) is not None


def lift(connection: Connection, name: str) -> bool:
    (digest,) = digests(connection, [name])
    statement = tombstones.delete().where((tombstones.c.cause == digest) | (tombstones.c.digest == digest))
    return bool(connection.execute(statement).rowcount)
