"""The time in a Date or Received field. What is no possible time gives None."""

import re
from datetime import datetime

_MONTH_NAMES = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTHS = {name: f"{number:02}" for number, name in enumerate(_MONTH_NAMES, 1)}
_ZONES = {"JST": 9, "KST": 9, "CET": 1, "CEST": 2, "MET": 1, "MEST": 2, "BST": 1, "EET": 2, "EEST": 3, "MSK": 3}
_ZONES |= {"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_USUAL = re.compile(
    r"(?:\w\w\w, +)?(\d\d?) (\w\w\w) ((?:19[7-9]|20\d)\d) (\d\d:\d\d:[0-5]\d) ([+-]\d\d)([0-5]\d)", re.A
)
_CLOCK = r"(?a)(?<![\d+:])(\d\d?) ?: ?(\d\d?)(?: ?: ?(\d\d?)(?:\.\d+)?)?(?: ?([AP])M\b)?"
_OFFSET = r"(?a)([+-])(\d\d?):?([0-5]\d)?(?!\d)"
_NUMERIC_DAY = r"(?a)(\d{4}) ?[-/.] ?(\d\d?) ?[-/.] ?(\d\d?)"


def read_date(value: str) -> tuple[str, datetime] | None:
    """The time in ISO 8601 with the sender's offset, and the same as a datetime. No zone means UTC (RFC 5322 4.3)."""
    if (usual := _USUAL.match(value)) and (month := MONTHS.get(usual[2].lower())):
        day, _, year, clock, hours, minutes = usual.groups()
        text = f"{year}-{month}-{day:0>2}T{clock}{'+00' if hours == '-00' and minutes == '00' else hours}:{minutes}"
    else:
        text = _unusual(" ".join(value[:200].upper().split()))
    try:
        return text, datetime.fromisoformat(text)
    except ValueError:
        return None


def _unusual(value: str) -> str:
    """Obsolete RFC 822 forms, asctime, ISO 8601 and 2025/6/10, with comments anywhere."""
    zone = next((_ZONES[word] for word in re.findall("[A-Z]+", value) if word in _ZONES), 0)
    value = re.sub(r" ?\([^()]*\) ?", " ", value)
    clock = re.search(_CLOCK, value)
    if not clock:
        return ""
    before, after = value[: clock.start()], value[clock.end() :]
    offset = f"{zone:+03}:00"
    if match := re.search(_OFFSET, after):
        offset = f"{match[1]}{match[2]:0>2}:{match[3] or '00'}".replace("-00:00", "+00:00")
        after = after.replace(match[0], " ")
    if numeric := re.search(_NUMERIC_DAY, before):
        year, month, day = numeric.groups()
    else:
        names = (word[:3].lower() for word in re.findall("[A-Z]+", before))
        month = next((MONTHS[name] for name in names if name in MONTHS), "")
        day, year, *_ = *re.findall("[0-9]+", f"{before} {after}"), "", ""
    if not (month and year):
        return ""
    full_year = int(year) + (0 if len(year) > 3 else 2000 if int(year) < 50 else 1900)
    hour = int(clock[1]) % 12 + 12 * (clock[4] == "P") if clock[4] else int(clock[1])
    second = 59 if clock[3] == "60" else int(clock[3] or 0)
    if not 1900 <= full_year < 2100:
        return ""
    return f"{full_year}-{month:0>2}-{day:0>2}T{hour:02}:{clock[2]:0>2}:{second:02}{offset}"
