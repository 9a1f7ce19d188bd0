"""`danraku filter`: one mail from standard input to standard output.

Whatever reads the mail's text runs in a child process with a deadline, so no mail can keep itself from coming out.
Only what the mode needs is imported, since this starts once for each mail.
"""

import os
import pickle
import signal
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from danraku.daemon.edit import Edit, Mode
from danraku.daemon.selection import Choice, Selection
from danraku.daemon.tagging import NO_ID, id_of
from danraku.errors import describe
from danraku.filters.methods import Method

Result = TypeVar("Result")

_LONGEST_LOCK_WAIT = 30
_MAILS_TO_ANALYSE = 10


@dataclass(frozen=True, slots=True)
class Pipe:
    mode: Mode
    lists: Sequence[str]
    db: str | None
    deadline: float
    rewrite_dkim_signed: bool
    method: Method
    threshold: float
    model: Path | None
    warn: Callable[[str], None]

    def filter(self, received: bytes) -> bytes:
        """The mail to pass on. Raises only if it was to be stored and could not be."""
        envelope, raw = _split_envelope(received.removeprefix(b"\xef\xbb\xbf"))
        if not raw:
            return received
        choice = Selection(self.lists).choose(raw, ()) if self.lists else Choice(is_list_mail=True, is_stored=False)
        if self.db and choice.is_stored:
            self._store(self.db, raw)
        message_id = self._guarded("has no id", lambda: id_of(raw))
        edit = None
        if message_id and self.mode != "tag" and choice.is_list_mail:
            edit = self._guarded("is not annotated", lambda: self._annotate(raw))
        newline = b"\r\n" if raw[: raw.find(b"\n") + 1].endswith(b"\r\n") else b"\n"
        return b"".join([envelope, *(edit or Edit()).with_id(message_id or NO_ID).apply(raw, newline)])

    def _annotate(self, raw: bytes) -> Edit:
        from danraku.daemon.annotation import Annotator

        return Annotator(self.mode, self.rewrite_dkim_signed, self.method, self.threshold, self.model)(raw)

    def _store(self, db: str, raw: bytes) -> None:
        from danraku.knowledge import intake
        from danraku.knowledge.store import Store

        incoming = self._guarded("is stored unparsed", lambda: intake.identify(raw)) or [intake.unparsed(raw)]
        with Store(db, create=True, timeout=_LONGEST_LOCK_WAIT) as store:
            intake.add(store, incoming)
        self._guarded("is stored, and waits for analysis", lambda: self._analyse(db))

    def _analyse(self, db: str) -> None:
        from danraku.daemon.storing import on_this_host, open_store
        from danraku.filters.pipeline import Normalizer
        from danraku.knowledge import analysis, backlog

        normalizer = Normalizer(method=self.method, threshold=self.threshold, model=self.model)
        with open_store(db, self.deadline) as store:
            name = on_this_host(store, f"filter {os.getpid()}")
            analysis.analyse(
                store, normalizer, backlog.claim(store, name, limit=_MAILS_TO_ANALYSE, lease=self.deadline)
            )

    def _guarded(self, consequence: str, work: Callable[[], Result]) -> Result | None:
        reading, writing = os.pipe()
        child = os.fork()
        if not child:
            try:
                signal.signal(signal.SIGALRM, signal.SIG_DFL)
                signal.setitimer(signal.ITIMER_REAL, self.deadline)
                with open(writing, "wb") as answer:
                    try:
                        pickle.dump((work(), None), answer)
                    except Exception as error:
                        pickle.dump((None, describe(error)), answer)
            finally:
                os._exit(0)
        os.close(writing)
        with open(reading, "rb") as answers:
            try:
                result, problem = pickle.load(answers)
            except (EOFError, pickle.UnpicklingError):
                result, problem = None, "its analysis crashed or passed the deadline"
        os.waitpid(child, 0)
        if problem:
            self.warn(f"the mail {consequence}: {problem}")
        return result  # type: ignore[no-any-return]


def _split_envelope(mail: bytes) -> tuple[bytes, bytes]:
    """procmail's `From ` line must stay first."""
    end = mail.find(b"\n") + 1 if mail.startswith(b"From ") and not mail[5:30].lstrip().startswith(b":") else 0
    return mail[:end], mail[end:]
