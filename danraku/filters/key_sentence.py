"""Finds the sentence that best states what a message asks, and the lines that it stands on."""

from collections.abc import Sequence

import numpy as np

from danraku.filters.record import Paragraph, Record, Span
from danraku.models.key_features import Candidates, key_rows
from danraku.models.network import Network

_AT_START, _AT_END = 24, 8
"""A long message says what it wants near one of its ends."""


def candidates_of(record: Record) -> Candidates | None:
    sentences: list[str] = []
    paragraphs: list[int] = []
    for number, paragraph in enumerate(record["paragraphs"]):
        sentences += paragraph["sentences"]
        paragraphs += [number] * len(paragraph["sentences"])
    if not sentences:
        return None
    if len(sentences) > _AT_START + _AT_END:
        del sentences[_AT_START:-_AT_END], paragraphs[_AT_START:-_AT_END]
    return Candidates(record["topic"], bool(record["in_reply_to"] or record["references"]), sentences, paragraphs)


def mark_key_sentences(records: Sequence[Record], network: Network) -> None:
    found = [(record, each) for record in records if (each := candidates_of(record))]
    if not found:
        return
    scores = network.scores(key_rows([each for _, each in found]))[:, 0]
    counts = np.array([len(each.sentences) for _, each in found])
    starts = np.cumsum(counts) - counts
    best = np.flatnonzero(scores == np.repeat(np.maximum.reduceat(scores, starts), counts))
    for (record, each), index in zip(found, (best[np.searchsorted(best, starts)] - starts).tolist(), strict=True):
        record["key_sentence"] = sentence = each.sentences[index]
        paragraph = record["paragraphs"][each.paragraphs[index]]
        record["key"] = sentence_lines(record["body"].split("\n", paragraph["lines"][1]), paragraph, sentence)


def sentence_lines(lines: list[str], paragraph: Paragraph, sentence: str) -> Span:
    """Walks the paragraph's lines along its text, which holds each of them with only white space between."""
    number, last = paragraph["lines"]
    if number == last:
        return number, last
    text = paragraph["text"]
    start = text.find(sentence)
    position = first = 0
    while True:
        line = lines[number - 1].strip()
        position = text.find(line, position) + len(line)
        if position > start:
            first = first or number
            if position >= start + len(sentence) or number == last:
                return first, number
        number += 1
