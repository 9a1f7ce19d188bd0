"""On PYTHONPATH, makes the parser kill or stall its process on marked mail, as a fault in a C library would."""

import os
import signal
import time

from danraku.mail import parse

_read_mime = parse.read_mime


def _poisoned(raw, defects):
    if b"poison: crash" in raw:
        os.kill(os.getpid(), signal.SIGKILL)
    if b"poison: stall" in raw:
        time.sleep(3600)
    return _read_mime(raw, defects)


parse.read_mime = _poisoned
