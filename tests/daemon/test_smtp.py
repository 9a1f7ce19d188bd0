"""The SMTP and LMTP relay, against a scripted next hop."""

import re
import smtplib
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from danraku.knowledge import backlog
from danraku.mail.parse import parse_message
from tests.daemon.harness import LIST, PATIENCE, Daemon, below_our_headers, list_mail, private_mail, wait_for
from tests.daemon.next_hop import EXTENSIONS, NextHop


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with NextHop() as hop:
        config = {
            "next_hop": hop.address,
            "lists": [LIST],
            "next_hop_timeout": 10,
            "deadline": 60,
            "log_level": "debug",
        }
        with Daemon(tmp_path_factory.mktemp("relay"), "smtp", "lmtp", **config) as daemon:
            yield daemon, hop


@pytest.fixture
def daemon(running):
    return running[0]


@pytest.fixture
def hop(running):
    hop = running[1]
    verdict = hop.verdict
    hop.deliveries.clear()
    yield hop
    hop.verdict, hop.extensions = verdict, EXTENSIONS
    hop.hang_up()


def converse(daemon, script, entrance="smtp"):
    """Sends everything at once, and returns the code of each reply."""
    with socket.create_connection(("127.0.0.1", daemon.ports[entrance]), PATIENCE) as client:
        client.sendall(script + b"QUIT\r\n")
        return [int(line[:3]) for line in client.makefile("rb") if line[3:4] == b" "]


def transaction(raw, *recipients):
    commands = b"".join(b"RCPT TO:<%s@example.org>\r\n" % each for each in recipients or [b"bob"])
    return b"MAIL FROM:<ann@example.org>\r\n" + commands + b"DATA\r\n" + raw + b".\r\n"


def test_mail_goes_on_byte_for_byte_below_its_id(daemon, hop):
    raw = list_mail("bytes", b".dot\r\n..\r\n" + b"long " * 50_000 + b"\r\n\xff\x00 \r\n\r\n", "X-Danraku-Id: forged")
    daemon.send(raw)
    assert [each.raw for each in hop.deliveries] == [b"X-Danraku-Id: %s\r\n" % parse_message(raw).id.encode() + raw]
    daemon.wait_until_stored("bytes")
    assert raw in daemon.raws()


def test_the_envelope_goes_on_as_it_came(daemon, hop):
    commands = [
        b"XFORWARD NAME=client.example.net ADDR=192.0.2.1",
        b"MAIL FROM:<> BODY=8BITMIME SMTPUTF8 RET=HDRS ENVID=MixedCase SIZE=300",
        'RCPT TO:<"a b>c"@例え.example> NOTIFY=SUCCESS,FAILURE ORCPT=rfc822;'.encode()
        + b"Mixed" * 100
        + b"@example.org",
        b"RCPT TO:<taro..yamada.@example.jp>",
    ]
    script = b"EHLO a\r\nXFORWARD PORT=25\r\n" + b"\r\n".join(commands) + b"\r\nDATA\r\n" + private_mail() + b".\r\n"
    assert converse(daemon, script) == [220, 250, 250, 250, 250, 250, 250, 354, 250, 221]
    assert hop.deliveries[0].commands == commands


def test_the_next_hops_size_and_extensions_are_ours(daemon, hop):
    def offered():
        with daemon.client() as client:
            return client.esmtp_features

    wait_for(lambda: offered()["size"] == "80000000")
    assert {"8bitmime", "smtputf8", "dsn", "xforward", "pipelining"} <= offered().keys()
    hop.extensions = ("SIZE 1000",)
    hop.hang_up()
    wait_for(lambda: offered()["size"] == "1000")
    assert not {"8bitmime", "smtputf8", "dsn", "xforward"} & offered().keys()
    script = b"EHLO a\r\nMAIL FROM:<> SIZE=1001\r\n" + transaction(b"x" * 999 + b"\r\n") + transaction(b"x\r\n")
    assert converse(daemon, script) == [220, 250, 552, 250, 250, 354, 552, 250, 250, 354, 250, 221]
    assert len(hop.deliveries) == 1


def test_each_recipient_gets_its_own_verdict(daemon, hop):
    refused = daemon.send(list_mail("partial"), ["bob@example.org", "refused@example.org", "later@example.org"])
    assert refused == {
        "refused@example.org": (550, b"5.1.1 No such user\n5.1.1 here"),
        "later@example.org": (450, b"4.2.0 Greylisted"),
    }
    assert hop.deliveries[0].commands[1:] == [b"RCPT TO:<bob@example.org>"]
    daemon.wait_until_stored("partial")


def test_lmtp_answers_once_for_each_accepted_recipient(daemon, hop):
    script = b"EHLO a\r\nLHLO a\r\n" + transaction(list_mail("lmtp"), b"ann", b"refused", b"bob")
    assert converse(daemon, script, "lmtp") == [220, 500, 250, 250, 250, 550, 250, 354, 250, 250, 221]
    hop.verdict = lambda raw: b"452 4.3.1 Full"
    assert converse(daemon, b"LHLO a\r\n" + transaction(b"x\r\n", b"a", b"b"), "lmtp")[-3:] == [452, 452, 221]
    daemon.wait_until_stored("lmtp")


@pytest.mark.parametrize(
    ("verdict", "code"), [(b"554 5.7.1 Spam", 554), (b"421 4.3.2 Bye", 451), (b"?", 451), (None, 451)]
)
def test_what_the_next_hop_does_not_take_is_not_kept(daemon, hop, verdict, code):
    accept = hop.verdict
    hop.verdict = lambda raw: verdict if b"unwanted" in raw else accept(raw)
    script = (
        b"EHLO a\r\n" + transaction(list_mail("unwanted")) + transaction(list_mail(f"after-{code}-{bool(verdict)}"))
    )
    assert converse(daemon, script) == [220, 250, 250, 250, 354, code, 250, 250, 354, 250, 221]
    daemon.wait_until_stored(f"after-{code}-{bool(verdict)}")
    assert not daemon.traces_of(b"unwanted")


def test_other_peoples_mail_passes_and_leaves_no_trace(daemon, hop):
    mails = [
        private_mail(b"confidential\r\n"),
        private_mail(b"confidential\r\n" + b"\r\n" * 300_000),
        list_mail("confidential").replace(b"users", b"board"),
        list_mail("confidential", b"confidential\r\n", "X-No-Archive: yes"),
    ]
    for raw in mails:
        daemon.send(raw, ["confidential@example.org"])
    converse(daemon, b"confidential\r\n")
    daemon.send(list_mail("public"))
    daemon.wait_until_stored("public")
    assert [below_our_headers(each.raw) for each in hop.deliveries[:4]] == mails
    assert not daemon.traces_of(b"confidential")


def test_a_second_mail_cannot_be_smuggled_past_the_next_hop(daemon, hop):
    body = b"a\n.\r\nMAIL FROM:<b>\r\nc\r.\r\nd\n.\ne\r\n"
    assert converse(daemon, b"EHLO a\r\n" + transaction(private_mail(body))) == [220, 250, 250, 250, 354, 250, 221]
    assert [below_our_headers(each.raw) for each in hop.deliveries] == [
        private_mail(re.sub(rb"\r\n|\r|\n", b"\r\n", body))
    ]


def test_commands_out_of_order_or_malformed_are_refused(daemon, hop):
    script = (
        b"MAIL FROM:<>\r\nEHLO a\r\nRCPT TO:<a>\r\nMAIL FROM:<a\rb>\r\nMAIL FROM:<>\r\nMAIL FROM:<>\r\nRCPT TO:<>\r\n"
    )
    script += b"DATA\r\nRCPT TO:<a>\r\nRSET\r\nDATA\r\n"
    assert converse(daemon, script) == [220, 503, 250, 503, 501, 250, 503, 501, 503, 250, 250, 503, 221]


def test_connections_to_the_next_hop_are_reused_and_a_stale_one_is_replaced(daemon, hop):
    daemon.send(private_mail())
    before = hop.connections
    for _ in range(10):
        daemon.send(private_mail())
    assert hop.connections == before
    hop.hang_up()
    daemon.send(private_mail())
    assert len(hop.deliveries) == 12


def test_mail_is_deferred_while_the_next_hop_is_down(daemon, hop):
    hop.stop()
    try:
        with pytest.raises(smtplib.SMTPSenderRefused, match="451"):
            daemon.send(list_mail("down"))
    finally:
        hop.start()
    daemon.send(list_mail("down"))
    daemon.wait_until_stored("down")


def test_a_slow_next_hop_defers_one_mail_and_holds_up_no_other(daemon, hop):
    accept, reached, release = hop.verdict, threading.Event(), threading.Event()
    hop.verdict = lambda raw: (reached.set(), release.wait(PATIENCE), None)[2] if b"sluggish" in raw else accept(raw)
    with ThreadPoolExecutor() as threads:
        slow = threads.submit(daemon.send, list_mail("sluggish"))
        assert reached.wait(PATIENCE)
        daemon.send(list_mail("brisk"))
        assert slow.exception().smtp_code == 451
    release.set()
    daemon.wait_until_stored("brisk")
    assert not daemon.traces_of(b"sluggish")


def test_a_client_that_drops_in_data_leaves_nothing(daemon, hop):
    with daemon.client() as client:
        client.mail("ann@example.org")
        client.rcpt("bob@example.org")
        assert client.docmd("DATA")[0] == 354
        client.send(list_mail("halfway"))
        client.close()
    daemon.send(list_mail("whole"))
    daemon.wait_until_stored("whole")
    assert len(hop.deliveries) == 1 and not daemon.traces_of(b"halfway")


def test_a_client_that_drops_after_the_dot_does_not_stop_the_delivery(daemon, hop):
    accept, reached, gone = hop.verdict, threading.Event(), threading.Event()
    hop.verdict = lambda raw: (reached.set(), gone.wait(PATIENCE), accept(raw))[2]
    with socket.create_connection(("127.0.0.1", daemon.ports["smtp"])) as client:
        client.sendall(b"EHLO a\r\n" + transaction(list_mail("impatient")))
        assert reached.wait(PATIENCE)
    wait_for(lambda: daemon.metric("danraku_connections") == 0)
    gone.set()
    daemon.wait_until_stored("impatient")


def test_mail_past_an_analysis_limit_goes_on_and_is_set_aside_under_the_id_in_its_header(daemon, hop):
    mails = [list_mail("too-long", b"x\r\n" * 300_000), list_mail("too-large", b"x" * 51_000_000 + b"\r\n")]
    for raw in mails:
        daemon.send(raw)
    wait_for(lambda: daemon.metric("danraku_set_aside_messages") == 2)
    headers, passed = zip(*(each.raw.split(b"\r\n", 1) for each in hop.deliveries), strict=True)
    assert set(headers) == {f"X-Danraku-Id: {each.id}".encode() for each in backlog.set_aside(daemon.store)}
    assert set(passed) == set(mails) <= set(daemon.raws())


def test_500_open_connections(daemon, hop):
    clients = [daemon.client() for _ in range(500)]
    assert daemon.metric("danraku_connections") >= 500
    for client in clients[::25]:
        client.sendmail("ann@example.org", "bob@example.org", private_mail())
    for client in clients:
        client.close()
    assert len(hop.deliveries) == 20
