"""Examples from a user's own mail: labelled in a file, or corrected in a knowledge base."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from danraku.errors import DataError
from danraku.mail.parse import parse_message
from danraku.training.corpus import examples_of, read_messages
from danraku.training.labels import Example, Label, read_labels

if TYPE_CHECKING:
    from danraku.knowledge.reads import StoredMessage
    from danraku.knowledge.store import Store

_MOST_UNCORRECTED = 2000


def labelled_examples(inputs: Iterable[str], labels_path: Path) -> list[Example]:
    """All the mail, labelled or not. Every label must find its message and fit its lines."""
    labels = read_labels(labels_path)
    examples = examples_of(read_messages(inputs), labels)
    if missing := labels.keys() - {example.label["message_id"].strip("<>") for example in examples}:
        raise DataError(f"{labels_path}: {len(missing)} labels name no message of the input, such as {min(missing)}")
    if not labels:
        raise DataError(f"{labels_path}: no labels")
    for example in examples:
        label, count = example.label, example.message.body.count("\n") + 1
        named = [*label.get("breaks", ()), *(label.get("key") or ())]
        named += [line for first, last, _ in label.get("zones", ()) for line in (first, last)]
        if outside := [line for line in named if not 1 <= line <= count]:
            raise DataError(f"{labels_path}: {label['message_id']} has no line {outside[0]}")
    return examples


def corrected_examples(store: "Store") -> list[Example]:
    """The corrected messages, and some others with no label."""
    from danraku.knowledge import changes, reads, review

    def example(stored: "StoredMessage", label: Label) -> Example:
        return Example(parse_message(reads.raw_mail(store, stored["id"]) or b""), label, stored["thread_id"])

    examples = {}
    for stored, decisions in review.corrected_messages(store):
        examples[stored["id"]] = example(
            stored,
            {
                "message_id": stored["id"],
                "zones": [(line, line, zone) for line, zone in sorted(decisions.lines.zones.items())],
                "breaks": {line: "join" if joined else "keep" for line, joined in decisions.lines.joined.items()},
            },
        )
    present = (row for row in changes.messages(store) if "deleted" not in row)
    for stored in list(islice(present, _MOST_UNCORRECTED)):
        examples.setdefault(stored["id"], example(stored, {"message_id": stored["id"]}))
    return list(examples.values())
