"""Which entries hold a term: SQLite's FTS5 or PostgreSQL's GIN over tsvector, on our own tokens.

Neither database's parser or ranking is used, so both give the same results. A token is a term's key in hexadecimal,
with a letter that tells whether the entry holds it strongly. Entries are known by their number in `documents`.
"""

from collections.abc import Mapping
from typing import Final

import numpy as np
import orjson
from numpy.typing import NDArray
from sqlalchemy import Connection, text

from danraku.knowledge.search.document import Document
from danraku.models.terms import Keys

Numbers = NDArray[np.int64]

# FTS5 deletes a row by its tokens, so changing this needs a migration that empties the index.
_STRONG_FROM: Final = 100

_ADD: Final = {
    "sqlite": text("INSERT INTO postings (rowid, terms) VALUES (:number, :tokens)"),
    "postgresql": text("INSERT INTO postings VALUES (:number, array_to_tsvector(string_to_array(:tokens, ' ')))"),
}
_REMOVE: Final = {
    "sqlite": text("INSERT INTO postings (postings, rowid, terms) VALUES ('delete', :number, :tokens)"),
    "postgresql": text("DELETE FROM postings WHERE number = :number"),
}
_HAS: Final = {
    "sqlite": text("SELECT 1 FROM postings WHERE rowid = :number AND postings MATCH :tokens"),
    "postgresql": text("SELECT 1 FROM postings WHERE number = :number AND terms @@ CAST(:tokens AS tsquery)"),
}
_HOLDERS: Final = {
    "sqlite": text("""
        SELECT (SELECT group_concat(rowid, ' ') FROM postings WHERE postings MATCH token.value)
        FROM json_each(:tokens) AS token ORDER BY token.key
    """),
    "postgresql": text("""
        SELECT (SELECT array_to_string(array_agg(number), ' ') FROM postings WHERE terms @@ CAST(token AS tsquery))
        FROM json_array_elements_text(CAST(:tokens AS json)) WITH ORDINALITY AS given (token, place) ORDER BY place
    """),
}


def add(connection: Connection, documents: Mapping[int, Document]) -> None:
    if documents:
        connection.execute(_ADD[connection.dialect.name], _rows(documents))


def remove(connection: Connection, documents: Mapping[int, Document]) -> None:
    """The documents must be as they were added."""
    if documents:
        connection.execute(_REMOVE[connection.dialect.name], _rows(documents))


def has(connection: Connection, number: int, document: Document) -> bool:
    """Judged by its first term."""
    first = document._replace(terms=document.terms[:1], strengths=document.strengths[:1])
    return not len(first.terms) or bool(connection.scalar(_HAS[connection.dialect.name], *_rows({number: first})))


def holders(connection: Connection, terms: Keys) -> list[tuple[Numbers, Numbers]]:
    """For each term, the entries that hold it weakly and strongly."""
    tokens = _tokens(terms.repeat(2), np.tile([False, True], len(terms))).split()
    if connection.dialect.name == "postgresql":
        # The planner cannot know that reading a row's tsvector costs more than the whole lookup.
        connection.exec_driver_sql("SET LOCAL enable_seqscan = off")
    found = connection.scalars(_HOLDERS[connection.dialect.name], {"tokens": orjson.dumps(tokens).decode()})
    numbers = list(map(numbers_in, found))
    return list(zip(numbers[::2], numbers[1::2], strict=True))


def numbers_in(listed: str | None) -> Numbers:
    """Of one aggregated string, which is many times as quick to fetch as a row for each number."""
    return np.fromstring(listed or "", dtype=np.int64, sep=" ")


def compact(connection: Connection) -> None:
    """FTS5 only marks what is deleted. PostgreSQL's table is written anew by VACUUM FULL."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("INSERT INTO postings (postings) VALUES ('optimize')")


def _rows(documents: Mapping[int, Document]) -> list[dict[str, object]]:
    # FTS5 flushes its buffer whenever a number is lower than the one before.
    return [
        {"number": number, "tokens": _tokens(documents[number].terms, documents[number].strengths >= _STRONG_FROM)}
        for number in sorted(documents)
    ]


def _tokens(terms: Keys, strong: NDArray[np.bool_]) -> str:
    letters = np.full((len(terms), 10), ord(" "), dtype=np.uint8)
    letters[:, :8] = np.frombuffer(terms.astype(">u4").tobytes().hex().encode(), dtype=np.uint8).reshape(-1, 8)
    letters[:, 8] = np.where(strong, ord("s"), ord("w"))
    return letters.tobytes()[:-1].decode()
