"""Mail counts as the bars of a chart. Pure."""

from collections import Counter
from collections.abc import Mapping
from datetime import date, timedelta
from typing import NamedTuple

_DAYS = 92
_MOST_MONTHS = 360
_FIRST_MAIL = date(1971, 1, 1)


class Bar(NamedTuple):
    label: str
    value: int
    last_day: date


def plausible(days: Mapping[date, int]) -> dict[date, int]:
    """Without the dates that only a wrong clock gives."""
    tomorrow = date.today() + timedelta(1)
    return {day: count for day, count in days.items() if _FIRST_MAIL <= day <= tomorrow}


def by_day(days: Mapping[date, int], until: date | None) -> list[Bar]:
    if not days:
        return []
    last = max(min(until or date.max, max(days)), min(days))
    shown = (last - timedelta(back) for back in reversed(range(_DAYS)))
    return [Bar(day.isoformat(), days.get(day, 0), day) for day in shown]


def by_month(days: Mapping[date, int]) -> list[Bar]:
    """Nothing, if `by_day` shows it all."""
    if not days or (max(days) - min(days)).days < _DAYS:
        return []
    months: Counter[int] = Counter()
    for day, count in days.items():
        months[day.year * 12 + day.month - 1] += count
    ends = {n: date((n + 1) // 12, (n + 1) % 12 + 1, 1) - timedelta(1) for n in range(min(months), max(months) + 1)}
    return [Bar(f"{end:%Y-%m}", months[month], end) for month, end in ends.items()][-_MOST_MONTHS:]
