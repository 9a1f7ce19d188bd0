"""Keeps `ID.txt` and `ID.json` for each message in a folder. A file appears whole, and the `.json` after its `.txt`."""

import os
import stat
from pathlib import Path

import orjson

from danraku.daemon.feed import Change, Feed
from danraku.daemon.rounds import Round
from danraku.daemon.storing import on_this_host, open_store
from danraku.files import make_private_folder, sync_path
from danraku.knowledge.settings import add_outbox

_UNFINISHED = ".danraku-"


class Outbox:
    def __init__(self, db: str, patience: float, folder: Path) -> None:
        store = open_store(db, patience)
        self._folder = folder
        self._feed = Feed(store, on_this_host(store, f"outbox {folder.resolve()}"))
        add_outbox(store, folder)
        self._remove_unfinished()

    def __call__(self, after_loss: bool) -> Round:
        changes = self._feed.next_changes()
        if changes:
            make_private_folder(self._folder)
            try:
                self._write(changes)
            except OSError:
                self._remove_unfinished()
                raise
            self._feed.acknowledge(changes)
        return Round(len(changes), bool(changes))

    def _write(self, changes: list[Change]) -> None:
        # A set-group-ID folder is the owner's way to say that its group is to read the files.
        mode = 0o640 if self._folder.stat().st_mode & stat.S_ISGID else 0o600
        written: dict[Path, Path] = {}
        for change in {change["id"]: change for change in changes}.values():
            text, record = (self._folder / f"{change['id']}.{suffix}" for suffix in ("txt", "json"))
            if change.get("deleted"):
                record.unlink(missing_ok=True)
                text.unlink(missing_ok=True)
                continue
            contents = {text: change["text"].encode(), record: orjson.dumps(change, option=orjson.OPT_APPEND_NEWLINE)}
            for path, content in contents.items():
                written[path] = self._folder / f"{_UNFINISHED}{os.getpid()}-{len(written)}"
                with open(os.open(written[path], os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
                    os.fchmod(file.fileno(), mode)
                    file.write(content)
        # Syncing after all are written lets the file system commit them together.
        for unfinished in written.values():
            sync_path(unfinished)
        for path, unfinished in written.items():
            unfinished.replace(path)
        sync_path(self._folder)

    def _remove_unfinished(self) -> None:
        for path in self._folder.glob(f"{_UNFINISHED}*"):
            path.unlink(missing_ok=True)
