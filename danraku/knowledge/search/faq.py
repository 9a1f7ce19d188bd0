"""The most asked questions: entries grouped by their `duplicate_of` links.

Sure links, and those that a person has confirmed, chain: all that they reach is one question. A doubtful link does
not, or a few wrong ones would join half the archive. It only adds a question to a group that it is linked with.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Final

from sqlalchemy import select, union

from danraku.knowledge import reads
from danraku.knowledge.duplicates import links
from danraku.knowledge.entries import Entry
from danraku.knowledge.reads import EVERYTHING, Filter
from danraku.knowledge.schema import corrections, entries
from danraku.knowledge.store import Store

_SURE: Final = 0.7
_STATUSES: Final = ("solved", "answered", "open")


class Frequent(Entry):
    """The entry of a group that has the best answer: solved before answered, then the latest."""

    times_asked: int
    asked_as: list[str]
    """All of the group, oldest first, named as in `duplicate_of`."""
    asked_as_ids: list[str]


def most_asked(
    store: Store, which: Filter = EVERYTHING, *, offset: int = 0, limit: int = 20, mask: bool = True
) -> list[Frequent]:
    """Questions asked twice or more, the most often first. Only entries of the filter's lists and dates count.

    Its statuses select groups, by their best: `open` gives the questions that were never answered.
    """
    counted = Filter((), which.lists, which.after, which.before).conditions()
    # Not two INs joined by OR: once the links outgrow its work_mem, PostgreSQL would scan them for every entry.
    linked = entries.c.id.in_(union(select(links.c.id), select(links.c.earlier)))
    query = select(entries.c.id, entries.c.name, entries.c.status).where(linked, *counted)
    undone = select(corrections.c.id, corrections.c.target).where(
        corrections.c.kind == "duplicate", corrections.c.value == "no"
    )
    with store.reading() as connection:
        rows = connection.execute(query.order_by(entries.c.instant, entries.c.id)).all()
        places = {row[0]: place for place, row in enumerate(rows)}

        def among(pairs: Iterable[tuple[str, str]]) -> list[tuple[int, int]]:
            return [(places[one], places[other]) for one, other in pairs if one in places and other in places]

        found = connection.execute(
            select(links).order_by(links.c.probability.desc(), links.c.id, links.c.earlier)
        ).all()
        sure = among((id, earlier) for id, earlier, probability in found if probability >= _SURE)
        doubtful = among((id, earlier) for id, earlier, probability in found if probability < _SURE)
        groups = group(sure, doubtful, among(connection.execute(undone)))
        best = {min(each, key=lambda place: (_STATUSES.index(rows[place].status), -place)): each for each in groups}
        wanted = (place for place in best if not which.statuses or rows[place].status in which.statuses)
        shown = sorted(wanted, key=lambda place: (-len(best[place]), -best[place][-1]))[offset : offset + limit]
        return [
            {
                **entry,
                "times_asked": len(best[place]),
                "asked_as": [rows[each].name for each in best[place]],
                "asked_as_ids": [rows[each].id for each in best[place]],
            }
            for place, entry in zip(
                shown, reads.entries_in(connection, (rows[place].id for place in shown), mask=mask), strict=True
            )
        ]


def group(
    sure: Iterable[tuple[int, int]], doubtful: Collection[tuple[int, int]], apart: Iterable[tuple[int, int]]
) -> list[list[int]]:
    """Sorted groups of two or more. The links come surest first. No pair of `apart` shares a group."""
    groups: dict[int, set[int]] = {}
    foes: dict[int, set[int]] = defaultdict(set)
    for one, other in apart:
        foes[one].add(other)
        foes[other].add(one)

    def join(one: int, other: int) -> bool:
        small, large = sorted((groups.setdefault(one, {one}), groups.setdefault(other, {other})), key=len)
        if small is large or any(not large.isdisjoint(foes.get(each, ())) for each in small):
            return False
        large |= small
        groups.update(dict.fromkeys(small, large))
        return True

    for one, other in sure:
        join(one, other)
    neighbours: dict[int, list[int]] = defaultdict(list)
    for one, other in doubtful:
        neighbours[one].append(other)
        neighbours[other].append(one)
    # The best linked questions gather their neighbours first, and what has been gathered gathers nothing.
    settled: set[int] = set()
    for centre in sorted(neighbours, key=lambda each: (-len(groups.get(each, [each])) - len(neighbours[each]), each)):
        if centre not in settled:
            settled |= groups.get(centre, {centre})
            for other in neighbours[centre]:
                gathered = set() if other in settled else set(groups.get(other, {other}))
                if gathered and join(centre, other):
                    settled |= gathered
    return [sorted(each) for each in {id(each): each for each in groups.values()}.values() if len(each) > 1]
