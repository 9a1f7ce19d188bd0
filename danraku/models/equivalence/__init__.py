"""Whether two sentences say the same thing.

`compare` accepts any text and gives one verdict for each pair, the same alone and in a batch. A sentence is analysed
once while it stays among the last thousand. A text longer than `LONGEST_SENTENCE` is no sentence: it is equivalent to
an exact copy and to nothing else.
"""

from collections.abc import Iterable, Iterator
from itertools import islice

from danraku.models.equivalence.relations import (
    LONGEST_SENTENCE,
    METHODS,
    RELATIONS,
    Context,
    Method,
    Relation,
    Sentence,
    Verdict,
    locate,
)

__all__ = ["LONGEST_SENTENCE", "METHODS", "Context", "Method", "Relation", "Sentence", "Verdict", "compare", "locate"]

_BATCH = 256


def compare(pairs: Iterable[tuple[str | Sentence, str | Sentence]], method: Method = "default") -> list[Verdict]:
    """The first sentence of a pair is the earlier. Only the paper's models read a sentence's context."""
    if method not in METHODS:
        raise ValueError(f"no method {method!r}: choose from {', '.join(METHODS)}")
    remaining = ((_sentence(a), _sentence(b)) for a, b in pairs)
    verdicts: list[Verdict] = []
    while batch := list(islice(remaining, _BATCH)):
        judged = _judge([pair for pair in batch if _fits(*pair)], method)
        verdicts += (next(judged) if _fits(a, b) else _by_identity(a, b) for a, b in batch)
    return verdicts


def _judge(pairs: list[tuple[Sentence, Sentence]], method: Method) -> Iterator[Verdict]:
    if method == "default":
        from danraku.models.equivalence import default

        relations, table = default.judge(pairs)
    else:
        from danraku.models.equivalence import paper

        relations, table = paper.judge(pairs, method)
    for relation, row in zip(relations.tolist(), table.round(4).tolist(), strict=True):
        yield Verdict(RELATIONS[relation], row[relation], dict(zip(RELATIONS, row, strict=True)))


def _sentence(given: str | Sentence) -> Sentence:
    return Sentence(given) if isinstance(given, str) else given


def _fits(a: Sentence, b: Sentence) -> bool:
    return max(len(a.text), len(b.text)) <= LONGEST_SENTENCE


def _by_identity(a: Sentence, b: Sentence) -> Verdict:
    relation: Relation = "equivalent" if a.text == b.text else "other"
    return Verdict(relation, 1.0, {each: float(each == relation) for each in RELATIONS})
