"""Nothing acknowledged is lost or stored twice. DANRAKU_LONG=1 runs the long forms."""

import random
import resource
import smtplib
import sqlite3
import subprocess
from contextlib import closing

import psutil
import pytest

from danraku.mail.parse import parse_message
from tests.daemon.harness import LIST, ROOT, Daemon, below_our_headers, danraku, list_mail, private_mail, wait_for
from tests.daemon.load import Load
from tests.daemon.next_hop import NextHop
from tests.daemon.postfix import Postfix, documented
from tests.requirements import LONG


@pytest.fixture
def hop():
    with NextHop() as hop:
        yield hop


def relay(folder, hop, **config):
    return Daemon(folder, "smtp", next_hop=hop.address, lists=[LIST], outbox="outbox", **config)


def assert_nothing_lost(daemon, hop, mails):
    ids = {parse_message(raw).id for raw in mails}
    assert {parse_message(each.raw).id for each in hop.deliveries} >= ids
    wait_for(lambda: {file.stem for file in (daemon.folder / "outbox").glob("*.json")} >= ids, 600 if LONG else None)
    daemon.stop()
    stored = [parse_message(raw).message_id for raw in daemon.raws()]
    assert len(stored) == len(set(stored))
    assert danraku("check", "--db", daemon.db).returncode == 0
    print(f"{len(ids)} acknowledged, {len(hop.deliveries)} delivered, {len(stored)} stored")


def test_kill_9_during_load(tmp_path, hop):
    chance = random.Random(9)
    with relay(tmp_path, hop, worker_timeout=20) as daemon:
        with Load(daemon.ports["smtp"]) as load:
            for _ in range(50 if LONG else 3):
                load.wait_for_more(chance.randrange(10, 600 if LONG else 100))
                daemon.kill(workers_too=chance.random() < 0.5)
                daemon.start()
            load.wait_for_more()
        assert_nothing_lost(daemon, hop, load.acknowledged)


def test_kill_9_behind_postfix(tmp_path, hop):
    set_up = documented("Content filter")
    arguments = [*set_up.arguments, "--outbox=outbox"]
    with (
        Postfix(set_up, hop.port) as postfix,
        Daemon(tmp_path, arguments=arguments, db="lists.db", worker_timeout=20) as daemon,
    ):

        def delivered(count):
            postfix.flush()
            return len(hop.deliveries) >= count

        with Load(postfix.port, clients=2, pause=0.05) as load:
            for _ in range(50 if LONG else 1):
                target = len(hop.deliveries) + 30
                wait_for(lambda target=target: delivered(target), pause=0.3)
                daemon.kill(workers_too=True)
                daemon.start()
        wait_for(lambda: delivered(len(load.acknowledged)) and not postfix.queued(), pause=0.3)
        assert "bounced" not in postfix.log
        assert_nothing_lost(daemon, hop, load.acknowledged)


def test_workers_that_are_killed_or_hang(tmp_path, hop):
    names = ("tag", "store", "analyse", "outbox")

    def lost():
        return sum(daemon.metric("danraku_workers_lost_total", job=name) for name in names)

    with relay(tmp_path, hop, worker_timeout=8, deadline=5) as daemon:
        with Load(daemon.ports["smtp"], clients=2, pause=0.05) as load:
            for harm in (psutil.Process.kill, psutil.Process.suspend) * (5 if LONG else 1):
                written = daemon.metric("danraku_done_total", job="outbox")
                wait_for(lambda written=written: daemon.metric("danraku_done_total", job="outbox") > written)
                wait_for(lambda: daemon.health() == (200, []))
                target = lost() + len(names)
                for name in names:
                    harm(daemon.worker(name))
                load.wait_for_more()
                wait_for(lambda target=target: lost() >= target)
        assert_nothing_lost(daemon, hop, load.acknowledged)


@pytest.mark.parametrize("poison", [b"crash", b"stall"] if LONG else [b"crash"])
def test_a_mail_that_kills_every_worker_goes_on_and_is_set_aside_alone(tmp_path, hop, poison):
    raw = list_mail("poisoned", b"poison: %s\r\n" % poison)
    environment = {"PYTHONPATH": str(ROOT / "tests/daemon/poison")}
    config = {"worker_timeout": 10, "deadline": 10} if poison == b"stall" else {"deadline": 60}
    with relay(tmp_path, hop, environment=environment, **config) as daemon:
        with Load(daemon.ports["smtp"], clients=2, pause=0.1) as load:
            daemon.send(raw)
            load.wait_for_more(5)
        arrived = [each.raw for each in hop.deliveries]
        assert [each for each in arrived if b"Id: unknown" in each] == [b"X-Danraku-Id: unknown\r\n" + raw]
        wait_for(lambda: daemon.metric("danraku_set_aside_messages") == 1 and not daemon.waiting())
        assert raw in daemon.raws()
        assert_nothing_lost(daemon, hop, load.acknowledged)


def test_a_locked_database_holds_up_no_mail_until_the_spool_is_full(tmp_path, hop):
    with relay(tmp_path, hop, max_spool_size=500_000, worker_timeout=20) as daemon:
        with closing(sqlite3.connect(daemon.db, timeout=60, isolation_level=None)) as other:
            other.execute("BEGIN EXCLUSIVE")
            with Load(daemon.ports["smtp"], pause=0.05) as load:
                load.wait_for_more(50)
            daemon.send(big := list_mail("big", b"0123456789\r\n" * 50_000))
            wait_for(lambda: "spool: it has reached max_spool_size" in daemon.health()[1])
            with pytest.raises(smtplib.SMTPDataError, match="451"):
                daemon.send(list_mail("one-too-many"))
            daemon.send(private_mail())
            wait_for(lambda: any("locked" in problem for problem in daemon.health()[1]))
        wait_for(lambda: daemon.health() == (200, []))
        assert_nothing_lost(daemon, hop, [*load.acknowledged, big])


def assert_a_full_disk_defers_only_list_mail(daemon, hop, fill, free):
    def is_deferred():
        try:
            daemon.send(list_mail("no-room", b"0123456789\r\n" * 10_000))
        except smtplib.SMTPDataError as error:
            return error.smtp_code == 451

    with Load(daemon.ports["smtp"], pause=0.02) as load:
        load.wait_for_more(100)
        fill()
        wait_for(is_deferred)
        daemon.send(private_mail())
        assert private_mail() in [below_our_headers(each.raw) for each in hop.deliveries]
        wait_for(lambda: daemon.health()[0] == 503)
        free()
        load.wait_for_more(100)
    assert_nothing_lost(daemon, hop, load.acknowledged)


def test_writes_that_fail_halfway(tmp_path, hop):
    def limit(size):
        for process in (daemon.process, *daemon.process.children()):
            process.rlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    with relay(tmp_path, hop) as daemon:
        assert_a_full_disk_defers_only_list_mail(
            daemon, hop, lambda: limit(2000), lambda: limit(resource.RLIM_INFINITY)
        )


@pytest.mark.long
def test_a_full_disk(tmp_path, hop):
    def fill():
        with pytest.raises(OSError, match="No space"), open(tmp_path / "filler", "wb", buffering=0) as filler:
            while True:
                filler.write(bytes(4096))

    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=64m", "tmpfs", tmp_path], check=True)
    try:
        with relay(tmp_path, hop) as daemon:
            assert_a_full_disk_defers_only_list_mail(daemon, hop, fill, (tmp_path / "filler").unlink)
    finally:
        subprocess.run(["umount", "--lazy", tmp_path], check=True)
