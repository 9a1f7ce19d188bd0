"""The one way from Messages to Records: zones, breaks, layout, key sentence. Every entrance calls it.

It does no I/O once the model is loaded, may be shared between threads, and gives a message the same record alone
or in any batch.
"""

import re
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from danraku.errors import UsageError
from danraku.filters.judge import Judge, Judgement
from danraku.filters.key_sentence import mark_key_sentences
from danraku.filters.layout import Layout, lay_out
from danraku.filters.methods import DEFAULT_THRESHOLD, METHODS, Method
from danraku.filters.record import SCHEMA_VERSION, Correction, Record
from danraku.filters.zones import document_of
from danraku.mail.message import Message
from danraku.models.text_model import TextModel
from danraku.models.weights import shipped_version

_KANA = re.compile("[ぁ-ゖァ-ヺｦ-ﾝ]")
_ENGLISH = re.compile(r"\b(?:[Tt]he|and|you|[Tt]his|that|with|have|not|for|it|can|[Tt]hanks|[Pp]lease|[Hh]ow)\b")


class Normalizer:
    def __init__(
        self, *, method: Method = "default", threshold: float = DEFAULT_THRESHOLD, model: Path | TextModel | None = None
    ) -> None:
        if method not in METHODS:
            raise UsageError(f"unknown method {method!r}: choose from {', '.join(METHODS)}")
        if not 0 <= threshold <= 1:
            raise UsageError(f"threshold {threshold} is not between 0 and 1")
        self.method = method
        self.threshold = threshold
        self.model = model if isinstance(model, TextModel) else TextModel.load(model)
        self.judge = Judge(self.model, method, threshold)

    @property
    def version(self) -> str:
        """Changes whenever the same mail could get another record."""
        return f"{self.model.version}{shipped_version():08x}-{self.method}-{self.threshold:g}"

    def records(
        self, messages: Sequence[Message], corrections: Sequence[Correction | None] | None = None
    ) -> list[Record]:
        records = self.laid_out(messages, corrections or ())
        mark_key_sentences(records, self.model.key)
        return records

    def laid_out(self, messages: Sequence[Message], corrections: Sequence[Correction | None]) -> list[Record]:
        """Records that lack only their key sentence."""
        documents = [document_of(message) for message in messages]
        judgements = self.judge.judge(list(zip_longest(documents, corrections)))
        return list(map(_record, messages, [document.lines for document in documents], judgements))


def _language(message: Message, layout: Layout) -> str | None:
    """Of the author's own words where they tell, else of the subject and the body."""
    own = layout.segments[0]["text"] if layout.segments else ""
    for text in (own, message.topic, message.body):
        if not text.isascii() and _KANA.search(text, 0, 4000):
            return "ja"
        if _ENGLISH.search(text, 0, 4000):
            return "en"
    return None


def _record(message: Message, lines: list[str], judgement: Judgement) -> Record:
    layout = lay_out(lines, judgement.blocks, {each["line"] for each in judgement.breaks if each["joined"]})
    return {
        "schema": SCHEMA_VERSION,
        "id": message.id,
        "message_id": message.message_id,
        "in_reply_to": message.in_reply_to,
        "references": message.references,
        "list_id": message.list_id,
        "subject": message.subject,
        "topic": message.topic,
        "from": message.sender,
        "date": message.date,
        "url": message.url,
        "automatic": message.automatic,
        "language": _language(message, layout),
        "charset": message.charset,
        "attachments": message.attachments,
        "defects": message.defects,
        "body": message.body,
        "zones": layout.zones,
        "breaks": judgement.breaks,
        "paragraphs": layout.paragraphs,
        "text": "\n\n".join([segment["text"] for segment in layout.segments]),
        "segments": layout.segments,
        "key": None,
        "key_sentence": None,
    }
