"""Two daemons on one PostgreSQL knowledge base. DANRAKU_LONG=1 runs the long form."""

import json
import re
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

from danraku.errors import TemporaryError
from danraku.knowledge import changes, overview
from danraku.knowledge.store import Store
from danraku.mail.parse import parse_message
from tests.daemon.harness import Daemon, danraku, list_mail, wait_for
from tests.daemon.load import Load
from tests.postgres import postgres, postgres_url  # noqa: F401
from tests.requirements import LONG

THINGS = ("printer", "scanner", "mailer", "editor", "backup", "calendar", "proxy")


def conversations():
    """Threads of a question, an answer and thanks, without end. Over two daemons they arrive in any order."""
    for number in range(1_000_000):
        thing = f"{THINGS[number % len(THINGS)]} {number}"
        posts = (
            ("ann", f"My {thing} fails with error E{number}.\r\n\r\nHow can I make it start?"),
            ("bob", f"> How can I make it start?\r\n\r\nDelete the cache of {thing} and restart it."),
            ("ann", "Thanks, that solved it. It works now."),
        )
        for place, (author, text) in enumerate(posts):
            reply = [f"In-Reply-To: <{number}.{place - 1}@example.org>"] if place else []
            raw = list_mail(f"{number}.{place}", f"{text}\r\n".encode(), *reply)
            raw = raw.replace(f"Printing {number}.{place}".encode(), f"{'Re: ' * bool(place)}{thing}".encode())
            date = format_datetime(datetime(2025, 1, 1, tzinfo=UTC) + timedelta(hours=number + 2 * place))
            yield re.sub(rb"Date: [^\r]*", f"Date: {date}".encode(), raw.replace(b"ann@", f"{author}@".encode()))


def by_id(rows):
    return {row["id"]: {name: value for name, value in row.items() if name != "cursor"} for row in rows}


def exported(kind, db):
    return by_id(map(json.loads, danraku("export", kind, "--db", db, check=True).stdout.splitlines()))


def follow(store, finished):
    """What a reader gets who only ever asks for the rows after its last cursor."""
    rows, cursor = [], 0
    while True:
        is_last = finished.wait(0.1)
        try:
            for row in changes.messages(store, cursor):
                rows.append(row)
                cursor = row["cursor"]
        except TemporaryError:
            continue
        if is_last:
            return rows


def test_one_is_killed_and_the_database_restarts(tmp_path, postgres, postgres_url):  # noqa: F811
    def daemon(name):
        (tmp_path / name).mkdir()
        return Daemon(tmp_path / name, "smtp", db=postgres_url, environment={"STATE_DIRECTORY": str(tmp_path / name)})

    finished, step = threading.Event(), 200 if LONG else 30
    with daemon("a") as first, daemon("b") as second, Store(postgres_url) as store, ThreadPoolExecutor() as threads:
        reader = threads.submit(follow, store, finished)
        try:
            with Load(first.ports["smtp"], second.ports["smtp"], clients=2, pause=0.1, mails=conversations()) as load:
                for _ in range(5 if LONG else 1):
                    wait_for(lambda: all(each.metric("danraku_done_total", job="analyse") for each in (first, second)))
                    load.wait_for_more(step)
                    first.kill(workers_too=True)
                    load.wait_for_more(step)
                    postgres.stop()
                    try:
                        first.start()
                        load.wait_for_more(step)
                    finally:
                        postgres.start()
                    load.wait_for_more(step)
            wait_for(
                lambda: not list(tmp_path.rglob("*.segment")) and not overview.queue(store).backlog,
                600 if LONG else None,
            )
        finally:
            finished.set()
        followed = reader.result()
        stored = first.raws()

    assert set(load.acknowledged.values()) == {first.ports["smtp"], second.ports["smtp"]}
    assert set(stored) >= load.acknowledged.keys()
    assert len({parse_message(raw).message_id for raw in stored}) == len(stored)
    messages = exported("messages", postgres_url)
    assert len(messages) == len(stored)
    assert by_id(json.loads(json.dumps(followed))) == messages

    (tmp_path / "mail").mkdir()
    for number, raw in enumerate(stored):
        (tmp_path / f"mail/{number}.eml").write_bytes(raw)
    danraku("ingest", tmp_path / "mail", "--db", tmp_path / "single.db", "--jobs=1", check=True)
    assert messages == exported("messages", tmp_path / "single.db")
    entries = exported("qa", postgres_url)
    assert any(entry["answers"] for entry in entries.values())
    assert entries == exported("qa", tmp_path / "single.db")
    print(f"{len(load.acknowledged)} acknowledged, {len(stored)} stored, {len(entries)} entries")
