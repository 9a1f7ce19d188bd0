"""Starting, stopping, reloading, TLS, Unix sockets and monitoring."""

import signal
import smtplib
import socket
import ssl
import subprocess

import psutil
import pytest

from tests.daemon.harness import (
    LIST,
    OVER_SPLIT,
    PATIENCE,
    Daemon,
    below_our_headers,
    danraku,
    free_port,
    list_mail,
    private_mail,
    wait_for,
)
from tests.daemon.next_hop import NextHop
from tests.requirements import program


def test_sigterm_finishes_the_mail_in_hand_and_tells_systemd(tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(str(tmp_path / "notify"))
        manager.settimeout(PATIENCE)
        environment = {"NOTIFY_SOCKET": str(tmp_path / "notify"), "WATCHDOG_USEC": "3000000"}
        with Daemon(tmp_path, "smtp", environment=environment) as daemon, daemon.client() as busy:
            assert [manager.recv(100) for _ in range(3)] == [b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"]
            assert daemon.health() == (200, [])
            idle = daemon.client()
            workers = daemon.process.children()
            busy.mail("ann@example.org")
            busy.rcpt("archive@example.org")
            for process in (daemon.process, *workers):
                process.terminate()
            assert idle.getreply()[0] == 421
            idle.close()
            while manager.recv(100) != b"STOPPING=1":
                pass
            with pytest.raises(ConnectionRefusedError):
                daemon.client()
            assert busy.data(list_mail("in-hand"))[0] == 250
            assert busy.getreply()[0] == 421
            assert daemon.process.wait(PATIENCE) == 0
    assert daemon.raws() == [list_mail("in-hand")]
    assert not psutil.wait_procs(workers, 0)[1]
    assert not [each for each in tmp_path.rglob("*") if "kb.db" in str(each) and each.stat().st_mode & 0o077]


def test_sighup_takes_new_settings_and_keeps_the_old_if_they_are_bad(tmp_path):
    def reload(expected, **changes):
        daemon.write_config(**changes)
        daemon.process.send_signal(signal.SIGHUP)
        wait_for(lambda: expected in daemon.log)

    with NextHop() as hop, Daemon(tmp_path, "smtp", next_hop=hop.address, lists=["other"], deadline=4) as daemon:
        with daemon.client() as client:
            client.sendmail("ann@example.org", "bob@example.org", list_mail("before", OVER_SPLIT))
            (tmp_path / "empty.npz").touch()
            reload("unknown setting 'colour'", colour=1)
            reload("changing db needs a restart", db="other.db")
            reload("empty.npz", model="empty.npz")
            reload("info: reloaded", lists=[LIST], mode="rewrite", threshold=0)
            client.sendmail("ann@example.org", "bob@example.org", list_mail("after", OVER_SPLIT))
        before, after = (below_our_headers(each.raw) for each in hop.deliveries)
        assert before == list_mail("before", OVER_SPLIT)
        assert after == list_mail("after", OVER_SPLIT.replace(b"\r\n\r\n", b"\r\n"))
        daemon.wait_until_stored("after")
        assert daemon.raws() == [list_mail("after", OVER_SPLIT)]

        # Past the deadline, a mail goes on as it came.
        daemon.worker("annotate").suspend()
        daemon.send(list_mail("late", OVER_SPLIT))
        assert hop.deliveries[-1].raw.split(b"\r\n", 1)[1] == list_mail("late", OVER_SPLIT)
        assert daemon.metric("danraku_unedited_total") == 1
        daemon.wait_until_stored("late")


def test_starttls_on_both_sides(tmp_path):
    certificate, key = str(tmp_path / "cert.pem"), str(tmp_path / "key.pem")
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    request += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        [program("openssl"), *request.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True
    )
    server = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    server.load_cert_chain(certificate, key)
    tls = {"tls_certificate": certificate, "tls_key": key, "next_hop_tls": True, "next_hop_ca": certificate}
    with NextHop(tls=server) as hop, Daemon(tmp_path, "smtp", next_hop=hop.address, lists=[LIST], **tls) as daemon:
        raw = private_mail(b"0123456789\r\n" * 200_000)
        with daemon.client() as client:
            client.starttls(context=ssl.create_default_context(cafile=certificate))
            client.sendmail("ann@example.org", "bob@example.org", raw)
            assert not client.has_extn("starttls")
        assert [(each.encrypted, below_our_headers(each.raw)) for each in hop.deliveries] == [(True, raw)]
        hop.tls = None
        wait_for(lambda: not daemon.connections_to(hop.port))
        with pytest.raises(smtplib.SMTPSenderRefused, match="451"):
            daemon.send(raw)
        assert daemon.health() == (503, [f"next hop: {hop.address} is not available"])


def test_a_sink_on_a_unix_socket_stores_everything_within_its_limits(tmp_path):
    path = tmp_path / "lmtp"
    with Daemon(tmp_path, lmtp=f"unix:{path}", max_connections=1, max_size=1000) as daemon:
        assert path.stat().st_mode & 0o777 == 0o660
        with smtplib.LMTP(str(path), local_hostname="client") as client:
            with pytest.raises(smtplib.SMTPConnectError, match="421"):
                smtplib.LMTP(str(path), local_hostname="client")
            with pytest.raises(smtplib.SMTPSenderRefused, match="552"):
                client.sendmail("", "archive@example.org", private_mail(b"x" * 1000))
            client.sendmail("", "archive@example.org", private_mail())
        wait_for(lambda: daemon.raws() == [private_mail()])
        second = danraku("serve", "--db", "kb.db", "--lmtp", f"unix:{path}", cwd=tmp_path)
        assert second.returncode == 78 and b"another process listens there" in second.stderr
        assert path.exists()
    assert not path.exists()


def test_a_stopped_daemon_leaves_its_mail_in_the_one_file(tmp_path):
    with Daemon(tmp_path, "smtp", outbox="outbox") as daemon:
        daemon.send(private_mail())
        wait_for(lambda: list(tmp_path.glob("outbox/*.json")))
    assert sorted(path.name for path in tmp_path.glob("kb.db*")) == ["kb.db", "kb.db.spool"]


def test_a_file_that_is_no_database_stops_the_start(tmp_path):
    (tmp_path / "kb.db").write_text("shopping list\n" * 100)
    done = danraku("serve", "--db", "kb.db", "--smtp", f"127.0.0.1:{free_port()}", cwd=tmp_path)
    assert (done.returncode, done.stderr) == (65, b"danraku: kb.db: file is not a database\n")
