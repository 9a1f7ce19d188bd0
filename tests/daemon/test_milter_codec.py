"""DANRAKU_LONG=1 makes the fuzzing run a hundred times as long."""

import random
import struct

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from danraku.daemon.edit import Edit
from danraku.daemon.milter_codec import CONTINUE, Conversation, Mail, MilterError, packet
from tests.requirements import LONG

NEGOTIATION = packet(b"O", struct.pack("!III", 6, 0x1FF, 0x1FFFFF))
END = packet(b"E")


def mail_packets(subject, body):
    return b"".join(
        [
            packet(b"D", b"Mi\0ABC\0"),
            packet(b"M", "<太郎@example.jp>\0SMTPUTF8\0".encode()),
            packet(b"R", b"<users@example.org>\0NOTIFY=NEVER\0"),
            packet(b"L", b"Subject\0 " + subject + b"\0"),
            packet(b"B", body),
        ]
    )


def mails(stream, size=1 << 20, max_size=1 << 20):
    conversation = Conversation(max_size)
    pieces = (stream[start : start + size] for start in range(0, len(stream), size))
    return [each for piece in pieces for each in conversation.receive(piece) if isinstance(each, Mail)]


def answer(negotiation, headers, edit):
    conversation = Conversation(1000)
    *_, mail = conversation.receive(negotiation + headers + END)
    return list(conversation.accept(mail, edit))


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.binary(max_size=3000), st.booleans()), max_size=4), st.integers(1, 200))
def test_each_mail_of_a_connection_has_its_own_bytes(bodies, size):
    stream = b"".join(mail_packets(b"\xff\n\tb", body) + (END if whole else packet(b"A")) for body, whole in bodies)
    assert [(mail.recipients, b"".join(mail.pieces)) for mail in mails(NEGOTIATION + stream, size)] == [
        (["users@example.org"], b"Subject: \xff\r\n\tb\r\n\r\n" + body) for body, whole in bodies if whole
    ]


def test_a_mail_past_the_size_limit_takes_no_memory():
    (mail,) = mails(NEGOTIATION + packet(b"B", b"x" * 600) * 10 + END, max_size=1000)
    assert mail.size > 6000 and sum(map(len, mail.pieces)) <= 1000


def test_forged_headers_go_before_ours_are_added():
    forged = packet(b"L", b"X-Danraku-Id\0 1\0") + packet(b"L", b"x-danraku-id\0 2\0")
    edit = Edit(((b"X-Danraku-Key", b"k"),), b"A: b\r\n\r\n" + b"x" * 70_000, changes_body=True).with_id("3")
    assert answer(NEGOTIATION, forged, edit) == [
        packet(b"m", b"\0\0\0\2x-danraku-id\0\0"),
        packet(b"m", b"\0\0\0\1x-danraku-id\0\0"),
        packet(b"i", b"\0\0\0\0X-Danraku-Id\0 3\0"),
        packet(b"i", b"\0\0\0\0X-Danraku-Key\0 k\0"),
        packet(b"b", b"x" * 65535),
        packet(b"b", b"x" * 4465),
        CONTINUE,
    ]


def test_nothing_is_asked_that_the_mta_did_not_offer():
    bare = packet(b"O", struct.pack("!III", 2, 0, 0))
    assert list(Conversation(1000).receive(bare + packet(b"L", b"A\0b\0"))) == [bare, CONTINUE]
    assert answer(bare, b"", Edit((), b"\r\nx", changes_body=True).with_id("1")) == [CONTINUE]


@pytest.mark.parametrize(
    "stream",
    [
        b"\0\0\0\0",
        b"EHLO example.org\r\n",
        packet(b"O", b"\0\0\0\6"),
        END,
        NEGOTIATION + packet(b"?"),
        NEGOTIATION + packet(b"L", b"no value"),
        NEGOTIATION + packet(b"B", b"x") + packet(b"L", b"A\0b\0"),
    ],
)
def test_a_broken_conversation_is_ended_at_once(stream):
    with pytest.raises(MilterError):
        mails(stream)


def test_fuzzed_conversations_fail_only_with_milter_error():
    chance = random.Random(1)
    sound = [NEGOTIATION, mail_packets(b"a", b"text\r\n"), packet(b"L", b"X-Danraku-Id\0 1\0"), END]
    finished = 0
    for _ in range(500_000 if LONG else 5_000):
        odd = [
            packet(bytes([code]), chance.randbytes(chance.randrange(14)))
            for code in chance.sample(b"ABCDEHKLMNOQRTU", 4)
        ]
        stream = bytearray(NEGOTIATION + b"".join(chance.choices(sound + odd, k=6)) + END)
        for _ in range(chance.randrange(3)):
            place = chance.randrange(len(stream))
            stream[place : place + chance.randrange(3)] = chance.randbytes(chance.randrange(3))
        conversation = Conversation(60)
        try:
            for outcome in conversation.receive(bytes(stream)):
                if isinstance(outcome, Mail):
                    finished += 1
                    assert sum(map(len, outcome.pieces)) <= 60
                    assert list(conversation.accept(outcome, Edit(mail=b"").with_id("1")))[-1] == CONTINUE
        except MilterError:
            pass
    assert finished > 1000
