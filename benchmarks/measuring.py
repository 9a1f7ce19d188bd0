"""What every benchmark needs: the corpus option, and the cost of a command or a call."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import click

corpus_option = click.option(
    "--corpus", type=click.Path(exists=True, file_okay=False, path_type=Path), default="../shared/corpus"
)


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    """The peak resident size of its largest process."""


def python(*arguments: object, stdin: Path | None = None) -> Cost:
    began = time.monotonic()
    command = [sys.executable, *map(str, arguments)]
    with (
        open(stdin or os.devnull, "rb") as source,
        subprocess.Popen(command, stdin=source, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process,
    ):
        assert process.stderr
        errors = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(errors.decode())
    return Cost(time.monotonic() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def run(*arguments: object, stdin: Path | None = None) -> Cost:
    """Of a danraku command."""
    return python("-m", "danraku", *arguments, stdin=stdin)


def cpu_seconds(work: Callable[..., object], *arguments: object) -> float:
    began = time.process_time()
    work(*arguments)
    return time.process_time() - began
