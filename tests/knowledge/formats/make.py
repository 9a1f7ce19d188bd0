"""Writes a knowledge base of the current format, and beside it what it holds: python -m tests.knowledge.formats.make"""

import json
import tempfile
from pathlib import Path

from danraku.filters.pipeline import Normalizer
from danraku.knowledge import changes, copying, forget, reads, review
from danraku.knowledge.bulk import Bulk
from danraku.knowledge.schema import REVISION
from danraku.knowledge.store import Store
from danraku.mail.inputs import read_inputs

FOLDER = Path(__file__).parent
ARCHIVE = FOLDER.parents[2] / "examples/archive.mbox"
QUESTION = "20250407101254.8a8bb7@mail.example.jp"
CHOSEN_ANSWER = "20250407144145.894f78@mail.example.org"
FORGOTTEN = "20250506104036.a6bbc9@mail.example.org"


def summary(store):
    messages = ("message_id", "thread_id", "parent", "act", "lists", "text", "cursor")
    entries = ("message_id", "key_sentence", "status", "best_answer", "duplicate_of", "cursor")
    return {
        "messages": {row["id"]: {name: row[name] for name in messages} for row in changes.messages(store)},
        "entries": {row["id"]: {name: row[name] for name in entries} for row in changes.entries(store)},
    }


def main():
    normalizer = Normalizer()
    with tempfile.TemporaryDirectory() as scratch, Store(Path(scratch, "kb.db"), create=True) as store:
        Bulk(store, normalizer).ingest(read_inputs([str(ARCHIVE)]))
        (question,), (answer,) = (reads.find_messages(store, name) for name in (QUESTION, CHOSEN_ANSWER))
        # A greeting is never joined to what follows, and the asker confirmed another answer: no model will agree.
        review.correct_message(store, normalizer, question["id"], zones={1: "prose"}, joined={3: True})
        review.choose_best_answer(store, question["id"], answer["id"])
        assert not forget.forget(store, names=[FORGOTTEN]).problems
        copying.backup(store, FOLDER / f"{REVISION}.db", replace=True)
        (FOLDER / f"{REVISION}.json").write_text(
            json.dumps(summary(store), ensure_ascii=False, indent=1) + "\n", "utf-8"
        )


if __name__ == "__main__":
    main()
