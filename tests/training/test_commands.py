"""A list whose editors keep a break before one phrase that the shipped model joins."""

import json

import pytest

from danraku.filters.pipeline import Normalizer
from danraku.knowledge import changes, review
from danraku.knowledge.store import Store
from tests.cli.running import run

THINGS = [
    kind + part
    for kind in ("印刷", "検索", "保存", "表示", "入力", "通信")
    for part in ["設定", "画面", "処理", "機能", "履歴"]
]


@pytest.fixture
def folder(tmp_path):
    mails = (
        f"From a  Sun Jun 29 13:58:34 2025\nFrom: a@example.org\nSubject: {thing}\nMessage-ID: <{number}@example.org>\n"
        f"Content-Type: text/plain; charset=utf-8\n\n"
        f"{thing}が動かなくなりました。\n\nそのため、{thing}を初期化しました。\n\n"
        for number, thing in enumerate(THINGS)
    )
    (tmp_path / "list.mbox").write_text("".join(mails), encoding="utf-8")
    labels = (
        json.dumps({"message_id": f"{number}@example.org", "breaks": {"3": "keep"}}) for number in range(len(THINGS))
    )
    (tmp_path / "labels.jsonl").write_text("\r\n".join(labels), encoding="utf-8-sig")
    return tmp_path


def break_accuracy(folder, *options):
    done = run("evaluate", "list.mbox", "--labels", "labels.jsonl", "--format", "jsonl", *options, cwd=folder)
    return next(row for row in map(json.loads, done.stdout.splitlines()) if row["measure"] == "break_accuracy")["value"]


def test_training_on_labels_learns_the_lists_habit(folder):
    done = run("train", "list.mbox", "--labels", "labels.jsonl", "-o", "ours.npz", cwd=folder)
    assert b"breaks: the new model" in done.stdout
    assert break_accuracy(folder) < 0.2
    assert break_accuracy(folder, "--model", "ours.npz") > 0.8


def test_training_on_stored_corrections(folder):
    run("ingest", "list.mbox", "--db", "base.db", cwd=folder)
    with Store(folder / "base.db") as store:
        for message in list(changes.messages(store)):
            review.correct_message(store, Normalizer(), message["id"], joined={3: False})
    assert b"break_accuracy" in run("train", "--db", "base.db", cwd=folder).stdout
    assert break_accuracy(folder, "--model", "danraku-model.npz") > 0.8


@pytest.mark.parametrize(
    ("row", "complaint"),
    [
        ('{"message_id": "0@example.org", "zones": [[1, 1, "poem"]]}', "line 1: zones.0.2"),
        ('{"message_id": "0@example.org", "breaks": {"90": "keep"}}', "has no line 90"),
        ('{"message_id": "elsewhere@example.org", "breaks": {}}', "elsewhere@example.org"),
        ("not json", "line 1"),
    ],
)
def test_a_bad_label_is_named(folder, row, complaint):
    (folder / "labels.jsonl").write_text(row)
    done = run("evaluate", "list.mbox", "--labels", "labels.jsonl", cwd=folder)
    assert done.returncode == 65
    assert "labels.jsonl" in done.stderr.decode()
    assert complaint in done.stderr.decode()
