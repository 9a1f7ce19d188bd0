"""Small mails, and ways to put them into a store and read all of it back."""

from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from functools import cache

from danraku.filters.pipeline import Normalizer
from danraku.knowledge import analysis, backlog, changes, intake
from danraku.knowledge.bulk import Bulk
from danraku.mail.inputs import RawMail
from danraku.mail.parse import parse_message

START = datetime(2024, 4, 1, 9, tzinfo=UTC)
LIST = "users.example.org"

normalizer = cache(Normalizer)


def mail(name, body="How do I print a page?", *, by="ann", hour=0, to=(), subject=None, list_id=LIST, headers=""):
    """`name` becomes the Message-ID, and `to` names the ancestors, the parent last."""
    to = [to] if isinstance(to, str) else to
    fields = {
        "From": f"{by.title()} <{by}@example.org>",
        "Subject": subject if subject is not None else "Re: Printing" if to else "Printing",
        "Date": hour is not None and format_datetime(START + timedelta(hours=hour)),
        "Message-ID": name and f"<{name}@example.org>",
        "In-Reply-To": to and f"<{to[-1]}@example.org>",
        "References": " ".join(f"<{each}@example.org>" for each in to),
        "List-Id": list_id and f"<{list_id}>",
        "Content-Type": "text/plain; charset=utf-8",
    }
    head = "".join(f"{field}: {value}\n" for field, value in fields.items() if value)
    return f"{headers}{head}\n{body}\n".encode()


QUESTION = mail("q", "The printer stops after the first page of every document.\nHow can I print all of the pages?")
ANSWER = mail("a", "You need to turn off the duplex option in the driver settings.", by="bob", hour=1, to="q")
THANKS = mail("t", "Thanks, that worked perfectly! The problem is solved.", hour=2, to=("q", "a"))


def id_of(raw):
    return parse_message(raw).id


def records_of(*raws):
    return normalizer().records([parse_message(raw) for raw in raws])


def add(store, *raws, lists=()):
    return intake.add(store, [each for raw in raws for each in intake.identify(raw, lists)])


def work(store, worker="worker", limit=200):
    while tasks := backlog.claim(store, worker, limit=limit):
        analysis.analyse(store, normalizer(), tasks)


def deliver(store, *raws):
    """As the daemon does."""
    added = add(store, *raws)
    work(store)
    return added


def ingest(store, *raws, jobs=0, problems=None):
    def fail(error):
        raise error

    inputs = [RawMail(f"mail {number}", raw, len(raw)) for number, raw in enumerate(raws, 1)]
    return Bulk(store, normalizer(), jobs, fail if problems is None else problems.append).ingest(inputs)


def apply(rows, copy=None):
    """What a reader of an export ends up with."""
    copy = {} if copy is None else copy
    for row in rows:
        if row.get("deleted"):
            copy.pop(row["id"], None)
        else:
            copy[row["id"]] = {name: value for name, value in row.items() if name != "cursor"}
    return copy


def contents(store):
    return [apply(export(store)) for export in (changes.messages, changes.entries, changes.chunks)]
