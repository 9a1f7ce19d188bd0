"""Reads the input of `danraku compare`. A bad line is yielded as an error in its place; a blank line is skipped."""

import io
import sys
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache

import orjson

from danraku.cli.output import report
from danraku.errors import DanrakuError, DataError, LimitError, MissingInputError
from danraku.models.equivalence import LONGEST_SENTENCE, Context, Sentence, locate

ContextOf = Callable[[str, str], Context | None]
"""Takes a sentence and the name of its message."""


def no_context(sentence: str, message: str) -> None:
    return None


@contextmanager
def stored_contexts(db: str) -> Iterator[ContextOf]:
    """A message that the knowledge base lacks is reported, and its sentence is compared without context."""
    from danraku.knowledge.reads import StoredMessage, find_messages
    from danraku.knowledge.store import Store

    @lru_cache(maxsize=256)
    def find(name: str) -> StoredMessage | None:
        if found := find_messages(store, name):
            return found[0]
        report(f"{store.name}: no message {name}; comparing without its context")
        return None

    def context_of(sentence: str, name: str) -> Context | None:
        message = find(name)
        return locate(sentence, message["body"], message["date"]) if message else None

    with Store(db) as store:
        yield context_of


def read_pairs(path: str, context_of: ContextOf) -> Iterator[tuple[Sentence, Sentence] | DanrakuError]:
    name = "standard input" if path == "-" else path
    try:
        file = open(sys.stdin.fileno() if path == "-" else path, "rb")  # noqa: SIM115
    except OSError as error:
        raise MissingInputError(f"{name}: {error.strerror}") from error
    encoding = "utf-16" if file.peek(2).startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else "utf-8-sig"
    # Bytes that are not UTF-8 become lone surrogates, which the JSON parser refuses.
    with io.TextIOWrapper(file, encoding, "replace" if encoding == "utf-16" else "surrogateescape") as lines:
        for number, line in enumerate(lines, 1):
            if line.strip():
                try:
                    row = _parse(line)
                except DataError as error:
                    yield type(error)(f"{name}: line {number}: {error}")
                else:
                    yield _sentence(row, "a", context_of), _sentence(row, "b", context_of)


def _parse(line: str) -> dict[str, str]:
    try:
        row = orjson.loads(line)
    except orjson.JSONDecodeError as error:
        raise DataError("not UTF-8 text" if "UTF-8" in error.msg else f"not JSON ({error.msg})") from None
    if not isinstance(row, dict):
        raise DataError('not an object with "a" and "b"')
    for side in "ab":
        if not isinstance(row.get(side), str):
            raise DataError(f'"{side}" must be a string')
        if len(row[side]) > LONGEST_SENTENCE:
            raise LimitError(f'"{side}" is longer than {LONGEST_SENTENCE} characters')
        if not isinstance(row.get(f"{side}_message"), str | None):
            raise DataError(f'"{side}_message" must be a string')
    return row


def _sentence(row: dict[str, str], side: str, context_of: ContextOf) -> Sentence:
    message = row.get(f"{side}_message")
    return Sentence(row[side], context_of(row[side], message) if message else None)
