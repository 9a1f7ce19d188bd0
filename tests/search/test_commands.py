import json

import pytest
from click.testing import CliRunner

from danraku.cli.commands import ask, faq
from tests.cli.running import run
from tests.search.archive import JAPANESE, names


def output(module, store, *arguments):
    result = CliRunner().invoke(module.command, ["--db", str(store.location), *arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def test_each_line_of_standard_input_gets_one_line(archive):
    lines = ["\ufeff会議\r\n".encode(), b"\n", b"\xff printer\0\n", b"x" * 1_000_000 + b"\n", "サーバ".encode()]
    result = run("ask", "--db", archive.location, "--format", "jsonl", "--limit", 1, stdin=b"".join(lines))
    rows = list(map(json.loads, result.stdout.splitlines()))
    assert (result.returncode, result.stderr, rows[0]["query"]) == (0, b"", "会議")
    assert [names(row["hits"]) for row in rows] == [["room"], [], ["printer"], [], ["server"]]


def test_text_shows_the_answer_with_its_source(archive):
    assert output(ask, archive, "会議室", "予約").splitlines() == [
        "1. 会議室の予約",
        f"   solved · 2024-04-02 · {JAPANESE}",
        "   Q: 会議室を毎週くり返して予約するにはどうすればよいですか。",
        "   A: カレンダーで定期的な予定を選んでください。",
        "   <a0-room@example.org>",
        "",
    ]


def test_text_says_when_nothing_fits(archive):
    assert output(ask, archive, "南極のペンギン").strip() == "No entry fits this question."
    nearest = output(ask, archive, "printer in a hotel lobby")
    assert nearest.startswith("No entry fits this question well. The nearest:\n\n1. Printing stops")


def test_mail_cannot_act_on_the_terminal(archive):
    text = output(ask, archive, "garbage in the log")
    assert "owned" in text and not set("\x1b\x07\u202e") & set(text)


def test_options_filter(archive):
    def asked(*options):
        return sorted(names(json.loads(output(ask, archive, "ZIP", "--format", "jsonl", *options))["hits"]))

    assert asked("--status", "solved,open", "--list", JAPANESE, "--after", "2024") == ["zip1", "zip3"]
    assert asked("--before", "2024-04-12T00:00Z") == ["zip1"]
    assert asked("--after", "2024-05") == []


@pytest.mark.parametrize("option", [("--after", "last week"), ("--status", "solved,done"), ("--limit", "0")])
def test_a_bad_option_is_named_in_one_line(option):
    result = run("ask", "--db", "unused.db", "ZIP", *option)
    (line,) = result.stderr.decode().splitlines()
    assert (result.returncode, option[0] in line) == (64, True)


def test_faq_in_each_format(archive):
    assert "asked 3 times · solved" in output(faq, archive)
    assert [json.loads(line)["times_asked"] for line in output(faq, archive, "--format", "jsonl").splitlines()] == [3]
    assert "## ZIP のファイル名が文字化けする" in output(faq, archive, "--format", "markdown")
    assert "asked 2 times · answered" in output(faq, archive, "--after", "2024-04-12T00:00Z")
    assert output(faq, archive, "--status", "open") == "No question has been asked twice.\n"
