"""The set-ups of docs/postfix.md, with the real Postfix and the command lines as they are printed there."""

import base64
import re
import smtplib
from contextlib import contextmanager

import dkim
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from danraku.mail.parse import parse_message, parse_messages
from tests.daemon.harness import CASES, OVER_SPLIT, PATIENCE, Daemon, list_mail, private_mail, wait_for
from tests.daemon.next_hop import NextHop
from tests.daemon.postfix import Postfix, documented

KEY = rsa.generate_private_key(65537, 2048)
LIST_HEADER = b"List-Post: <mailto:users@lists.example.org>\r\n"


def signed(raw):
    key = KEY.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
    )
    return dkim.sign(raw, b"test", b"example.org", key, canonicalize=(b"simple", b"simple")) + raw


def verifies(raw):
    public = KEY.public_key().public_bytes(serialization.Encoding.DER, serialization.PublicFormat.SubjectPublicKeyInfo)
    return dkim.verify(raw, dnsfunc=lambda name, timeout: b"v=DKIM1; k=rsa; p=" + base64.b64encode(public))


def on_the_wire(file):
    """As a mail program would send the saved mail."""
    lines = file.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines()
    return LIST_HEADER + b"".join(line + b"\r\n" for line in lines)


MAILS = [*map(on_the_wire, sorted(CASES.glob("*.eml"))), signed(list_mail("signed", "署名つき  \r\n\r\n".encode()))]
OTHERS = [private_mail(b"confidential\r\n"), list_mail("confidential").replace(b"users", b"board")]


@contextmanager
def running(heading, folder, *more):
    set_up = documented(heading)
    with (
        NextHop() as destination,
        Postfix(set_up, destination.port) as postfix,
        Daemon(folder, arguments=[*set_up.arguments, *more], db="lists.db") as daemon,
    ):
        yield postfix, daemon, destination


def submit(postfix, mails, recipient="reader@example.net"):
    with smtplib.SMTP("127.0.0.1", postfix.port, "client.example.org", PATIENCE) as client:
        for raw in mails:
            client.sendmail("ann@example.org", recipient, raw, ["BODY=8BITMIME"])


def without_trace(raw):
    """Takes off what Postfix and danraku put on top."""
    return re.sub(rb"\A(?:(?:Received: from \S+ \(unknown |X-Danraku-|Return-Path:).*\n(?:[ \t].*\n)*)*", b"", raw)


def ids(mails):
    return sorted({message.id for raw in mails for message in parse_messages(raw)})


@pytest.mark.parametrize("heading", ["Content filter", "Before-queue filter", "Milter"])
def test_every_mail_arrives_once_and_unchanged_and_only_the_lists_is_stored(heading, tmp_path):
    with running(heading, tmp_path) as (postfix, daemon, destination):
        submit(postfix, OTHERS + MAILS)
        wait_for(lambda: len(destination.deliveries) >= len(OTHERS + MAILS) and not postfix.queued())
        arrived = [each.raw for each in destination.deliveries]
        assert sorted(map(without_trace, arrived)) == sorted(OTHERS + MAILS)
        for raw in arrived:
            assert re.findall(rb"(?m)^X-Danraku-Id: (\w+)", raw) == [parse_message(without_trace(raw)).id.encode()]
        assert [verifies(raw) for raw in arrived if b"DKIM-Signature" in raw] == [True]
        wait_for(lambda: sorted(row["id"] for row in daemon.records()) == ids(MAILS))
        assert not daemon.traces_of(b"confidential")
        assert "warning" not in postfix.log + daemon.log


def test_a_subscribed_sink_stores_every_mail_once_and_unchanged(tmp_path):
    with running("Subscribed sink", tmp_path) as (postfix, daemon, destination):
        submit(postfix, OTHERS)
        submit(postfix, MAILS, "knowledge@example.org")
        wait_for(lambda: sorted(file.stem for file in (tmp_path / "outbox").glob("*.json")) == ids(MAILS))
        stored = daemon.raws()
        single = {raw for raw in MAILS if len(parse_messages(raw)) == 1}
        assert ids(single) == ids(single & set(map(without_trace, stored)))
        assert [verifies(raw) for raw in stored if b"DKIM-Signature" in raw] == [True]
        wait_for(lambda: len(destination.deliveries) == len(OTHERS))
        assert not daemon.traces_of(b"confidential")


def test_the_milter_rewrites_list_mail_and_lets_mail_flow_when_it_is_down(tmp_path):
    forged = list_mail("forged", OVER_SPLIT, "X-Danraku-Key: forged\r\nX-Danraku-Key: forged\r\n again")
    untouched = [signed(list_mail("signed", OVER_SPLIT)), private_mail(OVER_SPLIT)]
    with running("Milter", tmp_path, "--mode=rewrite", "--threshold=0") as (postfix, daemon, destination):
        for number, raw in enumerate([forged, *untouched], 1):
            submit(postfix, [raw])
            wait_for(lambda number=number: len(destination.deliveries) == number)
        daemon.stop()
        submit(postfix, [forged])
        wait_for(lambda: len(destination.deliveries) == 4)
    rewritten, *others = [each.raw for each in destination.deliveries]
    assert without_trace(rewritten) == list_mail("forged", OVER_SPLIT.replace(b"\r\n\r\n", b"\r\n"))
    assert b"X-Danraku-Rewritten: yes\r\nX-Danraku-Id: " in rewritten and b"Key: forged" not in rewritten
    assert list(map(without_trace, others)) == [*untouched, forged]
    assert verifies(others[0])
