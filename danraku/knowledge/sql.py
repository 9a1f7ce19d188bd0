"""Statements over many rows that work alike on SQLite and PostgreSQL."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, TypeVar

from sqlalchemy import ColumnElement, Connection, Row, Select, Table, bindparam, func, literal, select, tuple_
from sqlalchemy.dialects import postgresql, sqlite

from danraku.knowledge.schema import clock

Item = TypeVar("Item")
Values = Mapping[str, Any]
AnyRow = Row[*tuple[Any, ...]]
Query = Select[*tuple[Any, ...]]

_VALUES_PER_STATEMENT = 500
_ROWS_PER_PAGE = 200


def slices(items: Iterable[Item], size: int = _VALUES_PER_STATEMENT) -> Iterator[list[Item]]:
    items = iter(items)
    while part := list(islice(items, size)):
        yield part


def rows_in(connection: Connection, query: Query, column: ColumnElement[Any], values: Iterable[Any]) -> list[AnyRow]:
    """The rows of `query` whose `column` is one of `values`, however many those are."""
    query = query.where(column.in_(bindparam("values", expanding=True)))
    return [row for part in slices(values) for row in connection.execute(query, {"values": part}).all()]


def values_in(
    connection: Connection, wanted: ColumnElement[Any], column: ColumnElement[Any], values: Iterable[Any]
) -> set[Any]:
    return {row[0] for row in rows_in(connection, select(wanted), column, values)}


def all_rows(connection: Connection, table: Table) -> Iterator[Values]:
    """In the order of the primary key, a page at a time."""
    key = tuple_(*table.primary_key)
    query = select(table).order_by(*table.primary_key).limit(_ROWS_PER_PAGE)
    rows = connection.execute(query).mappings().all()
    while rows:
        yield from map(dict, rows)
        last = tuple_(*(literal(rows[-1][column.name], column.type) for column in table.primary_key))
        rows = connection.execute(query.where(key > last)).mappings().all()


def delete_in(connection: Connection, table: Table, column: str, values: Iterable[Any]) -> None:
    for part in slices(values):
        connection.execute(table.delete().where(table.c[column].in_(part)))


def delete_rows(connection: Connection, table: Table, keys: Sequence[Values]) -> None:
    if keys:
        connection.execute(table.delete().where(*(table.c[name] == bindparam(name) for name in keys[0])), keys)


def put(connection: Connection, table: Table, rows: Sequence[Values]) -> None:
    """Inserts rows. Where the primary key is taken, the given columns are replaced and the others stay."""
    if not rows:
        return
    insert = (sqlite if connection.dialect.name == "sqlite" else postgresql).insert(table)
    if replaced := {name: insert.excluded[name] for name in rows[0] if not table.c[name].primary_key}:
        connection.execute(insert.on_conflict_do_update(index_elements=list(table.primary_key), set_=replaced), rows)
    else:
        connection.execute(insert.on_conflict_do_nothing(), rows)


def update_by_id(connection: Connection, table: Table, changes: Mapping[str, Values]) -> None:
    if changes:
        rows = [{"which": id, **values} for id, values in changes.items()]
        connection.execute(table.update().where(table.c.id == bindparam("which")), rows)


def now(connection: Connection) -> float:
    """By the database's clock, on which all hosts agree."""
    if connection.dialect.name == "sqlite":
        return time.time()
    return float(connection.execute(select(func.extract("epoch", func.clock_timestamp()))).scalar_one())


def last_cursor(connection: Connection) -> int:
    return int(connection.execute(select(clock.c.position)).scalar_one())


def new_cursors(connection: Connection, count: int, step: int = 1) -> range:
    """Needs the writer's turn. The numbers between two cursors of the range are given to nothing else."""
    if not count:
        return range(0)
    last = last_cursor(connection)
    connection.execute(clock.update().values(position=last + count * step))
    return range(last + step, last + count * step + 1, step)
