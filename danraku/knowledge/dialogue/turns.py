"""Reduces a thread's posts to the turns that the models read. A turn's size is bounded, however long its post is."""

from collections.abc import Sequence

from danraku.filters.record import Record
from danraku.knowledge.dialogue.people import People
from danraku.knowledge.posts import Post
from danraku.knowledge.threads import Node
from danraku.models.dialogue.turn import Turn

_FIRST_SENTENCES, _LAST_SENTENCES = 14, 10
_FORMULAS = 6
_QUOTES = 20
_NAMING_CHARACTERS = 1500
_REMARK_CHARACTERS = 300


def turns_of(posts: Sequence[Post]) -> dict[int, Turn]:
    """By the post's position. Bounces and automatic replies get no turn, so they change nothing in a reading."""
    people = People()
    turns: dict[int, Turn] = {}
    numbers: dict[str, int] = {}
    # For each post: its own turn or, if it has none, that of its nearest ancestor.
    nearest: list[int | None] = []
    for position, post in enumerate(posts):
        record, number = post.record, len(turns)
        parent = None if post.parent is None else nearest[post.parent]
        nearest.append(parent if record["automatic"] else number)
        if record["automatic"]:
            continue
        sentences = [sentence for paragraph in post.paragraphs for sentence in paragraph["sentences"]]
        del sentences[_FIRST_SENTENCES:-_LAST_SENTENCES]
        formulas = _formulas(record)
        speaker = people.meet(number, record)
        mentioned = people.named_in("\n".join([*formulas, *sentences])[:_NAMING_CHARACTERS]) if number else {}
        mentioned.pop(speaker, None)
        quoted: dict[int, str] = {}
        for segment in post.segments[:_QUOTES]:
            if segment["source"] and (source := numbers.get(segment["source"]["id"])) is not None:
                quoted[source] = quoted.get(source, "") + segment["text"][:_REMARK_CHARACTERS]
        numbers[record["id"]] = number
        node = Node.of(record)
        turns[position] = Turn(
            parent=parent,
            speaker=speaker,
            mentioned=mentioned,
            quoted=quoted,
            topic=" ".join(record["topic"].split()),
            claims_reply=node.depth > 0,
            sentences=sentences,
            key_sentence=record["key_sentence"] or "",
            formulas=formulas,
            characters=sum(len(paragraph["text"]) for paragraph in post.paragraphs),
            code_characters=sum(end - start for paragraph in post.paragraphs for start, end in paragraph["code"]),
            list_lines=sum(last - first + 1 for first, last, zone in record["zones"] if zone == "list"),
            links=record["text"].count("://"),
            attachments=len(record["attachments"]),
            instant=node.instant if record["date"] else None,
            japanese=record["language"] == "ja",
        )
    return turns


def _formulas(record: Record) -> list[str]:
    spans = [(first, last) for first, last, zone in record["zones"] if zone in ("greeting", "closing")]
    if not spans:
        return []
    lines = record["body"].split("\n", spans[-1][1])
    return [text for first, last in spans for line in lines[first - 1 : last] if (text := line.strip())][:_FORMULAS]
