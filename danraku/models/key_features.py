"""What the key sentence model sees of each sentence: its wording, its place, and what it shares with the subject."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from danraku.models.arrays import changes, run_bounds
from danraku.models.lines import term_uses, terms_in
from danraku.models.network import Bag, Context, Rows, around, stack_measures
from danraku.models.units import Units
from danraku.models.zone_features import closeness, size


@dataclass(slots=True)
class Candidates:
    """The sentences of one message that may be its key. There is at least one."""

    topic: str
    is_reply: bool
    sentences: list[str]
    paragraphs: list[int]
    """For each sentence, the number of its paragraph."""


def key_rows(messages: Sequence[Candidates]) -> Rows:
    units = Units([sentence for each in messages for sentence in each.sentences])
    message = np.repeat(np.arange(len(messages)), [len(each.sentences) for each in messages])
    paragraph = np.array([number for each in messages for number in each.paragraphs])
    index = np.arange(len(message))
    starts = changes(message)
    first, last = run_bounds(starts)
    paragraph_first, paragraph_last = run_bounds(starts | changes(paragraph))
    in_topic = units.count_by_line(terms_in([each.topic for each in messages], units, message))
    most_in_topic = np.maximum.reduceat(in_topic, np.flatnonzero(starts))[message]
    on_topic = np.cumsum(in_topic > 0, dtype=np.intp) - (in_topic > 0)
    at = np.arange(len(units.kind))
    first_use, last_use = term_uses(units, message)
    terms = units.count_by_line(units.is_term)
    kinds = units.characters_by_kind()
    length = kinds.sum(axis=1)
    asks = units.count_by_line(units.character == ord("?")) > 0
    asked = np.cumsum(asks, dtype=np.intp) - asks
    measures: list[NDArray[np.generic]] = [
        *(closeness(count) for count in (index - first, last - index, paragraph, paragraph[last] - paragraph)),
        *(size(count) for count in (index - first, last - first, length, terms, in_topic)),
        index == paragraph_first,
        index == paragraph_last,
        in_topic / (terms + 1),
        in_topic / (most_in_topic + 0.5),
        closeness(terms),
        in_topic == most_in_topic,
        (in_topic > 0) & (on_topic == on_topic[first]),
        np.minimum(length / (np.array([len(each.topic) for each in messages])[message] + 1), 4) / 2,
        *(units.count_by_line(recurs) / (terms + 1) for recurs in (first_use < at, last_use > at)),
        kinds / (length[:, None] + 1),
        asks,
        asked > asked[first],
        np.array([each.is_reply for each in messages])[message],
    ]
    bags = [
        Bag(units.grams[:3], units.count),
        Bag(units.edge(units.start, units.end, 4, 2)),
        Bag(units.edge(units.start, units.end, 8, 0, backwards=True)),
    ]
    return Rows(bags, stack_measures(measures), [Context(message, around(message)), Context(message, [], [starts])])
