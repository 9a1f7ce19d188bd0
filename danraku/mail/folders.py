"""Lists the mail files under a folder in a stable order: Maildir and Maildir++, MH, and folders of any files.

The housekeeping files of mail programs are left out, and a folder that links lead to twice is read once.
"""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from danraku.mail.dates import MONTHS

# Dot files; MH's deleted mail (,12 and #12); the indexes of Dovecot, Courier, Cyrus, Thunderbird and Evolution.
_HOUSEKEEPING = re.compile(
    r"\..*|[,#]\d+|dovecot[.-].*|courier[a-z]+|cyrus\.[a-z]+|maildirfolder|maildirsize|subscriptions|table_of_contents"
    r"|Thumbs\.db|desktop\.ini|msgFilterRules\.dat|popstate\.dat|.*(?:\.(?:msf|lock|cmeta|ibex\.index(?:\.data)?)|~)",
    re.DOTALL,
)
_PIPERMAIL_MONTH = re.compile(r"(?<=^\d{4}-)[A-Z][a-z]+")


class MailFile(NamedTuple):
    path: str
    single: bool
    """A Maildir's file is one message, whatever From lines it holds."""


def mail_files(folder: str) -> Iterator[MailFile | OSError]:
    seen: set[tuple[int, int]] = set()
    pending = [folder]
    while pending:
        folder = pending.pop()
        try:
            status = os.stat(folder)
            if (status.st_dev, status.st_ino) in seen:
                continue
            seen.add((status.st_dev, status.st_ino))
            files, folders = _list(folder)
            single = os.path.basename(os.path.normpath(folder)) in ("cur", "new")
            if is_maildir(folder):
                # Its tmp holds deliveries that are not finished. New and read mail go together, by delivery time.
                boxes = [path for path in folders if os.path.basename(path) in ("cur", "new")]
                folders = [path for path in folders if os.path.basename(path) not in ("cur", "new", "tmp")]
                delivered = [path for box in boxes for path in _list(box)[0]]
                yield from (MailFile(path, True) for path in sorted(delivered, key=_natural_order))
        except OSError as error:
            yield error
            continue
        yield from (MailFile(path, single) for path in sorted(files, key=_natural_order))
        pending += sorted(folders, key=_natural_order, reverse=True)


def is_maildir(folder: str) -> bool:
    return sum(os.path.isdir(os.path.join(folder, name)) for name in ("cur", "new", "tmp")) >= 2


def _list(folder: str) -> tuple[list[str], list[str]]:
    files, folders = [], []
    with os.scandir(folder) as entries:
        for entry in entries:
            if os.path.isdir(entry) if entry.is_symlink() else entry.is_dir():
                if not _HOUSEKEEPING.fullmatch(entry.name) or is_maildir(entry.path):
                    folders.append(entry.path)
            # A pipe or socket would block the run. A broken link is listed, so that it gets its error.
            elif not _HOUSEKEEPING.fullmatch(entry.name) and (os.path.isfile(entry) or not os.path.exists(entry)):
                files.append(entry.path)
    return files, folders


def _natural_order(path: str) -> str:
    """2 before 10, and Pipermail's 2017-March before 2017-April."""
    name = os.path.basename(path)
    dated = _PIPERMAIL_MONTH.sub(lambda month: MONTHS.get(month[0][:3].lower(), month[0]), name)
    return re.sub("[0-9]+", lambda number: number[0].zfill(20), dated) + "\0" + path
