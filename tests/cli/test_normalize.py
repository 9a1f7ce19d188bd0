import json
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from danraku.filters.methods import METHODS
from tests.cli.running import run

QUESTION = Path(__file__).parents[2] / "examples/question.eml"
HOSTILE = (
    b"Subject: =?utf-8?q?=1B]0;title=07_<b>x</b>?=\nFrom: a@example.org\nContent-Type: text/plain; charset=utf-8\n\n"
    b"The page shows \x1b[2J <script>alert(1)</script> and ![a](http://example.org/a.png) when I open it.\n"
    b"# Why is that?\n"
)


def test_jobs_keep_the_order_and_the_result(tmp_path):
    mails = (
        f"From a  Sun Jun 29 13:58:34 2025\nFrom: a@example.org\nSubject: {n}\n\nMail {n} fails.\n\n"
        for n in range(700)
    )
    (tmp_path / "list.mbox").write_text("".join(mails))
    one, two = (run("normalize", tmp_path / "list.mbox", "--format", "jsonl", "--jobs", jobs) for jobs in (1, 2))
    assert one.stdout == two.stdout
    assert [json.loads(line)["subject"] for line in two.stdout.splitlines()] == [str(n) for n in range(700)]


def test_bad_inputs_get_a_line_each_and_the_rest_goes_on(tmp_path):
    (tmp_path / "photo.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0")
    (tmp_path / "long.eml").write_bytes(b"From: a@example.org\nSubject: log\n\n" + b"x\n" * 300_000)
    done = run("normalize", "missing.eml", "photo.png", "long.eml", QUESTION, "--format", "jsonl", cwd=tmp_path)
    errors = done.stderr.decode().splitlines()
    assert done.returncode == 66
    assert [line.split()[1].rstrip(":") for line in errors] == ["missing.eml", "photo.png", "long.eml"]
    assert "limit" in errors[2]
    assert json.loads(done.stdout)["topic"] == "バックアップが止まる"


@pytest.mark.parametrize("arguments", [["normalize"], ["normalize", "--format", "markdown"], ["explain"]])
def test_control_characters_never_reach_the_terminal(arguments):
    output = run(*arguments, "-", stdin=HOSTILE).stdout
    assert b"when I open it" in output
    assert b"\x1b" not in output
    assert b"\x07" not in output


def test_markdown_renders_mail_as_text():
    html = MarkdownIt().render(run("normalize", "-", "--format", "markdown", stdin=HOSTILE).stdout.decode())
    assert "&lt;script&gt;" in html
    assert not [tag for tag in ("<script", "<img", "<b>", "<h1") if tag in html]


@pytest.mark.parametrize("method", METHODS)
def test_explain_shows_zones_and_reasons(method):
    output = run("explain", QUESTION, "--method", method, "--color").stdout.decode()
    assert "signature" in output
    assert "\x1b[" in output
    assert "├ keep" in output
    assert "“" in output or "「" in output or '"' in output


def test_a_file_that_is_no_model_is_named():
    done = run("normalize", QUESTION, "--model", QUESTION)
    assert done.returncode == 65
    assert done.stderr.decode().count("\n") == 1
    assert "question.eml: not a danraku model" in done.stderr.decode()
