"""The inside of a worker process: builds one job, then answers calls to it in order until the daemon goes away.

Calls and answers are pickles behind a length, on standard input and output. An answer is a result or a DanrakuError.
"""

import os
import pickle
import pkgutil
import signal
import struct
import sys
from contextlib import suppress
from typing import Any, BinaryIO

from danraku.errors import DanrakuError, describe

LENGTH = struct.Struct("!Q")


def frame(value: object) -> bytes:
    data = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    return LENGTH.pack(len(data)) + data


def _receive(calls: BinaryIO) -> Any:
    header = calls.read(LENGTH.size)
    if len(header) < LENGTH.size:
        raise EOFError
    return pickle.loads(calls.read(LENGTH.unpack(header)[0]))


def _serve(calls: BinaryIO, answers: BinaryIO) -> None:
    job_name, arguments, patience = _receive(calls)
    job = None
    while True:
        # The daemon kills a stalled worker. The alarm ends one that has outlived its daemon.
        signal.alarm(int(patience) + 300)
        answer = None
        try:
            if job is None:
                job = pkgutil.resolve_name(job_name)(*arguments)
            else:
                answer = job(*arguments)
        except DanrakuError as error:
            answer = error
        except Exception as error:
            answer = DanrakuError(describe(error))
        signal.alarm(0)
        answers.write(frame(answer))
        answers.flush()
        if job is None:
            return
        arguments = _receive(calls)


def main() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # A library's stray output must not end up among the answers.
    # A signal to the whole process group is for the daemon, which needs its workers while it drains.
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    with suppress(EOFError, pickle.UnpicklingError, BrokenPipeError), answers:
        _serve(sys.stdin.buffer, answers)


if __name__ == "__main__":
    main()
