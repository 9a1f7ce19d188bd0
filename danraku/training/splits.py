"""The one split that every model shares. It is by thread, so that a reply never leaks its parent into a test."""

from hashlib import blake2b
from typing import Literal

Split = Literal["train", "dev", "test"]

_TEST_PERCENT, _DEV_PERCENT = 12, 10


def split_of(thread: str) -> Split:
    """`thread` is the Message-ID of the thread's first message.

    Choices are made on `dev`. Shipped models are fitted on `train` and `dev`, and scored on `test`.
    """
    bucket = int.from_bytes(blake2b(thread.encode(), digest_size=4).digest()) % 100
    return "test" if bucket < _TEST_PERCENT else "dev" if bucket < _TEST_PERCENT + _DEV_PERCENT else "train"
