"""Runs `danraku serve` as its users do, and looks at what it has stored."""

import json
import os
import random
import re
import signal
import smtplib
import socket
import subprocess
import sys
import time
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path

import psutil
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import select

from danraku.knowledge import changes, overview, schema
from danraku.knowledge.packing import decompress
from danraku.knowledge.store import Store

ROOT = Path(__file__).parents[2]
CASES = ROOT / "tests/cases"
PATIENCE = 120
LIST = "users.lists.example.org"
OVER_SPLIT = "昨日から印刷ができなくなりました。\r\n\r\n設定は何も変えていません。\r\n".encode()
DANRAKU = (sys.executable, "-m", "danraku")

_ports = random.SystemRandom()


def wait_for(condition, seconds=None, pause=0.03):
    end = time.monotonic() + (seconds or PATIENCE)
    while not (result := condition()):
        assert time.monotonic() < end, "waited in vain"
        time.sleep(pause)
    return result


def free_port():
    """Below the range that the kernel gives to clients, so that it is still free when a daemon restarts."""
    while True:
        port = _ports.randrange(12000, 32000)
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port


def danraku(*arguments, **options):
    return subprocess.run([*DANRAKU, *arguments], capture_output=True, timeout=10 * PATIENCE, **options)


def private_mail(body=b"See you at noon.\r\n", *headers):
    lines = [
        "From: ann@example.org",
        "Date: Thu, 12 Jun 2025 16:07:13 +0900",
        "Content-Type: text/plain; charset=utf-8",
    ]
    if not headers:
        headers = ("To: bob@example.org", "Message-ID: <private@example.org>")
    return "\r\n".join([*lines, *headers, "", ""]).encode() + body


def list_mail(name, body=None, *headers):
    lists = (f"List-Id: Users <{LIST}>", "List-Post: <mailto:users@lists.example.org>")
    body = body or f"How do I print {name}?\r\n".encode()
    return private_mail(body, f"Message-ID: <{name}@example.org>", f"Subject: Printing {name}", *lists, *headers)


def below_our_headers(raw):
    return re.split(rb"(?m)^X-Danraku-Id: \w+\r?\n", raw, maxsplit=1)[1]


class Daemon:
    """`entrances` get free ports; `config` goes into the config file, unless it can be said by `arguments` alone."""

    def __init__(self, folder, *entrances, arguments=(), environment=None, db="kb.db", **config):
        self.folder = folder
        self.db = db if "://" in db else str(folder / db)
        self.ports = {name: free_port() for name in (() if arguments else (*entrances, "monitor"))}
        self._config = config | {name: f"127.0.0.1:{port}" for name, port in self.ports.items()}
        if not arguments:
            self._config |= {"db": db, "workers": 1, **config}
        self._arguments = [*arguments, *(["--config", "danraku.toml"] if self._config else [])]
        self._environment = os.environ | (environment or {})
        self._store = None
        self.process = None
        self.write_config()

    def write_config(self, **changed):
        lines = (f"{name} = {json.dumps(value)}\n" for name, value in (self._config | changed).items())
        (self.folder / "danraku.toml").write_text("".join(lines))

    def start(self):
        def is_ready():
            assert self.process.poll() is None, self.log
            return self.log.count("info: ready") > starts

        with open(self.folder / "log", "ab") as log:
            starts = self.log.count("info: ready")
            command = [*DANRAKU, "serve", *self._arguments]
            self.process = psutil.Popen(command, cwd=self.folder, env=self._environment, stderr=log)
        try:
            wait_for(is_ready)
        except BaseException:
            self.kill(workers_too=True)
            raise
        return self

    def stop(self):
        if self.process.poll() is None:
            self.process.terminate()
            self.process.send_signal(signal.SIGCONT)
            try:
                assert self.process.wait(PATIENCE) == 0
            finally:
                self.kill(workers_too=True)

    def kill(self, *, workers_too):
        with suppress(psutil.NoSuchProcess):
            for process in (self.process, *(self.process.children() if workers_too else ())):
                with suppress(psutil.NoSuchProcess):
                    process.kill()
        self.process.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, failure, *_):
        try:
            self.stop()
        finally:
            if failure:
                print(self.log[-5000:])
            if self._store:
                self._store.close()
        assert "Traceback" not in self.log and "unexpected failure" not in self.log, self.log

    @property
    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    def worker(self, job):
        def find():
            with suppress(psutil.Error):
                return next((each for each in self.process.children() if each.cmdline()[-1:] == [job]), None)

        return wait_for(find)

    def connections_to(self, port):
        return [each for each in self.process.net_connections() if each.raddr and each.raddr.port == port]

    def client(self):
        client = smtplib.SMTP("127.0.0.1", self.ports["smtp"], "client.example.org", PATIENCE)
        client.ehlo()
        return client

    def send(self, raw, recipients=("bob@example.org",)):
        with self.client() as client:
            return client.sendmail("ann@example.org", recipients, raw)

    def _get(self, path):
        with closing(HTTPConnection("127.0.0.1", self.ports["monitor"], timeout=PATIENCE)) as connection:
            connection.request("GET", path)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def health(self):
        status, body = self._get("/health")
        return status, json.loads(body)["problems"]

    def metric(self, name, **labels):
        samples = (
            each for family in text_string_to_metric_families(self._get("/metrics")[1]) for each in family.samples
        )
        return sum(each.value for each in samples if each.name == name and labels.items() <= each.labels.items())

    @property
    def store(self):
        self._store = self._store or Store(self.db)
        return self._store

    def raws(self):
        with self.store.reading() as connection:
            return list(map(decompress, connection.scalars(select(schema.mails.c.raw))))

    def records(self):
        return list(changes.messages(self.store))

    def waiting(self):
        return overview.queue(self.store).backlog

    def wait_until_stored(self, name):
        wait_for(lambda: f"{name}@example.org" in [row.get("message_id") for row in self.records()])

    def traces_of(self, word):
        """The stored mails, and the files of any kind, that hold the word."""
        # By another process: closing the database file in this one would drop the locks of our own connection.
        files = subprocess.run(["grep", "-rlaiFs", word, self.folder], capture_output=True).stdout.split()
        return files + [raw for raw in self.raws() if word in raw]
