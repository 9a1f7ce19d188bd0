"""The id of a passing mail: the one under which the knowledge base stores it."""

from danraku.errors import LimitError
from danraku.mail.identity import unparsed_id
from danraku.mail.parse import parse_message

NO_ID = "unknown"
"""Stands in for an id that could not be had in time, so that one that came with the mail is never the first."""


def id_of(raw: bytes) -> str:
    try:
        return parse_message(raw).id
    except LimitError:
        return unparsed_id(raw)


class Tagger:
    __call__ = staticmethod(id_of)
