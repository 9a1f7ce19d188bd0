"""What a knowledge base can tell the reader of a mail, which need not be stored in it."""

from danraku.filters.record import Record
from danraku.knowledge.dialogue import read_threads
from danraku.knowledge.entries import Entry
from danraku.knowledge.masking import mask
from danraku.knowledge.posts import build_threads
from danraku.knowledge.reads import Filter
from danraku.knowledge.search.searcher import Searcher
from danraku.knowledge.store import Store
from danraku.mail.subjects import is_reply_or_forward

_MOST = 3
_SHARE_OF_BEST = 0.7


def earlier_answers(store: Store, record: Record) -> list[Entry]:
    """Answered questions like the one that the mail opens. None for a reply, or for a mail that asks nothing."""
    if is_reply_or_forward(record["subject"]) or not read_threads(build_threads([record]))[0].questions:
        return []
    question = f"{record['topic']}\n{record['key_sentence'] or ''}\n{record['text']}"
    hits = Searcher(store).search(question, Filter(["solved", "answered"]), limit=_MOST + 1)
    others = [hit for hit in hits if hit["fits"] and not _is_itself(hit, record)][:_MOST]
    return [hit for hit in others if hit["score"] >= _SHARE_OF_BEST * others[0]["score"]]


def _is_itself(entry: Entry, record: Record) -> bool:
    if record["message_id"]:
        return entry["message_id"] == record["message_id"]
    # A mail client has hidden the Message-ID, and perhaps the date.
    return entry["subject"] == mask(record["subject"]) and record["date"] in (None, entry["date"])
