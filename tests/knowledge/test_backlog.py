import os
import re
import signal
import threading

import pytest

from danraku.knowledge import analysis, backlog, changes, intake, overview, reads, refresh
from danraku.knowledge.bulk import Bulk
from danraku.knowledge.store import Store
from danraku.mail import limits, parse
from tests.knowledge.mails import (
    ANSWER,
    LIST,
    QUESTION,
    THANKS,
    add,
    apply,
    contents,
    deliver,
    id_of,
    ingest,
    mail,
    normalizer,
    work,
)

TOO_LONG = mail("long", "x\n" * (limits.MAX_LINES + 1), by="eve")


def claimed(store, worker, **options):
    return [task.id for task in backlog.claim(store, worker, **options)]


def test_a_lease_keeps_other_workers_off_until_it_runs_out(store):
    add(store, QUESTION, ANSWER, THANKS)
    assert claimed(store, "one", limit=2) == [id_of(QUESTION), id_of(ANSWER)]
    assert claimed(store, "two", lease=-1) == [id_of(THANKS)]
    assert claimed(store, "three") == [id_of(THANKS)]
    assert claimed(store, "four") == []
    assert overview.queue(store).backlog == 3


def test_a_mail_that_crashes_workers_is_set_aside_and_its_batch_is_not(store):
    add(store, QUESTION, ANSWER, THANKS)
    crashes = 0
    while tasks := backlog.claim(store, "worker"):
        if id_of(ANSWER) in [task.id for task in tasks]:
            backlog.release(store, "worker", blame=True)
            crashes += 1
        else:
            analysis.analyse(store, normalizer(), tasks)
    assert crashes == backlog.MOST_ATTEMPTS
    assert [each.id for each in backlog.set_aside(store)] == [id_of(ANSWER)]
    assert reads.raw_mail(store, id_of(ANSWER)) == ANSWER
    counts = overview.counts(store)
    assert (counts.mails, counts.messages, counts.backlog, counts.set_aside) == (3, 2, 0, 1)

    Bulk(store, normalizer()).reprocess(outdated_only=True)
    assert (overview.counts(store).messages, backlog.set_aside(store)) == (3, [])


def test_a_worker_that_was_stopped_costs_its_mail_no_attempt(store):
    add(store, QUESTION, ANSWER)
    for _ in range(2 * backlog.MOST_ATTEMPTS):
        assert len(claimed(store, "worker")) == 2
        backlog.release(store, "worker", blame=False)


def test_a_mail_past_a_limit_is_kept_raw_and_named(store):
    deliver(store, QUESTION, TOO_LONG, TOO_LONG)
    (aside,) = backlog.set_aside(store)
    assert "text length limit" in aside.reason
    assert reads.raw_mail(store, aside.id) == TOO_LONG
    assert overview.counts(store).messages == 1


def test_ingest_names_the_input_that_it_sets_aside(store):
    problems = []
    summary = ingest(store, QUESTION, TOO_LONG, ANSWER, problems=problems)
    assert [str(problem).split(":")[0] for problem in problems] == ["mail 2"]
    assert (summary.new, summary.analysed.recorded) == (3, 2)


@pytest.mark.parametrize("stage", ["records", "threads"])
def test_an_error_sets_one_mail_aside_without_quoting_it(store, monkeypatch, stage):
    owner, name = (type(normalizer()), "records") if stage == "records" else (refresh, "read_threads")
    original = getattr(owner, name)

    def fragile(*arguments):
        if "duplex" in repr(arguments):
            raise ValueError("secret duplex")
        return original(*arguments)

    monkeypatch.setattr(owner, name, fragile)
    deliver(store, QUESTION, ANSWER, THANKS)
    (aside,) = backlog.set_aside(store)
    assert aside.id == id_of(ANSWER)
    assert aside.reason.startswith("ValueError in") and "secret" not in aside.reason
    assert set(apply(changes.messages(store))) == {id_of(QUESTION), id_of(THANKS)}


@pytest.mark.parametrize(("stage", "jobs"), [("parsing", 1), ("records", 1), ("records", 2), ("threads", 2)])
def test_ingest_goes_on_past_a_mail_that_kills_its_process(other, monkeypatch, stage, jobs):
    owner, name = {
        "parsing": (parse, "read_mime"),
        "records": (type(normalizer()), "records"),
        "threads": (refresh, "read_threads"),
    }[stage]
    original, deadly = getattr(owner, name), mail("deadly", "Why is it poison?", subject="Toner")

    def fragile(*arguments):
        if "poison" in repr(arguments):
            os.kill(os.getpid(), signal.SIGKILL)
        return original(*arguments)

    problems = []
    with monkeypatch.context() as patch:
        patch.setattr(owner, name, fragile)
        ingest(other, QUESTION, deadly, ANSWER, THANKS, jobs=jobs, problems=problems)
    assert [str(problem).rpartition(": ")[2] for problem in problems] == ["crashed or stalled a worker"]
    assert set(apply(changes.messages(other))) == {id_of(QUESTION), id_of(ANSWER), id_of(THANKS)}

    Bulk(other, normalizer()).reprocess(outdated_only=True)
    assert (len(apply(changes.messages(other))), backlog.set_aside(other)) == (4, [])


def test_ingest_goes_on_past_a_mail_that_stalls_its_process(other, monkeypatch):
    read_mime = parse.read_mime

    def stalling(*arguments):
        if "poison" in repr(arguments):
            # Only the stalled call has little patience, so that a slow machine fails no other.
            if signal.getitimer(signal.ITIMER_PROF)[0]:
                signal.setitimer(signal.ITIMER_PROF, 0.01)
            re.fullmatch("(a+)+b", "a" * 27)
        return read_mime(*arguments)

    problems = []
    monkeypatch.setattr(parse, "read_mime", stalling)
    ingest(other, QUESTION, mail("slow", "Why is it poison?", subject="Toner"), ANSWER, jobs=1, problems=problems)
    assert [str(problem).rpartition(": ")[2] for problem in problems] == ["crashed or stalled a worker"]
    assert set(apply(changes.messages(other))) == {id_of(QUESTION), id_of(ANSWER)}


def test_an_unparsed_mail_ends_under_its_real_id(store, other):
    digest = b"Subject: Digest\nList-Id: <users.example.org>\nContent-Type: multipart/digest; boundary=b\n\n"
    digest += b"".join(b"--b\n\n" + raw + b"\n" for raw in (ANSWER, THANKS)) + b"--b--\n"
    intake.add(store, [intake.unparsed(QUESTION), intake.unparsed(digest, ["digest.example.org"])])
    work(store)
    deliver(other, QUESTION)
    add(other, ANSWER, THANKS, lists=["digest.example.org"])
    work(other)
    assert contents(store) == contents(other)
    assert overview.counts(store).mails == 3


def test_a_result_for_a_copy_that_has_been_replaced_is_dropped(store):
    add(store, mail("q", list_id=None))
    tasks = backlog.claim(store, "slow")
    add(store, mail("q"))
    assert analysis.analyse(store, normalizer(), tasks).recorded == 0
    work(store)
    assert reads.message(store, tasks[0].id)["list_id"] == LIST


def test_concurrent_writers_and_workers_lose_nothing_and_the_cursor_skips_nothing(store, other):
    raws = [mail(f"q{n}", f"How do I print page {n}?", hour=n, subject=f"Page {n}") for n in range(12)]
    raws += [mail(f"a{n}", f"Use tray {n}.", by="bob", hour=20 + n, to=f"q{n % 12}") for n in range(36)]
    failures = []

    def host(number):
        try:
            with Store(store.location) as own:
                for raw in raws[number::3][::-1] + raws[:5]:
                    add(own, raw)
                    work(own, f"host {number}", limit=3)
        except Exception as error:
            failures.append(error)

    hosts = [threading.Thread(target=host, args=(number,)) for number in range(3)]
    for each in hosts:
        each.start()
    copies, cursors, running = [{}, {}, {}], [0, 0, 0], True
    while running:
        running = any(each.is_alive() for each in hosts)
        for number, export in enumerate((changes.messages, changes.entries, changes.chunks)):
            rows = list(export(store, cursors[number]))
            apply(rows, copies[number])
            cursors[number] = rows[-1]["cursor"] if rows else cursors[number]
        hosts[0].join(0.03)
    ingest(other, *raws)
    assert failures == []
    assert copies == contents(store) == contents(other)
