"""Maildirs, and the outbox that their mail ends in."""

import json
import os
import shutil

import pytest

from danraku.daemon.watcher import Watcher
from danraku.knowledge import overview
from danraku.knowledge.store import Store
from danraku.mail.parse import parse_message
from tests.daemon.harness import Daemon, danraku, list_mail, private_mail, wait_for
from tests.requirements import LONG


def make_maildir(folder):
    for box in ("tmp", "new", "cur"):
        (folder / box).mkdir(parents=True)
    return folder


def deliver(maildir, name, raw=None, box="new", move=os.rename):
    raw = raw or list_mail(name)
    (maildir / "tmp" / name).write_bytes(raw)
    move(maildir / "tmp" / name, maildir / box / (name if box == "new" else f"{name}:2,S"))
    return raw


def snapshot(folder):
    return {path: (path.stat().st_ctime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}


def test_every_kind_of_delivery_reaches_the_outbox_and_forgetting_lasts(tmp_path):
    def wait_for_outbox():
        names = {f"{parse_message(raw).id}.{suffix}" for raw in mails for suffix in ("json", "txt")}
        wait_for(lambda: set(os.listdir(outbox)) == names)

    maildir, outbox = make_maildir(tmp_path / "Maildir"), tmp_path / "outbox"
    mails = [deliver(maildir, "waiting"), deliver(maildir, "read", private_mail(), "cur")]
    (maildir / "tmp/unfinished").write_bytes(list_mail("unfinished"))
    # With so long an interval, only events can explain a prompt result.
    with Daemon(tmp_path, watch=["Maildir"], outbox="outbox", watch_interval=3600) as daemon:
        wait_for_outbox()
        for name, move in (("renamed", os.rename), ("linked", os.link), ("copied", shutil.copy)):
            mails.append(deliver(maildir, name, move=move))
            wait_for_outbox()
        mails.append(deliver(make_maildir(maildir / ".Lists.Later"), "subfolder"))
        wait_for_outbox()

        message_id = parse_message(mails[0]).id
        assert (outbox / f"{message_id}.txt").read_text() == "How do I print waiting?"
        assert json.loads((outbox / f"{message_id}.json").read_text())["message_id"] == "waiting@example.org"
        assert not [path for path in (outbox, *outbox.iterdir()) if path.stat().st_mode & 0o077]

        assert danraku("forget", message_id, "--db", daemon.db).returncode == 0
        os.rename(maildir / "new/renamed", maildir / "cur/renamed:2,S")
        deliver(maildir, "again", mails.pop(0))
        mails.append(deliver(maildir, "last"))
        before = snapshot(maildir)
        wait_for_outbox()
        wait_for(lambda: daemon.metric("danraku_done_total", job="watch") == 8)
        assert sorted(daemon.raws()) == sorted(mails)
    assert snapshot(maildir) == before


def test_deliveries_while_the_daemon_is_paused_and_after_new_is_replaced(tmp_path):
    maildir, count = make_maildir(tmp_path / "Maildir"), 20_000 if LONG else 300
    with Daemon(tmp_path, watch=["Maildir"], watch_interval=1) as daemon:
        deliver(maildir, "first")
        daemon.wait_until_stored("first")
        processes = [daemon.process, *daemon.process.children()]
        for process in processes:
            process.suspend()
        for number in range(count):
            deliver(maildir, f"paused-{number}")
        for process in processes:
            process.resume()
        wait_for(lambda: overview.counts(daemon.store).messages == count + 1, 1200 if LONG else None, pause=0.2)
        shutil.rmtree(maildir / "new")
        (maildir / "new").mkdir()
        deliver(maildir, "replaced")
        daemon.wait_until_stored("replaced")
        assert len(daemon.raws()) == count + 2


def scan(watcher):
    rounds = [watcher(False)]
    while rounds[-1].more:
        rounds.append(watcher(False))
    return (
        sum(each.done for each in rounds),
        [warning for each in rounds for warning in each.warnings],
        rounds[-1].problem,
    )


@pytest.fixture
def watch(tmp_path):
    return lambda: Watcher(str(tmp_path / "kb.db"), 60, [tmp_path / "Maildir"], 1000)


def test_odd_files_are_named_once_and_the_rest_goes_on(tmp_path, watch):
    maildir = make_maildir(tmp_path / "Maildir")
    (tmp_path / "elsewhere").write_bytes(private_mail())
    (maildir / "new/link").symlink_to(tmp_path / "elsewhere")
    os.mkfifo(maildir / "new/pipe")
    (maildir / "new/empty").touch()
    deliver(maildir, "picture", b"\x89PNG\r\n")
    deliver(maildir, "vast", list_mail("vast", b"x" * 1000))
    deliver(maildir, os.fsdecode(b"name-\xff"), list_mail("sound"))
    done, warnings, problem = scan(watch())
    assert (done, problem) == (1, None)
    assert sorted(each.rpartition("/")[2].partition(",")[0] for each in warnings) == [
        "picture: not mail",
        "vast: larger than max_size",
    ]
    (maildir / "new/empty").write_bytes(list_mail("filled"))
    assert scan(watch()) == (1, [], None)
    with Store(tmp_path / "kb.db") as store:
        assert overview.counts(store).mails == 2


def test_a_missing_maildir_is_a_problem_until_it_appears(tmp_path, watch):
    watcher = watch()
    assert "No such file" in scan(watcher)[2]
    deliver(make_maildir(tmp_path / "Maildir"), "late")
    assert scan(watcher) == (1, [], None)
