"""The INPUT arguments of the commands that analyse mail without storing it."""

from collections.abc import Iterable, Iterator

import click

from danraku.errors import DanrakuError, LimitError
from danraku.mail.inputs import RawMail, read_inputs
from danraku.mail.message import Message
from danraku.mail.parse import parse_messages
from danraku.parallel import batches

inputs_argument = click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)


def read_batches(inputs: Iterable[str]) -> Iterator[list[RawMail | DanrakuError]]:
    return batches(read_inputs(inputs), lambda mail: len(mail.data) if isinstance(mail, RawMail) else 0)


def parse_batch(batch: Iterable[RawMail | DanrakuError]) -> tuple[list[Message], list[DanrakuError]]:
    messages: list[Message] = []
    errors: list[DanrakuError] = []
    for mail in batch:
        if isinstance(mail, DanrakuError):
            errors.append(mail)
            continue
        try:
            messages += parse_messages(mail.data)
        except LimitError as error:
            errors.append(LimitError(f"{mail.source}: {error}"))
    return messages, errors
