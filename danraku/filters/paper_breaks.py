"""Judges breaks by the methods of Nishimura et al.: the cue cascade, the SVM and the maximum entropy model.

`bodies` has the lines of each message and `blocks` its runs of one zone with no blank line inside. A place is the index
of a message and the first line after a break that has own text on both sides. Results are in the order of `places`.
Time is linear in the text, and no message's result depends on another.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Literal

from danraku.filters.layout import lay_out
from danraku.filters.record import Zone, ZoneRun
from danraku.models.connectivity.cascade import judge
from danraku.models.connectivity.linear import Learner, Reason, shipped_model
from danraku.models.connectivity.sentence import Gap, Sentence
from danraku.models.tokenizer import Tokenizer, get_tokenizer

PaperMethod = Literal["cascade"] | Learner

# The paper knows no zones: greetings are sentences like any other, and so is each line of code.
_READ_AS: dict[Zone, Zone] = {"prose": "prose", "greeting": "prose", "closing": "prose", "list": "list", "code": "list"}


def paper_probabilities(
    method: PaperMethod,
    bodies: Sequence[list[str]],
    blocks: Sequence[Sequence[ZoneRun]],
    places: Iterable[tuple[int, int]],
) -> list[float]:
    """That each break should be joined. The cascade only decides, so it gives 0 or 1."""
    gaps = _gaps(bodies, blocks, places)
    if method == "cascade":
        return [float(judge(gap).joined) for gap in gaps]
    return list(map(shipped_model(method).probability, gaps))


def paper_reasons(
    method: PaperMethod,
    bodies: Sequence[list[str]],
    blocks: Sequence[Sequence[ZoneRun]],
    places: Iterable[tuple[int, int]],
) -> list[list[Reason]]:
    """Each break's strongest reasons, weighed in log-odds; the cascade has one, of 1 or -1. They quote mail text."""
    gaps = _gaps(bodies, blocks, places)
    if method == "cascade":
        return [[(verdict.reason, 1.0 if verdict.joined else -1.0)] for verdict in map(judge, gaps)]
    return list(map(shipped_model(method).reasons, gaps))


def own_sentences(
    lines: list[str], blocks: Iterable[ZoneRun], tokenizer: Tokenizer
) -> tuple[list[Sentence], dict[int, int]]:
    """The author's sentences, and for each line that starts a paragraph the index of its first one."""
    sentences: list[Sentence] = []
    starts = {}
    own = [(first, last, _READ_AS[zone]) for first, last, zone in blocks if zone in _READ_AS]
    for paragraph in lay_out(lines, own, joined=()).paragraphs:
        starts[paragraph["lines"][0]] = len(sentences)
        sentences += [Sentence(text, tokenizer) for text in paragraph["sentences"]]
    return sentences, starts


def _gaps(
    bodies: Sequence[list[str]], blocks: Sequence[Sequence[ZoneRun]], places: Iterable[tuple[int, int]]
) -> Iterator[Gap]:
    for message, its_places in groupby(places, itemgetter(0)):
        sentences, starts = own_sentences(bodies[message], blocks[message], get_tokenizer())
        for _, line in its_places:
            yield Gap(sentences, starts[line])
