"""Links from a question to the earlier ones that it repeats: the model's, less and plus what people have said."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import Final

from sqlalchemy import Connection, exists, literal, select, union_all

from danraku.knowledge.schema import corrections, duplicates, entries
from danraku.knowledge.sql import delete_in, new_cursors, put, rows_in, update_by_id, values_in

ENTRY_STEP: Final = 1_000_000
"""An entry's cursor leaves this much room below it for those of its chunks."""

is_judged: Final = exists().where(
    corrections.c.id == duplicates.c.id, corrections.c.kind == "duplicate", corrections.c.target == duplicates.c.earlier
)
links: Final = union_all(
    select(duplicates).where(~is_judged),
    select(corrections.c.id, corrections.c.target, literal(1.0)).where(
        corrections.c.kind == "duplicate", corrections.c.value == "yes"
    ),
).subquery("links")
"""The links in force, as `id`, `earlier` and `probability`. A confirmed one outlives its entries: join them."""


def replace_links(connection: Connection, found: Mapping[str, Mapping[str, float]]) -> None:
    """Sets the model's links of these entries: the probability for each earlier entry's id. Needs the writer's turn.

    An entry whose `duplicate_of` changes gets a new cursor.
    """
    before = earlier_entries(connection, found)
    delete_in(connection, duplicates, "id", found)
    rows = [
        {"id": id, "earlier": earlier, "probability": probability}
        for id, probabilities in found.items()
        for earlier, probability in probabilities.items()
    ]
    put(connection, duplicates, rows)
    after = earlier_entries(connection, found)
    touch(connection, [id for id in found if before.get(id) != after.get(id)])


def earlier_entries(connection: Connection, ids: Iterable[str]) -> dict[str, dict[str, str]]:
    """For each entry that has any, the names of the entries that it repeats by their ids, oldest first."""
    query = select(entries.c.instant, links.c.earlier, entries.c.name, links.c.id).join_from(
        links, entries, entries.c.id == links.c.earlier
    )
    found: dict[str, dict[str, str]] = defaultdict(dict)
    for _, earlier, name, id in sorted(map(tuple, rows_in(connection, query, links.c.id, ids))):
        found[id][earlier] = name
    return dict(found)


def later_entries(connection: Connection, ids: Iterable[str]) -> set[str]:
    return values_in(connection, links.c.id, links.c.earlier, ids)


def drop_links(connection: Connection, ids: Collection[str]) -> None:
    delete_in(connection, duplicates, "id", ids)
    delete_in(connection, duplicates, "earlier", ids)


def touch(connection: Connection, ids: Iterable[str]) -> None:
    """Shows entries as changed."""
    ids = sorted(ids)
    cursors = new_cursors(connection, len(ids), ENTRY_STEP)
    update_by_id(connection, entries, {id: {"cursor": cursor} for id, cursor in zip(ids, cursors, strict=True)})
