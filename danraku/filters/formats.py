"""A record as JSON, as plain text or as Markdown."""

from collections.abc import Callable

import orjson

from danraku.filters import markdown
from danraku.filters.record import Record
from danraku.terminal import one_line, printable


def as_jsonl(record: Record) -> bytes:
    return orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)


def as_text(record: Record) -> bytes:
    head = "".join(f"{name}: {one_line(value)}\n" for name, value in _head(record).items() if value)
    return printable(f"{head}\n{record['text']}\n").encode()


def as_markdown(record: Record) -> bytes:
    head = _head(record)
    parts = [f"## {markdown.escape_line(head.pop('Subject')) or '(no subject)'}"]
    parts.append(" · ".join(markdown.escape_line(value) for value in head.values() if value))
    quotes = {segment["lines"][0]: segment["quote"] for segment in record["segments"]}
    for paragraph in record["paragraphs"]:
        if quote := quotes.get(paragraph["lines"][0]):
            parts.append("> " + markdown.escape(quote).replace("\n", "\n> "))
        parts += markdown.blocks(paragraph["text"], paragraph["code"])
    return printable("\n\n".join(filter(None, parts)) + "\n").encode()


def _head(record: Record) -> dict[str, str]:
    sender = record["from"]["name"] or record["from"]["address"]
    return {"Subject": record["subject"], "From": sender or "", "Date": record["date"] or ""}


FORMATS: dict[str, tuple[Callable[[Record], bytes], bytes]] = {
    "text": (as_text, b"\n" + b"=" * 72 + b"\n"),
    "jsonl": (as_jsonl, b""),
    "markdown": (as_markdown, b"\n"),
}
"""Each format's writer, and what stands between two records."""
