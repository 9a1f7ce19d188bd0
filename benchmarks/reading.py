"""What reading mail costs, in CPU time, beside the standard library's `compat32` parser.

python -m benchmarks.reading

Ours reads an mbox and makes each Message with its id. `compat32` gets the same mails already split and in memory, and
neither decodes their text nor their headers.
"""

import base64
import email
import tempfile
import tracemalloc
from collections.abc import Callable
from pathlib import Path

import click

from benchmarks.measuring import corpus_option, cpu_seconds
from danraku.mail.inputs import RawMail, read_inputs
from danraku.mail.parse import parse_messages

HEAD = b"From: Nora <nora@example.org>\nSubject: Shapes\nDate: Tue, 10 Jun 2025 08:15:42 +0200\n"
FROM_LINE = b"From nora@example.org Tue Jun 10 08:15:42 2025\n"
TRACE = b"".join(
    b"Received: from mx%d.example.org (mx.example.org [192.0.2.1])\n\tby mail.example.org (Postfix) with ESMTPS id 4B7C"
    b"\n\tfor <nora@example.org>; Tue, 10 Jun 2025 08:15:42 +0200 (CEST)\n"
    b"X-Signature-%d: v=1; a=rsa-sha256; c=relaxed/relaxed; d=example.org;\n b=%b\n %b\n"
    b"X-Filter-%d: passed\nX-Spam-Score-%d: -0.1\nX-Hop-%d: mail.example.org\n"
    % (hop, hop, b"Ab3/" * 18, b"Cd4+" * 18, hop, hop, hop)
    for hop in range(6)
)


def mixed(kind: bytes, *parts: bytes) -> bytes:
    body = b"".join(b"--b\n" + part + b"\n" for part in parts)
    return HEAD + b"Content-Type: multipart/" + kind + b"; boundary=b\n\n" + body + b"--b--\n"


SHAPES: dict[str, Callable[[int], bytes]] = {
    "1 MB log": lambda share: HEAD + b"\n" + b"2025-06-10 08:15:42 ERROR connection lost\n" * (24_000 // share),
    "one line of 1 MB": lambda share: HEAD + b"\n" + "設定".encode() * (167_000 // share),
    "1 MB of JIS with NEC characters": lambda share: HEAD + b"\n" + b'\x1b$B-!$"$$$&$($*\x1b(B\n' * (53_000 // share),
    "5,000 paragraphs": lambda share: HEAD + b"\n" + b"A short paragraph.\n\n" * (5_000 // share),
    "flowed quotes 50 deep": lambda share: (
        HEAD + b"Content-Type: text/plain; format=flowed\n\n" + (b">" * 50 + b" some words \n") * (16_000 // share)
    ),
    "1 MB of HTML": lambda share: (
        HEAD + b"Content-Type: text/html\n\n" + b"<p class=a>Some <b>words</b> in a line.</p>\n" * (23_000 // share)
    ),
    "25 MB attachment": lambda share: mixed(
        b"mixed",
        b"\nSee the file.",
        b"Content-Type: image/png\nContent-Transfer-Encoding: base64\n\n"
        + base64.encodebytes(bytes(25_000_000 // share)),
    ),
}


def compare(name: str, mails: list[bytes], rounds: int) -> None:
    def ours(path: str) -> None:
        for mail in read_inputs([path]):
            assert isinstance(mail, RawMail), mail
            parse_messages(mail.data)

    def compat32() -> None:
        for mail in mails:
            email.message_from_bytes(mail)

    with tempfile.NamedTemporaryFile() as mbox:
        mbox.writelines(FROM_LINE + mail + b"\n" for mail in mails)
        mbox.flush()
        times = [(cpu_seconds(ours, mbox.name), cpu_seconds(compat32)) for _ in range(rounds)]
    mine, theirs = (min(column) / len(mails) * 1e6 for column in zip(*times, strict=True))
    print(f"| {name} | {mine:.0f} | {theirs:.0f} | {mine / theirs:.2f} |")


@click.command()
@corpus_option
@click.option("--messages", default=3000, show_default=True, help="How many of each corpus.")
@click.option("--rounds", default=5, show_default=True, help="The quickest round counts.")
def main(corpus: Path, messages: int, rounds: int) -> None:
    print("| mail | danraku, µs | compat32, µs | ratio |\n| --- | --- | --- | --- |")
    for language, file in ("Japanese", "ja-sakura.mbox"), ("English", "en-r-help.mbox"):
        mails = [each.data for each in read_inputs([str(corpus / "mail" / file)]) if isinstance(each, RawMail)]
        mails = mails[:messages]
        compare(f"{language} corpus", mails, rounds)
        compare(f"{language}, 40 header fields", [TRACE + mail for mail in mails], rounds)
    texts = [mail.partition(b"\n\n")[2] for mail in mails]
    both = [TRACE + mixed(b"alternative", b"\n" + text, b"Content-Type: text/html\n\n<pre>" + text) for text in texts]
    compare("English, 40 fields, plain and HTML", both, rounds)

    print("\n| shape | ms | against a quarter of it | peak MB |\n| --- | --- | --- | --- |")
    for name, shape in SHAPES.items():
        whole, quarter = shape(1), shape(4)
        large, small = (min(cpu_seconds(parse_messages, mail) for _ in range(3)) for mail in (whole, quarter))
        tracemalloc.start()
        parse_messages(whole)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        print(f"| {name} | {large * 1e3:.1f} | {large / small:.1f} | {peak / 1e6:.0f} |")


if __name__ == "__main__":
    main()
