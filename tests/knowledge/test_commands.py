import json
import sys

import pytest

from danraku.cli.main import main
from tests.knowledge.mails import ANSWER, QUESTION, THANKS, id_of

pytestmark = pytest.mark.usefixtures("scripted")


@pytest.fixture
def run(monkeypatch, capfd):
    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["danraku", *map(str, arguments)])
        with pytest.raises(SystemExit) as caught:
            main()
        output = capfd.readouterr()
        assert caught.value.code == status, output.err
        return output

    return run


@pytest.fixture
def mbox(tmp_path):
    path = tmp_path / "list.mbox"
    path.write_bytes(b"\n".join(b"From a Thu Jan  1 00:00:00 2015\n" + raw for raw in (QUESTION, ANSWER, THANKS)))
    return path


def rows(output):
    return [json.loads(line) for line in output.out.splitlines()]


def test_a_list_owners_day(run, db, mbox, tmp_path):
    assert "3 new" in run("ingest", mbox, "--db", db, "--url-template", "https://example.org/{message_id_hash}").err
    assert "0 new, 3 stored already" in run("ingest", mbox, "--db", db).err
    assert [row["act"] for row in rows(run("export", "messages", "--db", db))] == ["question", "answer", "solved"]
    (entry,) = rows(run("export", "qa", "--db", db, "--status", "solved,answered"))
    assert entry["url"].startswith("https://example.org/")
    assert run("export", "qa", "--db", db, "--status", "open").out == ""
    assert all(len(row["text"]) <= 40 for row in rows(run("export", "chunks", "--db", db, "--max-chars", 40)))
    for what in ("messages", "qa", "chunks"):
        assert "duplex" in run("export", what, "--db", db, "--format", "markdown").out
    assert "1 (1 solved, 0 answered, 0 open)" in run("status", "--db", db).out
    assert run("raw", id_of(ANSWER), "--db", db).out.encode() == ANSWER
    assert run("raw", "<a@example.org>", "--db", db).out.encode() == ANSWER
    assert "through the list typo" in run("export", "qa", "--db", db, "--list", "typo").err
    assert "0 analysed" in run("reprocess", "--db", db, "--outdated").err
    assert "3 analysed" in run("reprocess", "--db", db, "--outdated", "--threshold", 0.9).err

    run("backup", tmp_path / "backup.db", "--db", db)
    run("copy", tmp_path / "restored.db", "--db", tmp_path / "backup.db")
    assert run("check", "--db", tmp_path / "restored.db").out == "ok\n"

    cursor = rows(run("status", "--db", db, "--format", "json"))[0]["cursor"]
    assert "2 forgotten" in run("forget", "--sender", "ann@example.org", "--db", db).err
    (row,) = rows(run("export", "qa", "--db", db, "--since", cursor))
    assert (row["id"], row["deleted"]) == (id_of(QUESTION), True)
    assert "2 forgotten" in run("ingest", mbox, "--db", db).err
    run("forget", "--undo", "--sender", "ann@example.org", "--db", db)
    assert "2 new" in run("ingest", mbox, "--db", db).err


@pytest.mark.parametrize(
    "command", [["export", "qa"], ["status"], ["check"], ["reprocess"], ["forget", "x"], ["backup", "b"], ["copy", "c"]]
)
def test_a_missing_database_is_one_line_and_nothing_is_made(run, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    assert run(*command, "--db", "typo.db", status=66).err == "danraku: typo.db: No such file or directory\n"
    assert list(tmp_path.iterdir()) == []


def test_a_bad_input_is_named_and_the_rest_is_stored(run, mbox, tmp_path):
    output = run("ingest", tmp_path / "typo.eml", mbox, "--db", tmp_path / "kb.db", status=66)
    assert "typo.eml: No such file" in output.err and "3 new" in output.err
