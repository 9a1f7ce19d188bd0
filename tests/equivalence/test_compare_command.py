import json
import subprocess
import sys

import pytest

from danraku.models.equivalence import Sentence, compare, locate

SAME = {"a": "印刷すると最後の行が欠けてしまいます。", "b": "印刷したとき、最後の行が欠けるようです。"}
OTHER = {"a": "The office is closed on Tuesday.", "b": "The office is closed on Thursday."}


def lines(*rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


def danraku(*arguments, stdin=b""):
    done = subprocess.run([sys.executable, "-m", "danraku", *map(str, arguments)], input=stdin, capture_output=True)
    return done.returncode, done.stdout, done.stderr.decode()


def run(*arguments, stdin=b""):
    status, output, errors = danraku("compare", *arguments, stdin=stdin)
    return status, list(map(json.loads, output.splitlines())), errors


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_gives_the_librarys_verdicts(tmp_path, encoding):
    path = tmp_path / "pairs.jsonl"
    path.write_text(lines(SAME, OTHER) + "\n", encoding, newline="\r\n")
    wanted = [verdict._asdict() for verdict in compare([(SAME["a"], SAME["b"]), (OTHER["a"], OTHER["b"])])]
    assert run(path) == (0, wanted, "")
    assert [row["relation"] for row in wanted] == ["equivalent", "other"]


def test_bad_lines_are_named_and_keep_the_output_in_step():
    bad = (
        lines([], {"a": "x"}, {"a": "x" * 2001, "b": ""}, SAME | {"a_message": 1}).encode()
        + b'{\n{"a":"\xff","b":""}\n'
    )
    status, rows, errors = run("-", stdin=bad + lines(SAME).encode())
    assert status == 65
    assert [row["relation"] for row in rows] == [None] * 6 + ["equivalent"]
    assert 'standard input: line 2: "b" must be a string' in errors
    assert "longer than 2000 characters" in rows[2]["error"]


def test_a_missing_file_or_knowledge_base(tmp_path):
    assert run(tmp_path / "none.jsonl") == (66, [], f"danraku: {tmp_path}/none.jsonl: No such file or directory\n")
    assert run("-", "--db", tmp_path / "none.db")[:2] == (66, [])


def test_the_knowledge_base_gives_the_papers_models_their_context(tmp_path):
    bodies = {side: f"こんにちは。\n\n{text}\n" for side, text in SAME.items()}
    for side, body in bodies.items():
        headers = f"Message-ID: <{side}@example.org>\nDate: Thu, 2 Jan 2020 09:00:00 +0900\nFrom: {side}@example.org\n"
        (tmp_path / f"{side}.eml").write_text(f"{headers}Content-Type: text/plain; charset=utf-8\n\n{body}", "utf-8")
    assert danraku("ingest", *tmp_path.glob("*.eml"), "--db", tmp_path / "kb.db")[0] == 0
    named = SAME | {"a_message": "a@example.org", "b_message": "<b@example.org>"}
    stdin = lines(named, named | {"b_message": "gone@example.org"}).encode()
    status, rows, errors = run("-", "--db", tmp_path / "kb.db", "--method", "Mix", stdin=stdin)
    placed = tuple(Sentence(text, locate(text, bodies[side], "2020-01-02")) for side, text in SAME.items())
    assert rows == [verdict._asdict() for verdict in compare([placed, (SAME["a"], SAME["b"])], "mix")]
    assert rows[0] != rows[1]
    assert (status, "no message gone@example.org" in errors) == (0, True)
