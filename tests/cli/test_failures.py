"""Whatever goes wrong around a command, it says one line at most, and never a traceback."""

import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

QUESTION = Path(__file__).parents[2] / "examples/question.eml"
DANRAKU = [sys.executable, "-m", "danraku"]
BUFFERED = {name: value for name, value in os.environ.items() if name not in ("PYTHONUNBUFFERED", "DANRAKU_DB")}


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ("status", 64, "Missing option '--db'"),
        ("normalize mail --jobs 0", 64, "danraku normalize --help"),
        ("normalize - <&-", 65, "empty"),
        (f"show {shlex.quote(str(QUESTION))} >&-", 74, "Bad file descriptor"),
    ],
    ids=["missing option", "bad value", "closed input", "closed output"],
)
def test_a_fault_is_one_line(words, status, cause):
    done = subprocess.run(f"{shlex.join(DANRAKU)} {words}", shell=True, capture_output=True, text=True, env=BUFFERED)
    (line,) = done.stderr.splitlines()
    assert done.returncode == status and cause in line


def test_a_reader_that_has_left_is_no_news():
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as pipe:
        done = subprocess.run([*DANRAKU, "show", QUESTION], stdout=pipe, stderr=subprocess.PIPE, env=BUFFERED)
    assert (done.returncode, done.stderr) == (74, b"")


def test_ctrl_c_ends_a_command_quietly(tmp_path):
    os.mkfifo(tmp_path / "mail")
    process = subprocess.Popen(
        [*DANRAKU, "ingest", tmp_path / "mail", "--db", tmp_path / "kb.db"],
        stderr=subprocess.PIPE,
        # A shell's background jobs inherit an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    with process, open(tmp_path / "mail", "wb"):
        process.send_signal(signal.SIGINT)
        assert process.communicate()[1].strip() == b""
    assert process.returncode == 130
