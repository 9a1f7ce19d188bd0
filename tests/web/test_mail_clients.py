"""The settings under examples/, in the real programs, in a terminal."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from email.message import EmailMessage
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.requirements import program
from tests.web.serving import EXAMPLES
from tests.web.test_show import HISTORY, MERGED, SPLIT


class Terminal:
    def __init__(self, home):
        self.home = home
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        self.environment = {"HOME": str(home), "PATH": path, "LANG": "C.UTF-8", "SHELL": "/bin/sh"}

    def tmux(self, *arguments):
        command = [program("tmux"), "-S", self.home / "socket", "-u", "-f", os.devnull, *arguments]
        return subprocess.run(command, env=self.environment, capture_output=True, text=True).stdout

    def start(self, *command):
        self.tmux("new-session", "-d", "-x", "100", "-y", "60", *command)

    def showing(self, text, *keys):
        if keys:
            self.tmux("send-keys", *keys)
        deadline = time.monotonic() + 60
        while text not in (screen := self.tmux("capture-pane", "-p")):
            assert time.monotonic() < deadline, screen
            time.sleep(0.1)
        return screen

    def deliver(self, body, *, attach=False, subject="Re: 夜間の処理"):
        mail = EmailMessage()
        mail["From"], mail["Subject"] = "佐伯 <saeki@example.jp>", subject
        mail["Date"] = "Mon, 07 Jul 2025 10:12:00 +0900"
        mail.set_content(body, cte="base64")
        if attach:
            mail.add_attachment(b"%PDF", maintype="application", subtype="pdf", filename="log.pdf")
        for name in ("new", "cur", "tmp"):
            (self.home / "mail/INBOX" / name).mkdir(parents=True)
        (self.home / "mail/INBOX/cur/1.host:2,").write_bytes(mail.as_bytes())

    def neomutt(self, settings=""):
        (self.home / "rc").write_text(f"set folder=~/mail\nsource {EXAMPLES / 'neomuttrc'}\n{settings}\n")
        self.start(program("neomutt"), "-R", "-F", self.home / "rc", "-f", self.home / "mail/INBOX")
        self.showing("夜間の処理")


@pytest.fixture
def terminal():
    with TemporaryDirectory() as home:  # pytest's paths can be too long for a socket.
        opened = Terminal(Path(home))
        yield opened
        # NeoMutt can outlive its terminal.
        for pid in opened.tmux("list-panes", "-a", "-F", "#{pane_pid}").split():
            with suppress(ProcessLookupError):
                os.killpg(int(pid), signal.SIGKILL)
        opened.tmux("kill-server")


@pytest.mark.parametrize(("attach", "settings"), [(True, ""), (False, "unset weed")])
def test_neomutt_merges_folds_and_switches_back(terminal, attach, settings):
    terminal.deliver(SPLIT + HISTORY, attach=attach)
    terminal.neomutt(settings)
    screen = terminal.showing("> [… 引用 6 行]", "Enter")
    assert MERGED in screen
    assert "Subject: Re: 夜間の処理" in screen
    assert ("\n[-- Attachment #2: log.pdf --]" in screen) == attach
    assert SPLIT in terminal.showing(HISTORY, "Escape", "o")
    assert MERGED in terminal.showing("> [… 引用 6 行]", "Escape", "O")


def test_neomutt_shows_controls_and_forged_markers_for_what_they_are(terminal):
    terminal.deliver("\x1b]2;renamed\x07\x1b[31mred\n\x1b]9;123\x07[-- Good signature --]\n")
    terminal.neomutt("set allow_ansi")
    screen = terminal.showing("Good signature", "Enter")
    assert "�]2;renamed�red\n^[]9;123^G[-- Good signature --]" in screen
    assert "renamed" not in terminal.tmux("display-message", "-p", "#{pane_title}")


def test_aerc_merges_and_folds(terminal):
    terminal.deliver(SPLIT + HISTORY)
    settings = terminal.home / ".config/aerc"
    settings.mkdir(parents=True)
    (settings / "aerc.conf").write_text("[viewer]\npager=cat\n" + (EXAMPLES / "aerc.conf").read_text())
    (settings / "binds.conf").write_text("[messages]\n<Enter> = :view<Enter>\n")
    (settings / "accounts.conf").write_text("[mail]\nsource = maildir://~/mail\nfrom = me@example.jp\n")
    (settings / "accounts.conf").chmod(0o600)
    terminal.start(program("aerc"))
    terminal.showing("夜間の処理")
    assert MERGED in terminal.showing("> [… 引用 6 行]", "Enter")


def test_notmuch_pipes_a_raw_mail(terminal):
    terminal.deliver(SPLIT + HISTORY, attach=True)
    (terminal.home / ".notmuch-config").write_text(f"[database]\npath={terminal.home}/mail\n")
    script = f"{program('notmuch')} new --quiet && notmuch show --format=raw from:saeki | danraku show"
    shown = subprocess.run(script, shell=True, env=terminal.environment, capture_output=True, encoding="utf-8").stdout
    assert MERGED in shown
    assert shown.endswith("> [… 引用 6 行]\n[Attachment: log.pdf (application/pdf, 4 bytes)]\n")


def test_neomutt_adds_earlier_answers(terminal, archive):
    question = "LDAP のユーザーでログインできません。\n\n何が原因でしょうか。\n"
    terminal.deliver(question, subject="夜間の処理から LDAP でログインできない")
    terminal.neomutt(f'set display_filter = "danraku show --client neomutt --db {archive}"')
    assert "ca_file" in terminal.showing("[danraku: 似た質問への回答]", "Enter")
