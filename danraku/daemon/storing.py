"""What the jobs that use the knowledge base share."""

import socket
from collections.abc import Iterable

from danraku.knowledge import intake
from danraku.knowledge.store import Store

BATCH_MAILS = 1000
BATCH_BYTES = 4_000_000


def open_store(db: str, patience: float) -> Store:
    """A locked database must fail the round well before the worker looks stalled."""
    return Store(db, create=True, timeout=patience / 4)


def on_this_host(store: Store, name: str) -> str:
    """Hosts that share a database may use the same path for different things."""
    return name if store.path else f"{socket.gethostname()}:{name}"


def identified(mails: Iterable[bytes], *, suspect: bool) -> list[intake.Incoming]:
    """Suspect mail may have killed a worker. It is stored unparsed, for analysis, which counts its attempts."""
    return [each for raw in mails for each in ([intake.unparsed(raw)] if suspect else intake.identify(raw))]
