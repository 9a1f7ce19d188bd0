"""The model's reasons for one stored break, in the page's language."""

import re

from danraku.filters.pipeline import Normalizer
from danraku.filters.reasons import Reason, break_reasons
from danraku.filters.record import Correction
from danraku.knowledge.reads import StoredMessage
from danraku.mail.message import Message
from danraku.models.break_features import Evidence
from danraku.web.wording import Language, say

_JAPANESE = {
    Evidence.OPENING: "後ろの文が「{}」で始まる",
    Evidence.ENDING: "前の文が「{}」で終わる",
    Evidence.ABOVE: "前の段落の言葉づかい",
    Evidence.BELOW: "後ろの段落の言葉づかい",
    Evidence.ZONES: "{}のあとに{}が続く",
    Evidence.LENGTH: "ふたつの段落の長さ",
    Evidence.PLACE: "メールの中での位置",
    Evidence.LAYOUT: "空行、字下げ、書き出しの形",
    Evidence.TERMS: "前後の段落に共通する語の多さ",
}
_PATTERNS = {evidence: re.compile(re.sub(r"\\\{\w+\\\}", "(.*)", re.escape(evidence.value))) for evidence in _JAPANESE}
_LONGEST_BODY = 50_000


def reasons_for(
    normalizer: Normalizer, record: StoredMessage, correction: Correction, line: int, language: Language
) -> list[Reason]:
    """None where they would not be the true ones: another model made the record, or a person has set its zones."""
    if record["model_version"] != normalizer.version or correction.zones or len(record["body"]) > _LONGEST_BODY:
        return []
    message = Message(
        record["body"],
        in_reply_to=record["in_reply_to"],
        references=record["references"],
        subject=record["subject"],
        topic=record["topic"],
        sender=record["from"],
    )
    found = dict(
        zip((each["line"] for each in record["breaks"]), break_reasons(normalizer, message, record), strict=True)
    )
    return [Reason(japanese(text) if language == "ja" else text, weight) for text, weight in found[line]]


def japanese(reason: str) -> str:
    for evidence, pattern in _PATTERNS.items():
        if match := pattern.fullmatch(reason):
            details = [say("ja", f"zone.{each}") if evidence is Evidence.ZONES else each for each in match.groups()]
            return _JAPANESE[evidence].format(*details)
    return reason
