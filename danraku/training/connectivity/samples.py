"""Labelled breaks as the paper's methods see them. Zones and key sentences come from the labels, never from a model."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from danraku.filters.paper_breaks import own_sentences
from danraku.filters.record import ZoneRun
from danraku.knowledge.quotes import fold
from danraku.models.connectivity.sentence import Gap, Sentence
from danraku.models.tokenizer import Tokenizer
from danraku.training.labels import Example, marked_lines

_SHORTEST_HALF = 8


class Sample(NamedTuple):
    gap: Gap
    joined: bool
    beside_key: bool
    """Whether the break is just above or just below the key sentence."""
    group: str
    """Samples of one group never stand on both sides of a split."""


def samples_of(example: Example, tokenizer: Tokenizer, replies: Sequence[Example] = ()) -> list[Sample]:
    blocks = list(_blocks(example))
    sentences, starts = own_sentences(example.message.body.split("\n"), blocks, tokenizer)
    quoted = _quoted(sentences, replies)
    verdicts = example.label.get("breaks", {})
    key_first, key_last = example.label.get("key") or (0, 0)
    return [
        Sample(
            Gap(sentences, starts[line], quoted),
            verdicts[line] == "join",
            line == key_first or above == key_last,
            example.thread,
        )
        for (_, above, _), (line, _, _) in pairwise(blocks)
        if line in verdicts and starts.get(line)
    ]


def question_samples(examples: Sequence[Example], tokenizer: Tokenizer) -> list[Sample]:
    """Of the paper's kind of mail: questions that open a thread and have a reply. So a group is one mail."""
    replies = defaultdict(list)
    for example in examples:
        replies[example.message.in_reply_to].append(example)
    return [
        sample
        for example in examples
        if example.label.get("act") == "question"
        and example.message.message_id == example.thread
        and example.thread in replies
        for sample in samples_of(example, tokenizer, replies[example.thread])
    ]


def _blocks(example: Example) -> Iterator[ZoneRun]:
    first = 1
    for zone, run in groupby(line.zone for line in marked_lines(example)):
        end = first + len(list(run))
        if zone:
            yield first, end - 1, zone
        first = end


def _quoted(sentences: Sequence[Sentence], replies: Sequence[Example]) -> frozenset[int]:
    """Half of a long sentence is enough: people quote by the line."""
    quotes = fold("".join(line.text for reply in replies for line in marked_lines(reply) if line.zone == "quote"))

    def is_quoted(sentence: Sentence) -> bool:
        text = fold(sentence.text)
        half = len(text) // 2
        return any(
            part and part in quotes for part in ((text[:half], text[half:]) if half >= _SHORTEST_HALF else (text,))
        )

    return frozenset(index for index, sentence in enumerate(sentences) if quotes and is_quoted(sentence))
