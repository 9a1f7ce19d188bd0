"""A person's corrections. Each takes effect in the call that makes it, and outranks the model from then on.

Corrections are primary data: `reprocess` keeps them, and `copy` and `backup` carry them. A wrong id raises
MissingInputError; a line, zone or answer that does not fit raises UsageError; either changes nothing.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection, select

from danraku.errors import MissingInputError, UsageError
from danraku.filters.pipeline import Normalizer
from danraku.filters.record import ZONES, Zone
from danraku.knowledge import duplicates, reads, schema
from danraku.knowledge.analysis import analyse_now, break_certainty
from danraku.knowledge.backlog import tasks_for
from danraku.knowledge.corrections import Decisions, decisions_about
from danraku.knowledge.packing import unpack
from danraku.knowledge.reads import StoredMessage
from danraku.knowledge.refresh import refresh
from danraku.knowledge.schema import corrections, entries, mails, records
from danraku.knowledge.sql import delete_rows, put, slices
from danraku.knowledge.store import Store

Kind = Literal["break", "best_answer", "duplicate"]


@dataclass(slots=True)
class Doubt:
    """A decision of the model that nobody has reviewed."""

    kind: Kind
    id: str
    """Of the message or the entry."""
    certainty: float
    """The probability that the decision is right."""
    line: int | None = None
    """Of a break."""
    earlier: str | None = None
    """The other entry of a duplicate."""


def correct_message(
    store: Store,
    normalizer: Normalizer,
    id: str,
    *,
    joined: Mapping[int, bool | None] | None = None,
    zones: Mapping[int, Zone | None] | None = None,
) -> StoredMessage:
    """Sets breaks and zones by line number, and returns the message as it now is. None gives a line back to the model.

    To agree with the model is a correction too: it settles the doubt, and is a label for training.
    """
    joined, zones = joined or {}, zones or {}
    with store.writing() as connection:
        lines = _message(connection, id)["body"].split("\n")
        for line, zone in zones.items():
            if not 1 <= line <= len(lines) or not lines[line - 1].strip():
                raise UsageError(f"message {id} has no text on line {line}")
            if zone is not None and zone not in ZONES:
                raise UsageError(f"unknown zone {zone!r}: choose from {', '.join(ZONES)}")
        if any(not 1 <= line <= len(lines) for line in joined):
            raise UsageError(f"message {id} has only {len(lines)} lines")
        _set(connection, id, "zone", {str(line): zone for line, zone in zones.items()})
        _set(connection, id, "break", {str(line): _verdict(value) for line, value in joined.items()})
        connection.execute(mails.update().where(mails.c.id == id).values(revision=mails.c.revision + 1))
        analyse_now(connection, normalizer, *tasks_for(connection, [id]))
        message = _message(connection, id)
        breaks = {each["line"] for each in message["breaks"]}
        for line, value in joined.items():
            if value is not None and line not in breaks:
                raise UsageError(f"message {id} has no break above line {line}")
        return message


def choose_best_answer(store: Store, entry_id: str, answer_id: str | None) -> None:
    """`answer_id` may be any other message of the thread. None says that no answer is good."""
    with store.writing() as connection:
        thread_id = _entry(connection, entry_id)[1]
        if answer_id is not None and (
            answer_id == entry_id or _message(connection, answer_id)["thread_id"] != thread_id
        ):
            raise UsageError(f"message {answer_id} is no reply in the thread of entry {entry_id}")
        _drop_choice(connection, entry_id)
        _set(connection, entry_id, "best_answer", {answer_id or "": "yes"})
        refresh(connection, [thread_id])


def reset_best_answer(store: Store, entry_id: str) -> None:
    """Gives the choice back to the model."""
    with store.writing() as connection:
        thread_id = _entry(connection, entry_id)[1]
        _drop_choice(connection, entry_id)
        refresh(connection, [thread_id])


def judge_duplicate(store: Store, entry_id: str, other_id: str, is_duplicate: bool | None) -> None:
    """Confirms or undoes the link between two entries, in either order. None gives it back to the model."""
    if entry_id == other_id:
        raise UsageError("an entry cannot repeat itself")
    with store.writing() as connection:
        (_, earlier), (_, later) = sorted((_entry(connection, id)[0], id) for id in (entry_id, other_id))
        before = duplicates.earlier_entries(connection, [later])
        _set(connection, earlier, "duplicate", {later: None})
        _set(connection, later, "duplicate", {earlier: _verdict(is_duplicate)})
        if duplicates.earlier_entries(connection, [later]) != before:
            duplicates.touch(connection, [later])


def decisions(store: Store, id: str) -> Decisions:
    with store.reading() as connection:
        return decisions_about(connection, [reads.storable(id)]).get(id, Decisions())


def corrected_messages(store: Store) -> Iterator[tuple[StoredMessage, Decisions]]:
    """Every message that has a correction, for training. Its record has the corrections applied."""
    with store.reading() as connection:
        ids = list(connection.scalars(select(corrections.c.id).distinct().order_by(corrections.c.id)))
    for some in slices(ids):
        with store.reading() as connection:
            found, decided = reads.messages_in(connection, some), decisions_about(connection, some)
        yield from ((found[id], decided[id]) for id in some if id in found and id in decided)


def doubts(store: Store, kind: Kind | None = None, *, offset: int = 0, limit: int = 20) -> list[Doubt]:
    """The least certain decisions first, of one kind or of all. A message has one doubt at a time."""
    most = offset + limit
    found: list[Doubt] = []
    with store.reading() as connection:
        for table, its_kind in ((records, "break"), (entries, "best_answer")):
            if kind in (None, its_kind):
                query = select(table.c.id, table.c.certainty).where(table.c.certainty.is_not(None))
                rows = connection.execute(query.order_by(table.c.certainty).limit(most))
                found += (
                    Doubt("break" if table is records else "best_answer", id, certainty) for id, certainty in rows
                )
        if kind in (None, "duplicate"):
            links = schema.duplicates
            unjudged = connection.execute(
                select(links).where(~duplicates.is_judged).order_by(links.c.probability).limit(most)
            )
            found += (Doubt("duplicate", id, probability, earlier=earlier) for id, earlier, probability in unjudged)
        found = sorted(found, key=lambda doubt: doubt.certainty)[offset:most]
        for doubt in found:
            if doubt.kind == "break":
                doubt.line = _least_certain_break(connection, doubt.id)
    return found


def _least_certain_break(connection: Connection, id: str) -> int:
    record = unpack(connection.execute(select(records.c.data).where(records.c.id == id)).scalar_one())
    line: int = min(record["breaks"], key=lambda each: break_certainty(each["probability"]))["line"]
    return line


def _message(connection: Connection, id: str) -> StoredMessage:
    if message := reads.messages_in(connection, [id]).get(id):
        return message
    raise MissingInputError(f"no message has the id {reads.storable(id)}")


def _entry(connection: Connection, id: str) -> tuple[int, str]:
    id = reads.storable(id)
    if row := connection.execute(select(entries.c.instant, entries.c.thread_id).where(entries.c.id == id)).first():
        return row.instant, row.thread_id
    raise MissingInputError(f"no entry has the id {id}")


def _verdict(value: bool | None) -> str | None:
    return None if value is None else "yes" if value else "no"


def _set(connection: Connection, id: str, kind: str, values: Mapping[str, str | None]) -> None:
    keys = {target: {"id": id, "kind": kind, "target": target} for target in values}
    delete_rows(connection, corrections, list(keys.values()))
    put(connection, corrections, [keys[target] | {"value": value} for target, value in values.items() if value])


def _drop_choice(connection: Connection, entry_id: str) -> None:
    connection.execute(corrections.delete().where(corrections.c.id == entry_id, corrections.c.kind == "best_answer"))
