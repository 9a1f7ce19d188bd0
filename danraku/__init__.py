"""Merges the over-split paragraphs of mail, and strips its quotes and signatures.

>>> import danraku
>>> danraku.normalize(b"Subject: Lunch\\n\\nShall we meet at noon?\\n")["text"]
'Shall we meet at noon?'
"""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from danraku.errors import DanrakuError, LimitError
from danraku.filters.methods import DEFAULT_THRESHOLD, Method
from danraku.filters.record import Record

if TYPE_CHECKING:
    from pathlib import Path

__all__ = ["DanrakuError", "LimitError", "Method", "Record", "normalize", "normalize_many"]


def normalize(
    raw: bytes, *, method: Method = "default", threshold: float = DEFAULT_THRESHOLD, model: "Path | None" = None
) -> Record:
    """The record of one mail; a digest counts as one. Damage is listed in `defects`, and only LimitError is raised."""
    # Imported here so that commands which need no model start without NumPy.
    from danraku.filters.pipeline import Normalizer
    from danraku.mail.parse import parse_message

    return Normalizer(method=method, threshold=threshold, model=model).records([parse_message(raw)])[0]


def normalize_many(
    raws: Iterable[bytes],
    *,
    method: Method = "default",
    threshold: float = DEFAULT_THRESHOLD,
    model: "Path | None" = None,
) -> Iterator[Record]:
    """Records in input order, streamed, and several times as fast as `normalize` on each.

    A digest gives a record for each mail in it. A mail past a limit gives a record with no body, whose `defects` name
    the limit, so that the rest goes on.
    """
    from danraku.filters.pipeline import Normalizer
    from danraku.mail.message import Message
    from danraku.mail.parse import parse_messages
    from danraku.parallel import batches

    normalizer = Normalizer(method=method, threshold=threshold, model=model)
    for batch in batches(raws, len):
        messages = []
        for raw in batch:
            try:
                messages += parse_messages(raw)
            except LimitError as error:
                messages.append(Message("", defects=[f"refused: {error}"]))
        yield from normalizer.records(messages)
