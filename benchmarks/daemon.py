"""Times the daemon: `python -m benchmarks.daemon [PART]...`. Needs smtp-source and smtp-sink, which come with Postfix.

Each part runs its own daemon on loopback, with a SQLite base in a temporary folder (set TMPDIR to choose the disk).
"""

import mailbox
import os
import smtplib
import socket
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path

import click
import psutil

from benchmarks.measuring import corpus_option
from danraku.daemon.edit import split_mail
from danraku.daemon.milter_codec import CONTINUE, packet
from danraku.mail.inputs import RawMail, read_inputs
from danraku.mail.parse import parse_message
from tests.daemon.harness import Daemon, free_port, wait_for
from tests.daemon.load import Load

SESSIONS = 20
SENDER, RECIPIENT = "ann@example.org", "users@lists.example.org"
LONGEST_WAIT = 3600


@dataclass
class Bench:
    folder: Path
    sink: int
    count: int
    mails: list[bytes]

    def relay(self, *entrances: str, **config: object) -> Daemon:
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        return Daemon(folder, "smtp", *entrances, next_hop=f"127.0.0.1:{self.sink}", lists=["*"], **config)

    def source(self, port: int, count: int | None = None) -> None:
        options = f"-d -s {SESSIONS} -m {count or self.count} -l 2000 -f {SENDER} -t {RECIPIENT} -M client.example.org"
        subprocess.run(["/usr/sbin/smtp-source", *options.split(), f"127.0.0.1:{port}"], check=True)

    def corpus(self, port: int) -> None:
        with Load(port, clients=SESSIONS, pause=0, mails=self.mails) as load:
            load.finish()


@contextmanager
def listening(port: int, *command: str) -> Iterator[psutil.Process]:
    def is_up() -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with psutil.Popen(command) as process:
        try:
            wait_for(is_up)
            yield process
        finally:
            process.terminate()


def cpu_seconds(process: psutil.Process) -> Counter[str]:
    used = Counter({"loop": sum(process.cpu_times()[:2])})
    for child in process.children():
        used[child.cmdline()[-1]] += sum(child.cpu_times()[:2])
    return used


def wait_for_analysis(daemon: Daemon, count: int) -> None:
    def is_done() -> bool:
        passed = daemon.metric("danraku_done_total", job="store") >= count
        return passed and not daemon.waiting()

    wait_for(is_done, LONGEST_WAIT, pause=0.1)


def warm_up(bench: Bench, daemon: Daemon) -> None:
    bench.source(daemon.ports["smtp"], 1)
    wait_for_analysis(daemon, 1)


def throughput(bench: Bench) -> None:
    for name, send, count in (("smtp-source", bench.source, bench.count), ("corpus", bench.corpus, len(bench.mails))):
        port = free_port()
        with listening(port, sys.executable, "-m", "benchmarks.bare_relay", str(port), str(bench.sink)) as bare:
            before, start = cpu_seconds(bare), time.perf_counter()
            send(port)
            bare_seconds, bare_cpu = time.perf_counter() - start, cpu_seconds(bare) - before
        with bench.relay() as daemon:
            warm_up(bench, daemon)
            before, start = cpu_seconds(daemon.process), time.perf_counter()
            send(daemon.ports["smtp"])
            accepted = time.perf_counter() - start
            wait_for_analysis(daemon, count + 1)
            analysed, cpu = time.perf_counter() - start, cpu_seconds(daemon.process) - before
        print(f"{count:,} mails of {name} over {SESSIONS} connections")
        print(f"  bare relay  {count / bare_seconds:7,.0f}/s")
        print(f"  accepted    {count / accepted:7,.0f}/s  {bare_seconds / accepted:.2f} of the bare relay")
        print(f"  analysed    {count / analysed:7,.0f}/s  {bare_seconds / analysed:.2f}")
        shares = ", ".join(f"{job} {1e6 * seconds / count:,.0f}" for job, seconds in cpu.items())
        print(f"  CPU µs a mail: bare relay {1e6 * bare_cpu.total() / count:,.0f}; {shares}")


def by_smtp(port: int, raw: bytes, client: type[smtplib.SMTP] = smtplib.SMTP) -> None:
    with client("127.0.0.1", port, "client.example.org") as connection:
        connection.sendmail(SENDER, RECIPIENT, raw)


def by_milter(port: int, raw: bytes) -> None:
    header, body = split_mail(raw)
    fields = header.replace(b"\r\n ", b"\n ").replace(b"\r\n\t", b"\n\t").split(b"\r\n")
    stream = [packet(b"O", struct.pack("!III", 6, 0x1FF, 0x1FFFFF))]
    stream += [packet(b"L", field.replace(b":", b"\0", 1) + b"\0") for field in fields if field]
    stream += [packet(b"B", body[start : start + 65535]) for start in range(0, len(body), 65535)]
    with socket.create_connection(("127.0.0.1", port)) as connection:
        connection.sendall(b"".join(stream) + packet(b"E") + packet(b"Q"))
        assert connection.makefile("rb").read().endswith(CONTINUE)


def paced(send: Callable[[bytes], None], mails: list[bytes]) -> tuple[float, float]:
    """The median and 99th percentile in ms at 100 mails a second, each timed from when it was due."""

    def timed(raw: bytes, due: float) -> float:
        send(raw)
        return 1000 * (time.perf_counter() - due)

    start, sent = time.perf_counter(), []
    with ThreadPoolExecutor(SESSIONS) as threads:
        for number, raw in enumerate(mails):
            due = start + number / 100
            time.sleep(max(0, due - time.perf_counter()))
            sent.append(threads.submit(timed, raw, due))
    percentiles = statistics.quantiles([each.result() for each in sent], n=100, method="inclusive")
    return percentiles[49], percentiles[98]


def latency(bench: Bench) -> None:
    mails = bench.mails[:1000]
    direct = paced(partial(by_smtp, bench.sink), mails)
    print("ms at 100 mails a second, a connection for each")
    print(f"  straight to smtp-sink  median {direct[0]:5.1f}  99% {direct[1]:5.1f}")
    senders = {"smtp": by_smtp, "lmtp": partial(by_smtp, client=smtplib.LMTP), "milter": by_milter}
    for entrance, mode in (("smtp", "tag"), ("lmtp", "tag"), ("milter", "tag"), ("smtp", "rewrite")):
        with bench.relay("lmtp", "milter", mode=mode) as daemon:
            warm_up(bench, daemon)
            median, worst = paced(partial(senders[entrance], daemon.ports[entrance]), mails)
        added = worst if entrance == "milter" else worst - direct[1]
        print(f"  {entrance + ', ' + mode:21}  median {median:5.1f}  99% {worst:5.1f}  added {added:5.1f}")


def shapes(bench: Bench) -> None:
    head = f"From: {SENDER}\r\nTo: {RECIPIENT}\r\n".encode()
    attachment = b"Content-Type: application/zip\r\nContent-Transfer-Encoding: base64\r\n\r\n"
    hard = {
        "a 25 MB attachment": attachment + (b"A" * 76 + b"\r\n") * 320_000,
        "one line of 1 MB": b"\r\n" + b"x" * 1_000_000 + b"\r\n",
        "a 1 MB log": b"\r\n" + b"2025-06-10 02:14:07 ERROR dump: connection closed\r\n" * 20_000,
        "5,000 paragraphs": b"\r\n" + b"It does not work.\r\n\r\n" * 5000,
        "10 MB of lone dots": b"\r\n" + b".\r\n" * 3_300_000,
        "a 900 kB header": b"List-Id: <a>\r\n" * 64_000 + b"\r\nHello\r\n",
    }
    print("seconds to accept a hard mail, and the slowest ordinary mail meanwhile")
    with bench.relay() as daemon, ThreadPoolExecutor(1) as thread:
        warm_up(bench, daemon)
        for name, rest in hard.items():
            wire = (head + rest).replace(b"\n.", b"\n..") + b".\r\n"
            with daemon.client() as client:
                client.mail(SENDER)
                client.rcpt(RECIPIENT)
                client.docmd("DATA")
                start, slowest = time.perf_counter(), 0.0
                reply = thread.submit(lambda client=client, wire=wire: (client.send(wire), client.getreply())[1])
                while not (reply.done() and slowest):
                    began = time.perf_counter()
                    by_smtp(daemon.ports["smtp"], bench.mails[0])
                    slowest = max(slowest, time.perf_counter() - began)
                assert reply.result()[0] == 250
            print(f"  {name:20} {time.perf_counter() - start:6.2f} {slowest:6.2f}")


def memory(bench: Bench) -> None:
    print("resident MB with 500 idle connections open")
    with bench.relay(client_timeout=LONGEST_WAIT) as daemon:
        clients = [daemon.client() for _ in range(500)]
        for step in range(1, 11):
            bench.source(daemon.ports["smtp"])
            wait_for_analysis(daemon, step * bench.count)
            processes = {"loop": daemon.process} | {each.cmdline()[-1]: each for each in daemon.process.children()}
            sizes = ", ".join(f"{job} {each.memory_info().rss / 1e6:.0f}" for job, each in processes.items())
            print(f"  after {step * bench.count:7,} mails: {sizes}")
        assert all(client.noop()[0] == 250 for client in clients)


def maildir(bench: Bench) -> None:
    box = mailbox.Maildir(bench.folder / "Maildir")
    singles, backlog = bench.mails[:30], bench.mails[30:]
    for raw in backlog:
        box.add(raw)
    start = time.perf_counter()
    with Daemon(bench.folder, watch=["Maildir"], outbox="outbox") as daemon:
        wait_for(lambda: daemon.metric("danraku_done_total", job="watch") >= len(backlog), LONGEST_WAIT)
        wait_for(lambda: not daemon.waiting(), LONGEST_WAIT)
        wait_for(lambda: len(list(bench.folder.glob("outbox/*.json"))) >= len(backlog), LONGEST_WAIT, pause=0.2)
        print(f"Maildir\n  a backlog of {len(backlog):,}: {len(backlog) / (time.perf_counter() - start):,.0f}/s")
        delays = []
        for raw in singles:
            result = bench.folder / "outbox" / f"{parse_message(raw).id}.json"
            box.add(raw)
            start = time.perf_counter()
            wait_for(result.exists, LONGEST_WAIT, pause=0.005)
            delays.append(time.perf_counter() - start)
        print(f"  delivery to outbox: median {statistics.median(delays):.2f} s, slowest {max(delays):.2f} s")


PARTS = {part.__name__: part for part in (throughput, latency, shapes, memory, maildir)}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@corpus_option
@click.option("--messages", type=click.IntRange(40), default=10_000, help="For each run; `memory` makes ten runs.")
def main(parts: tuple[str, ...], corpus: Path, messages: int) -> None:
    found = (each for each in read_inputs([str(corpus / "mail/ja-sakura.mbox")]) if isinstance(each, RawMail))
    listed = f"List-Post: <mailto:{RECIPIENT}>\r\n".encode()
    mails = [listed + b"\r\n".join(each.data.splitlines()) + b"\r\n" for each in islice(found, messages)]
    sink = free_port()
    unprivileged = ["-u", "nobody"] if os.geteuid() == 0 else []
    with listening(sink, "/usr/sbin/smtp-sink", *unprivileged, f"127.0.0.1:{sink}", "1024"):
        for name in parts or PARTS:
            with tempfile.TemporaryDirectory() as folder:
                PARTS[name](Bench(Path(folder), sink, messages, mails))


if __name__ == "__main__":
    main()
