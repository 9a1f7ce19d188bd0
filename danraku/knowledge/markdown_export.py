"""The three exports as Markdown documents."""

from collections.abc import Collection, Iterator
from typing import cast

from danraku.filters import markdown
from danraku.filters.formats import as_markdown
from danraku.filters.record import Record
from danraku.knowledge import changes, reads
from danraku.knowledge.chunks import chunks_of
from danraku.knowledge.dialogue import Status
from danraku.knowledge.faq_markdown import entry_markdown
from danraku.knowledge.store import Store


def sections(
    store: Store, what: str, statuses: Collection[Status], lists: Collection[str], mask: bool, max_chars: int
) -> Iterator[str]:
    if what == "messages":
        rows = changes.messages(store, lists=lists)
        yield from (as_markdown(cast(Record, row)).decode() + "\n" for row in rows if "deleted" not in row)
        return
    drafts = reads.drafts(store, reads.Filter(statuses, lists), mask=mask)
    if what == "qa":
        yield "# FAQ\n"
        yield from ("\n" + entry_markdown(draft) for draft in drafts)
        return
    for draft in drafts:
        for chunk in chunks_of(draft, max_chars):
            title = markdown.escape_line(chunk["question"])
            yield f"## {title}\n\n`{chunk['id']}`\n\n{markdown.fenced(chunk['text'])}\n\n"
