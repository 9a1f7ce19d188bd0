"""Results go to standard output as UTF-8; progress and errors go to standard error."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import orjson

from danraku.errors import DanrakuError
from danraku.terminal import one_line, printable


def write_text(text: str) -> None:
    sys.stdout.buffer.write(printable(text).encode(errors="replace"))


def write_jsonl(rows: Iterable[object]) -> None:
    sys.stdout.buffer.writelines(orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE) for row in rows)


def report(problem: object) -> None:
    print(f"danraku: {one_line(str(problem))}", file=sys.stderr)


class Problems:
    """Reports each bad input as it is met, so that the run goes on and still ends with a failing status."""

    def __init__(self) -> None:
        self._status = 0

    def add(self, error: DanrakuError) -> None:
        report(error)
        self._status = self._status or error.exit_status

    def exit_if_any(self) -> None:
        if self._status:
            sys.exit(self._status)


@contextmanager
def progress(total: int | None = None, unit: str = " messages") -> Iterator[Callable[[int], object]]:
    """Yields a function that advances a bar. The bar shows on a terminal, once the work has taken a second."""
    if not sys.stderr.isatty():
        yield lambda count: None
        return
    from tqdm import tqdm

    with tqdm(total=total, unit=unit, unit_scale=True, delay=1) as bar:
        yield bar.update
