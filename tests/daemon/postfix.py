"""Debian's Postfix in a private folder on loopback, configured with the snippets of docs/postfix.md."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import psutil

from tests.daemon.harness import ROOT, free_port, wait_for
from tests.requirements import program, require

_MAIN = """\
compatibility_level = 3.6
queue_directory = {folder}/queue
data_directory = {folder}/data
maillog_file_prefixes = {folder}
maillog_file = {folder}/maillog
myhostname = mx.example.org
mydestination =
alias_maps =
inet_interfaces = 127.0.0.1
inet_protocols = ipv4
mynetworks = 127.0.0.0/8
relayhost = [127.0.0.1]:{relay_port}
smtp_dns_support_level = disabled
smtpd_peername_lookup = no
local_header_rewrite_clients =
message_size_limit = 30000000
in_flow_delay = 0
"""
_MASTER = """\
pickup unix n - n 60 1 pickup
cleanup unix n - n - 0 cleanup
qmgr unix n - n 300 1 qmgr
rewrite unix - - n - - trivial-rewrite
bounce unix - - n - 0 bounce
defer unix - - n - 0 bounce
trace unix - - n - 0 bounce
flush unix n - n 1000? 0 flush
proxymap unix - - n - - proxymap
smtp unix - - n - - smtp
showq unix n - n - - showq
error unix - - n - - error
retry unix - - n - - error
anvil unix - - n - 1 anvil
scache unix - - n - 1 scache
postlog unix-dgram n - n - 1 postlogd
"""


@dataclass
class SetUp:
    """One section of the page, with free ports in place of its own."""

    arguments: list[str]
    main: str
    master: str


def documented(heading):
    page = (ROOT / "docs/postfix.md").read_text()
    section = page.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    for port in set(re.findall(r"\b1002\d\b", section)):
        section = re.sub(rf"\b{port}\b", str(free_port()), section)
    blocks = dict(re.findall(r"```(?:\w+ )?(\S+)\n(.*?)```", section, re.DOTALL))
    danraku, serve, *arguments = shlex.split(blocks["sh"])
    assert (danraku, serve) == ("danraku", "serve")
    return SetUp(arguments, blocks.get("main.cf", ""), blocks.get("master.cf", ""))


class Postfix:
    def __init__(self, set_up, relay_port):
        self._program = program("postfix")
        require(os.geteuid() == 0, "root, to start Postfix")
        # Not under pytest's folder, which the postfix user may not enter.
        self.folder = Path(tempfile.mkdtemp(prefix="danraku-postfix-"))
        self.folder.chmod(0o755)
        self.port = free_port()
        master = set_up.master if "smtp inet " in set_up.master else "smtp inet n - n - - smtpd\n" + set_up.master
        for name in ("etc", "queue"):
            (self.folder / name).mkdir()
        files = {
            "main.cf": _MAIN.format(folder=self.folder, relay_port=relay_port) + set_up.main,
            "master.cf": _MASTER + master.replace("smtp inet ", f"127.0.0.1:{self.port} inet "),
        }
        for name, text in files.items():
            (self.folder / "etc" / name).write_text(text)
            os.utime(self.folder / "etc" / name, (0, 0))  # Postfix waits for a fresh file to settle.

    @property
    def log(self):
        file = self.folder / "maillog"
        return file.read_text(errors="replace") if file.exists() else ""

    def queued(self):
        queues = ("incoming", "active", "deferred", "hold")
        return sum(len(files) for queue in queues for _, _, files in os.walk(self.folder / "queue" / queue))

    def flush(self):
        self._run("flush")

    def __enter__(self):
        self._run("start")
        self._master = psutil.Process(int((self.folder / "queue/pid/master.pid").read_text()))
        return self

    def __exit__(self, *_):
        self._master.terminate()
        wait_for(lambda: not self._master.is_running() or self._master.status() == psutil.STATUS_ZOMBIE)
        print(self.log[-5000:])
        shutil.rmtree(self.folder, ignore_errors=True)

    def _run(self, command):
        done = subprocess.run([self._program, "-c", self.folder / "etc", command], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr + self.log
