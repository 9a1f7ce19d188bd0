"""`danraku filter`: the mail comes out, or the status is 75."""

import os
import signal
import subprocess
import time

import pytest

from danraku.daemon import pipe
from danraku.knowledge import changes
from danraku.knowledge.store import Store
from danraku.mail.parse import parse_message
from tests.daemon.harness import DANRAKU, LIST, OVER_SPLIT, below_our_headers, danraku, list_mail, private_mail

MAIL = list_mail("piped", OVER_SPLIT)
HEADER = b"X-Danraku-Id: %s\r\n" % parse_message(MAIL).id.encode()


def in_process(raw, deadline=60):
    warnings = []
    return pipe.Pipe("tag", (), None, deadline, False, "default", 0.5, None, warnings.append).filter(raw), warnings


@pytest.mark.parametrize(
    ("mode", "unwanted"),
    [
        ("tag", {"numpy", "sqlalchemy", "aiosmtpd", "pydantic", "asyncio"}),
        ("rewrite", {"sqlalchemy", "aiosmtpd", "pydantic"}),
    ],
)
def test_a_cold_start_imports_only_what_its_mode_needs(mode, unwanted):
    done = danraku(
        "filter", "--mode", mode, "--threshold=0", input=MAIL, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert "click" in imported and not imported & unwanted
    merged = list_mail("piped", OVER_SPLIT.replace(b"\r\n\r\n", b"\r\n"))
    assert done.stdout.endswith(HEADER + (MAIL if mode == "tag" else merged))


def test_the_header_follows_procmails_from_line_and_the_mails_line_ends():
    envelope = b"From ann@example.org Thu Jun 12 16:07:13 2025\n"
    assert in_process(envelope + MAIL.replace(b"\r", b"")) == (envelope + (HEADER + MAIL).replace(b"\r", b""), [])
    assert in_process(b"\xef\xbb\xbf" + MAIL) == (HEADER + MAIL, [])


@pytest.mark.parametrize("raw", [b"\0\xff\xfe no mail", list_mail("long", b"x\n" * 300_000)], ids=["junk", "long"])
def test_anything_comes_out(raw):
    assert below_our_headers(in_process(raw)[0]) == raw


@pytest.mark.parametrize("harm", [lambda raw: os.kill(os.getpid(), signal.SIGKILL), lambda raw: time.sleep(600), int])
def test_a_mail_that_crashes_or_stalls_its_reader_comes_out(monkeypatch, harm):
    monkeypatch.setattr(pipe, "id_of", harm)
    output, (warning,) = in_process(MAIL, deadline=0.3)
    assert output == b"X-Danraku-Id: unknown\r\n" + MAIL
    assert warning.startswith("the mail has no id") and "ann@" not in warning


def test_a_missing_model_does_not_stop_the_mail():
    done = danraku("filter", "--mode=annotate", "--model=absent.npz", input=MAIL)
    assert (done.returncode, done.stdout) == (0, HEADER + MAIL) and b"absent.npz" in done.stderr


@pytest.mark.parametrize("options", [["--mode=loud"], ["--db=kb.db"], ["--db=.", "--list=*"]])
def test_what_cannot_be_done_defers_the_mail(tmp_path, options):
    done = danraku("filter", *options, input=MAIL, cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count(b"\n")) == (75, b"", 1)


def test_output_that_cannot_be_written_defers_the_mail():
    with open("/dev/full", "wb") as full:
        assert subprocess.run([*DANRAKU, "filter"], input=MAIL, stdout=full, stderr=subprocess.PIPE).returncode == 75


def test_only_the_named_lists_are_stored(tmp_path):
    for raw in (MAIL, private_mail()):
        assert below_our_headers(danraku("filter", "--db", tmp_path / "kb.db", "--list", LIST, input=raw).stdout) == raw
    with Store(tmp_path / "kb.db") as store:
        assert [row["message_id"] for row in changes.messages(store)] == ["piped@example.org"]
