"""Stores the mail of Maildirs, and never changes them.

A file is known by its name before `:2,`, which is committed together with its mail. One that cannot be read is tried
again at each scan. Links are not followed: whoever may write to a Maildir must not make us publish another file.
"""

import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from danraku.daemon.rounds import Round
from danraku.daemon.storing import BATCH_BYTES, BATCH_MAILS, identified, on_this_host, open_store
from danraku.errors import DataError, describe
from danraku.knowledge import intake
from danraku.mail.headers import looks_like_mail

# In this order, so that a file that moves from one to the other during a scan is seen.
_BOXES = ("new", "cur")
# A program that copies straight into `new` is given this long to go on writing.
_QUIET_SECONDS = 0.1
# File systems keep coarse times: only a folder that has been still this long is sure to get a new one when it changes.
_SETTLED_SECONDS = 2


@dataclass(slots=True)
class _Maildir:
    name: str
    seen: set[str]
    unchanged_since: list[tuple[int, int]] = field(default_factory=list)


class Watcher:
    def __init__(self, db: str, patience: float, roots: Sequence[Path], max_size: int) -> None:
        self._store = open_store(db, patience)
        self._roots = roots
        self._max_size = max_size
        self._maildirs: dict[str, _Maildir] = {}
        self._pending: list[tuple[_Maildir, str, str]] = []
        self._problem: str | None = None

    def __call__(self, after_loss: bool) -> Round:
        # A scan that is older than this round may have missed what woke it.
        outcome = Round(more=bool(self._pending))
        if not self._pending:
            self._scan()
        mails: list[bytes] = []
        finished: list[tuple[_Maildir, str]] = []
        size = 0
        time.sleep(_QUIET_SECONDS if self._pending and not outcome.more else 0)
        while self._pending and size < BATCH_BYTES and len(finished) < BATCH_MAILS:
            maildir, key, path = self._pending.pop()
            try:
                raw = self._read(path)
            except FileNotFoundError:
                raw = None
            except OSError as error:
                self._problem = self._problem or describe(error)
                continue
            except DataError as error:
                outcome.warnings.append(f"{path}: {error}")
                finished.append((maildir, key))
                continue
            if raw is None:
                outcome.more = True
            elif raw:
                mails.append(raw)
                finished.append((maildir, key))
                size += len(raw)
        if finished:
            files = [(maildir.name, key) for maildir, key in finished]
            intake.add(self._store, identified(mails, suspect=after_loss), files)
        for maildir, key in finished:
            maildir.seen.add(key)
        outcome.more |= bool(self._pending)
        outcome.done, outcome.problem = len(mails), self._problem
        return outcome

    def _read(self, path: str) -> bytes | None:
        """None if the file may still be growing."""
        with open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
            size = os.fstat(file.fileno()).st_size
            if size > self._max_size:
                raise DataError("larger than max_size, so it is not stored")
            raw = file.read(size)
            if 0 <= time.time() - os.fstat(file.fileno()).st_mtime < _QUIET_SECONDS:
                return None
        if raw and not looks_like_mail(raw[:65536]):
            raise DataError("not mail, so it is not stored")
        return raw

    def _scan(self) -> None:
        self._problem = None
        known, self._maildirs = self._maildirs, {}
        for root in self._roots:
            folders = list(self._find_maildirs(str(root)))
            if not folders:
                self._problem = self._problem or f"{root}: no Maildir is there yet"
            for folder in folders:
                name = on_this_host(self._store, folder)
                self._maildirs[folder] = known.get(folder) or _Maildir(name, intake.seen_files(self._store, name))
                try:
                    self._scan_maildir(folder, self._maildirs[folder])
                except OSError as error:
                    self._problem = self._problem or describe(error)
        self._pending.sort(key=lambda each: each[1], reverse=True)

    def _find_maildirs(self, folder: str) -> Iterator[str]:
        def note(error: OSError) -> None:
            self._problem = self._problem or describe(error)

        for parent, children, _ in os.walk(folder, onerror=note):
            if any(box in children for box in _BOXES):
                yield parent
                children[:] = [child for child in children if child not in (*_BOXES, "tmp")]

    def _scan_maildir(self, folder: str, maildir: _Maildir) -> None:
        boxes = [box for name in _BOXES if os.path.isdir(box := os.path.join(folder, name)) and not os.path.islink(box)]
        stamps = [(status.st_ino, status.st_ctime_ns) for status in map(os.stat, boxes)]
        if stamps == maildir.unchanged_since:
            return
        settled = all(time.time() - changed / 1e9 > _SETTLED_SECONDS for _, changed in stamps)
        present = {}
        for box in boxes:
            with os.scandir(box) as entries:
                for entry in entries:
                    if entry.name[0] != "." and entry.is_file(follow_symlinks=False):
                        present[entry.name.partition(":2,")[0]] = entry.path
        if gone := maildir.seen - present.keys():
            intake.drop_files(self._store, maildir.name, gone)
            maildir.seen -= gone
        arrived = present.keys() - maildir.seen
        self._pending += ((maildir, key, present[key]) for key in arrived)
        maildir.unchanged_since = stamps if settled and not arrived else []
