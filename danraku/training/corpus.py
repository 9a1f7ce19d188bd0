"""The training corpus with all its labels: those that come with it, and this project's in labels/."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal

from danraku.errors import DanrakuError, MissingInputError
from danraku.filters.pipeline import Normalizer
from danraku.filters.record import Record
from danraku.mail.inputs import read_inputs
from danraku.mail.message import Message
from danraku.mail.parse import parse_messages
from danraku.parallel import batches
from danraku.training.labels import Example, Label, read_labels
from danraku.training.written import read_written

OWN_LABELS = Path(__file__).parents[2] / "labels"
ArchiveName = Literal["ja-sakura", "en-r-help"]


def read_messages(inputs: Iterable[str]) -> list[Message]:
    messages = []
    for mail in read_inputs(inputs):
        if isinstance(mail, DanrakuError):
            raise mail
        messages += parse_messages(mail.data)
    return messages


def examples_of(messages: Sequence[Message], labels: Mapping[str, Label]) -> list[Example]:
    """Every message, with its thread. The label of an unlabelled one holds only its `message_id`."""
    parents = {message.message_id or message.id: message.in_reply_to for message in messages}
    roots: dict[str, str] = {}
    examples = []
    for message in messages:
        name = above = message.message_id or message.id
        path = {above}
        while above not in roots and (parent := parents[above]) in parents and parent not in path:
            path.add(above := parent)
        roots |= dict.fromkeys(path, roots.get(above, above))
        label = labels.get(name) or labels.get(message.id) or {"message_id": name}
        examples.append(Example(message, label, roots[name]))
    return examples


def given_labels(corpus: Path, name: ArchiveName) -> dict[str, Label]:
    """The labels that come with the corpus."""
    return read_labels(corpus / "labels" / f"{name}.jsonl")


def archive(corpus: Path, name: ArchiveName) -> list[Example]:
    labels = read_labels(OWN_LABELS / f"{name}.jsonl") | given_labels(corpus, name)
    return _with_line_labels(name, examples_of(read_messages([str(corpus / "mail" / f"{name}.mbox")]), labels))


def gmane(corpus: Path) -> list[Example]:
    folder = corpus / "public"
    examples = examples_of(read_messages([str(folder / "gmane.mbox")]), read_labels(folder / "gmane.jsonl"))
    for example in examples:
        example.coarse = True
    return examples


def written() -> list[Example]:
    return _with_line_labels("written", _written_in("written"))


def formulas() -> list[Example]:
    """Mails of little but greetings and closings: good for zones, and too unlike real mail for anything else."""
    return _written_in("formulas")


def _with_line_labels(name: str, examples: list[Example]) -> list[Example]:
    labels = read_labels(OWN_LABELS / "lines" / f"{name}.jsonl")
    for example in examples:
        if more := labels.get(example.label["message_id"]):
            example.label.update(more)
    return examples


def _written_in(folder: str) -> list[Example]:
    paths = sorted((OWN_LABELS / folder).glob("*.txt"))
    if not paths:
        raise MissingInputError(f"{OWN_LABELS}: no labels; the shipped models are rebuilt from a checkout")
    return [example for path in paths for example in read_written(path)]


def records_of(examples: Sequence[Example], normalizer: Normalizer | None = None) -> list[Record]:
    normalizer = normalizer or Normalizer()
    messages = (example.message for example in examples)
    return [record for batch in batches(messages, lambda each: len(each.body)) for record in normalizer.records(batch)]
