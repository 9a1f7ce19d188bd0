"""The three exports as Markdown documents."""

from collections.abc import Collection, Iterator, Mapping
from typing import cast

from danraku.filters import markdown
from danraku.filters.formats import as_markdown
from danraku.filters.record import Record
from danraku.knowledge import changes, reads, schema
from danraku.knowledge.chunks import chunks_of
from danraku.knowledge.dialogue import Status
from danraku.knowledge.faq_markdown import entry_markdown
from danraku.knowledge.sql import rows_in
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


def faq_of(store: Store, times_asked: Mapping[str, int], mask: bool) -> Iterator[str]:
    """These entries, by id, in this order."""
    with store.reading() as connection:
        found = {
            row.id: row.data for row in rows_in(connection, reads.STORED_ENTRIES, schema.entries.c.id, times_asked)
        }
    yield "# FAQ\n"
    yield from (
        "\n" + entry_markdown(reads.draft_of(found[id], mask), times)
        for id, times in times_asked.items()
        if id in found
    )
