from danraku.filters.pipeline import Normalizer
from danraku.filters.record import zones_by_line
from danraku.mail.message import Message


def record_of(body, correction=None, *, reply=False, **options):
    message = Message(body, in_reply_to="parent@example.org" if reply else None)
    return Normalizer(**options).records([message], [correction])[0]


def zone_of(record, part):
    """The zone of the first line that holds `part`."""
    number = next(number for number, line in enumerate(record["body"].split("\n"), 1) if part in line)
    return zones_by_line(record["zones"])[number]
