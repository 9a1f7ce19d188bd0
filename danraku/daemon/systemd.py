"""What systemd expects of a service: sd_notify(3) messages, and log lines that carry their priority."""

import logging
import os
import socket
import sys
from contextlib import suppress

from danraku.terminal import one_line

_SYSLOG_PRIORITIES = {logging.DEBUG: 7, logging.INFO: 6, logging.WARNING: 4}
_SYSLOG_ERROR = 3


def notify(state: str) -> None:
    if path := os.environ.get("NOTIFY_SOCKET"):
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager, suppress(OSError):
            manager.sendto(state.encode(), socket.MSG_DONTWAIT, "\0" + path[1:] if path[0] == "@" else path)


def watchdog_seconds() -> float | None:
    microseconds = os.environ.get("WATCHDOG_USEC")
    return int(microseconds) / 1e6 if microseconds else None


class _Formatter(logging.Formatter):
    """One line, and never an exception's text: that may quote mail."""

    def __init__(self) -> None:
        super().__init__()
        stream = os.fstat(sys.stderr.fileno())
        self._to_journal = os.environ.get("JOURNAL_STREAM") == f"{stream.st_dev}:{stream.st_ino}"

    def format(self, record: logging.LogRecord) -> str:
        text = one_line(record.getMessage())
        if self._to_journal:
            return f"<{_SYSLOG_PRIORITIES.get(record.levelno, _SYSLOG_ERROR)}>{text}"
        return f"{self.formatTime(record)} {record.levelname.lower()}: {text}"


def start_logging() -> None:
    """Only danraku's own loggers are heard. aiosmtpd's, for one, repeats addresses and stray lines of mail."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    handler.addFilter(logging.Filter("danraku"))
    logging.getLogger().addHandler(handler)
    logging.getLogger("mail.log").disabled = True
