"""The one way from Messages to Records: zones, breaks, layout, key sentence. Every entrance calls it.

It does no I/O once the model is loaded, may be shared between threads, and gives a message the same record alone
or in any batch.
"""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from danraku.errors import UsageError
from danraku.filters.key_sentence import mark_key_sentences
from danraku.filters.layout import Layout, lay_out
from danraku.filters.methods import DEFAULT_THRESHOLD, METHODS, Method
from danraku.filters.record import SCHEMA_VERSION, Break, Correction, Record, ZoneRun
from danraku.filters.zones import blocks_by_message, choose_zones, correct_zones, document_of
from danraku.mail.message import Message
from danraku.models.break_features import break_rows, find_breaks
from danraku.models.lines import Document, Lines
from danraku.models.network import Floats, sigmoid, softmax
from danraku.models.text_model import TextModel
from danraku.models.units import Indices
from danraku.models.zone_features import zone_rows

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

    @property
    def version(self) -> str:
        """Changes whenever the same mail could get another record."""
        return f"{self.model.version}-{self.method}-{self.threshold:g}"

    def records(
        self, messages: Sequence[Message], corrections: Sequence[Correction | None] | None = None
    ) -> list[Record]:
        records = self.laid_out(messages, corrections or ())
        mark_key_sentences(records, self.model.key)
        return records

    def laid_out(self, messages: Sequence[Message], corrections: Sequence[Correction | None]) -> list[Record]:
        """Records that lack only their key sentence."""
        documents = [document_of(message) for message in messages]
        records = []
        for message, document, blocks, breaks in zip(
            messages, documents, *self._judge(documents, corrections), strict=True
        ):
            joined = {each["line"] for each in breaks if each["joined"]}
            records.append(_record(message, lay_out(document.lines, blocks, joined), breaks))
        return records

    def zone_shares(self, lines: Lines) -> Floats:
        return softmax(self.model.zones.scores(zone_rows(lines)))

    def _judge(
        self, documents: list[Document], corrections: Sequence[Correction | None]
    ) -> tuple[list[list[ZoneRun]], list[list[Break]]]:
        if not any(any(map(str.strip, document.lines)) for document in documents):
            return [[] for _ in documents], [[] for _ in documents]
        lines = Lines(documents)
        shares = self.zone_shares(lines)
        zones = choose_zones(lines, shares)
        correct_zones(lines, zones, corrections)
        blocks = blocks_by_message(lines, zones)
        return blocks, self._breaks(lines, zones, shares, blocks, corrections)

    def _breaks(
        self,
        lines: Lines,
        zones: Indices,
        shares: Floats,
        blocks: list[list[ZoneRun]],
        corrections: Sequence[Correction | None],
    ) -> list[list[Break]]:
        by_message: list[list[Break]] = [[] for _ in lines.documents]
        found = find_breaks(lines, zones)
        if not len(found.after):
            return by_message
        places = list(zip(lines.message[found.after].tolist(), lines.number[found.after].tolist(), strict=True))
        if self.method == "default":
            probabilities = sigmoid(self.model.breaks.scores(break_rows(lines, found, shares))[:, 0])
        else:
            from danraku.filters.paper_breaks import paper_probabilities

            bodies = [document.lines for document in lines.documents]
            probabilities = np.array(paper_probabilities(self.method, bodies, blocks, places))
        # Never quite 0 or 1, so that a threshold of 0 joins every break and one of 1 joins none.
        rounded = probabilities.astype(np.float64).round(3).clip(0.001, 0.999).tolist()
        for (message, line), probability in zip(places, rounded, strict=True):
            by_message[message].append(
                {"line": line, "joined": probability > self.threshold, "probability": probability}
            )
        for its_breaks, correction in zip(by_message, corrections, strict=False):
            for each in its_breaks:
                if correction and each["line"] in correction.joined:
                    each["joined"] = correction.joined[each["line"]]
                    each["probability"] = float(each["joined"])
        return by_message


def _language(message: Message, layout: Layout) -> str | None:
    """Of the author's own words where they tell, else of the subject and the body."""
    own = layout.segments[0]["text"] if layout.segments else ""
    for text in (own, message.topic, message.body):
        if _KANA.search(text, 0, 4000):
            return "ja"
        if _ENGLISH.search(text, 0, 4000):
            return "en"
    return None


def _record(message: Message, layout: Layout, breaks: list[Break]) -> Record:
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
        "breaks": breaks,
        "paragraphs": layout.paragraphs,
        "text": "\n\n".join([segment["text"] for segment in layout.segments]),
        "segments": layout.segments,
        "key": None,
        "key_sentence": None,
    }
