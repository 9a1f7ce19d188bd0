"""Fuzzes the mbox, mail and charset readers by damaging the example mails.

    python -m tests.mail.fuzz --seconds 600

An input that breaks a promise is saved in tests/mail/findings/, where test_fuzz.py replays it from then on.
"""

import hashlib
import random
import time
from dataclasses import asdict
from itertools import count
from pathlib import Path

import click
import orjson

from danraku.errors import LimitError
from danraku.mail.charsets import decode_text
from danraku.mail.head import read_head
from danraku.mail.mbox import is_mbox, split_mbox
from danraku.mail.parse import parse_messages
from tests.mail.building import CASES, mbox

FINDINGS = Path(__file__).parent / "findings"
SEEDS = [
    path.read_bytes()
    for folder in (CASES, Path(__file__).parent / "mailman")
    for path in sorted(folder.iterdir())
    if path.suffix in (".eml", ".mbox")
]
LABELS = (
    *(None, "", "utf-8", "us-ascii", "iso-2022-jp", "iso-2022-jp-2", "iso-2022-jp-3", "iso-2022-kr", "euc-jp", "sjis"),
    *("utf-7", "utf-16", "utf-16le", "utf-32", "hz", "gb2312", "big5", "latin1", "euc-jis-2004", "cp037", "zlib", "?"),
)
TOKENS = (
    *(b"\x1b$B", b"\x1b(B", b"\x1b(I", b"\x1b(J", b"\x1b$(D", b"\x1b$(Q", b"\x1b$A", b"\x1b.A\x1bN", b"\x1b", b"\x0e"),
    *(b"\x0f", b"\0", b"\r", b"\n", b"\r\n", b"\n\n", b"\n ", b"\xff\xfe", b"\xef\xbb\xbf", b"\xed\xa0\x80", b"\x8f"),
    *(b"=?utf-7?q?+2AA-?=", b"=?utf-16?b?2AA?=", b"=?", b"?=", b"=0A", b"=", b'"', b"\\", b"(", b")", b"<", b">", b";"),
    *(b",", b":", b"@", b"*0*=", b"''%", b"--", b"99999999999", b"&#xd800;", b"&#0;", b"<ol start=9><li>", b"<pre>"),
    *(b"\nFrom a@example.org Tue Jun 10 08:15:42 2025\n", b"\n>From ", b"\nContent-Type: message/rfc822\n\n"),
    *(b"\nContent-Type: text/html\n", b"\nContent-Transfer-Encoding: base64\n", b"; format=flowed; delsp=yes"),
    *(b"\nContent-Transfer-Encoding: x-uuencode\n", b"\nContent-Type: application/pkcs7-mime\n", b"\nList-Id: "),
    *(f"; charset={label};".encode() for label in LABELS),
)


def damaged(chance):
    data = bytearray(chance.choice(SEEDS))
    if chance.random() < 0.2:
        data = bytearray(mbox(*chance.choices(SEEDS, k=8)))
    for _ in range(chance.randint(1, 12)):
        at = chance.randint(0, len(data))
        other = chance.choice(SEEDS)
        start = chance.randrange(len(other))
        new = chance.choice(
            (chance.choice(TOKENS), chance.choice(TOKENS), chance.randbytes(2), other[start:][:80], b"")
        )
        data[at : at + chance.choice((0, 0, 1, 4, 40))] = new * chance.choice((1, 1, 1, 1, 3, 200))
    return bytes(data)


def check(data):
    """Asserts the readers' promises on any bytes."""
    for label in LABELS[len(data) % 3 :: 3]:
        text, _ = decode_text(data, label, [], detect=False)
        assert b"\0" not in text.encode()
    mails = [data]
    if is_mbox(data[:4096]):
        mails = list(split_mbox(iter([data])))
        step = len(data) % 997 + 50
        chunks = [data[:4096], *(data[at : at + step] for at in range(4096, len(data), step))]
        assert list(split_mbox(iter(chunks))) == mails
    for raw in mails:
        assert_is_clean(asdict(read_head(raw)))
        try:
            messages = parse_messages(raw)
        except LimitError:
            continue
        assert messages
        for message in messages:
            assert_is_clean(asdict(message) | {"raw": None})
            assert "\r" not in message.body
            assert "\n" not in f"{message.subject}{message.message_id}{message.list_id}{message.sender['name']}"
            assert parse_messages(message.raw) == [message]


def assert_is_clean(value):
    # orjson refuses lone surrogates.
    assert b"\\u0000" not in orjson.dumps(value).replace(b"\\\\", b"")


@click.command()
@click.option("--seconds", default=600.0, show_default=True, help="CPU time to spend.")
@click.option("--seed", default=lambda: random.randrange(2**32), type=int)
def main(seconds, seed):
    chance, deadline, faults = random.Random(seed), time.process_time() + seconds, set()
    for tried in count(1):
        data, began = damaged(chance), time.process_time()
        try:
            check(data)
            assert time.process_time() - began < 2, "slow"
        except Exception as error:
            last = error.__traceback__
            while last.tb_next:
                last = last.tb_next
            fault = f"{type(error).__name__} in {last.tb_frame.f_code.co_name}, line {last.tb_lineno}"
            if fault not in faults:
                faults.add(fault)
                FINDINGS.mkdir(exist_ok=True)
                path = FINDINGS / f"{hashlib.sha256(data).hexdigest()[:12]}.bin"
                path.write_bytes(data)
                print(f"{path}: {fault}")
        if began > deadline:
            print(f"seed {seed}: {tried} inputs, {len(faults)} faults")
            raise SystemExit(bool(faults))


if __name__ == "__main__":
    main()
