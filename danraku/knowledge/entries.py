"""Q&A entries: drafted from a thread's reading, and presented with addresses and phone numbers masked. Pure.

A draft is what is stored. It holds each text once, with prose and code apart, so that it can be masked or chunked.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, pairwise
from typing import TypedDict

from danraku.filters.record import Paragraph
from danraku.knowledge.dialogue import Answer, Confirmation, Question, Status, ThreadReading
from danraku.knowledge.masking import mask, mask_code
from danraku.knowledge.posts import Post
from danraku.knowledge.quotes import Source

Runs = list[str]
"""A paragraph as prose, code, prose and so on. It starts and ends with prose, which may be empty."""


class Section(TypedDict):
    quote: str | None
    source: Source | None
    paragraphs: list[Runs]


class Origin(TypedDict):
    id: str
    message_id: str | None
    date: str | None
    url: str | None


class Part(TypedDict):
    """One message's share of an entry."""

    origin: Origin
    sections: list[Section]
    by_asker: bool
    confirmation: Confirmation | None
    superseded_by: str | None
    """The id of another of the entry's answers."""


class Statement(TypedDict):
    """Something that several answers say, said once."""

    text: str
    sources: list[str]
    """The answers that say it, named as in `best_answer`. The first has it in the words of `text`."""
    wordings: list[str]
    """The sentence of each source."""


class Draft(TypedDict):
    thread_id: str
    subject: str
    topic: str
    list_id: str | None
    lists: list[str]
    language: str | None
    key_sentence: str | None
    key_paragraph: int | None
    question: Part
    details: list[Part]
    answers: list[Part]
    has_best: bool
    status: Status
    statements: list[Statement]


class EntrySegment(TypedDict):
    quote: str | None
    text: str
    source: Source | None


class Detail(Origin):
    text: str


class EntryAnswer(Detail):
    segments: list[EntrySegment]
    by_asker: bool
    confirmation: Confirmation | None
    superseded_by: str | None
    superseded_by_id: str | None


class Entry(Origin):
    """`best_answer`, `superseded_by` and `duplicate_of` name a message by its Message-ID, or its id if it has none."""

    thread_id: str
    subject: str
    topic: str
    list_id: str | None
    lists: list[str]
    language: str | None
    question: str
    key_sentence: str | None
    key_paragraph: str | None
    details: list[Detail]
    answers: list[EntryAnswer]
    best_answer: str | None
    best_answer_id: str | None
    status: Status
    statements: list[Statement]
    duplicate_of: list[str]
    duplicate_of_ids: list[str]


def name_of(origin: Origin) -> str:
    return origin["message_id"] or origin["id"]


def choose_best(reading: ThreadReading, asked: int, best: int | None) -> None:
    """Puts a person's choice above the reading's, even where the reading saw no question or no such answer."""
    question = next((each for each in reading.questions if each.post == asked), None)
    if question is None:
        question = Question(asked)
        reading.questions.append(question)
        reading.acts[asked] = "question"
    question.best = best
    if best is None:
        question.status = "open"
        return
    chosen = next((answer for answer in question.answers if answer.post == best), Answer(best))
    question.answers = [chosen, *(answer for answer in question.answers if answer is not chosen)]
    question.details = [post for post in question.details if post != best]
    if question.status == "open":
        question.status = "answered"


def draft_entry(
    posts: Sequence[Post], question: Question, thread_id: str, urls: Sequence[str | None], lists: list[str]
) -> Draft:
    asked = posts[question.post]
    record = asked.record

    def part(answer: Answer) -> Part:
        post = posts[answer.post]
        return {
            "origin": {
                "id": post.record["id"],
                "message_id": post.record["message_id"],
                "date": post.record["date"],
                "url": urls[answer.post],
            },
            "sections": _sections(post),
            "by_asker": post.author == asked.author or answer.by_asker,
            "confirmation": answer.confirmation,
            "superseded_by": None if answer.superseded_by is None else posts[answer.superseded_by].record["id"],
        }

    key = record["key"]
    holding_key = (
        n for n, each in enumerate(asked.paragraphs) if key and each["lines"][0] <= key[0] <= each["lines"][1]
    )
    return {
        "thread_id": thread_id,
        "subject": record["subject"],
        "topic": record["topic"],
        "list_id": record["list_id"],
        "lists": lists,
        "language": record["language"],
        "key_sentence": record["key_sentence"],
        "key_paragraph": next(holding_key, None),
        "question": part(Answer(question.post)),
        "details": [part(Answer(post)) for post in question.details],
        "answers": [part(answer) for answer in _with_corrections(question.answers)],
        "has_best": question.best is not None and bool(question.answers),
        "status": question.status,
        "statements": [],
    }


def _with_corrections(answers: Sequence[Answer]) -> list[Answer]:
    """An answer never stands without the post that corrects it."""
    present = {answer.post for answer in answers}
    complete = []
    for answer in answers:
        correction = answer.superseded_by
        complete.append(
            answer if correction is None or correction > answer.post else replace(answer, superseded_by=None)
        )
        if correction is not None and correction > answer.post and correction not in present:
            present.add(correction)
            complete.append(Answer(correction))
    return complete


def _sections(post: Post) -> list[Section]:
    waiting = post.paragraphs[::-1]
    sections: list[Section] = []
    for segment, excerpt in zip(post.segments, post.excerpts, strict=True):
        paragraphs = []
        while waiting and waiting[-1]["lines"][0] <= segment["lines"][1]:
            paragraphs.append(runs_of(waiting.pop()))
        sections.append({"quote": excerpt, "source": segment["source"] if excerpt else None, "paragraphs": paragraphs})
    return sections


def runs_of(paragraph: Paragraph) -> Runs:
    text = paragraph["text"]
    return [text[start:end] for start, end in pairwise((0, *chain(*paragraph["code"]), len(text)))]


def parts_of(draft: Draft) -> list[Part]:
    return [draft["question"], *draft["details"], *draft["answers"]]


def masked(draft: Draft) -> Draft:
    def section(each: Section) -> Section:
        paragraphs = [
            [(mask_code if n % 2 else mask)(run) for n, run in enumerate(runs)] for runs in each["paragraphs"]
        ]
        return {"quote": each["quote"] and mask(each["quote"]), "source": each["source"], "paragraphs": paragraphs}

    def part(each: Part) -> Part:
        return {**each, "sections": list(map(section, each["sections"]))}

    return {
        **draft,
        "subject": mask(draft["subject"]),
        "topic": mask(draft["topic"]),
        "key_sentence": draft["key_sentence"] and mask(draft["key_sentence"]),
        "question": part(draft["question"]),
        "details": list(map(part, draft["details"])),
        "answers": list(map(part, draft["answers"])),
    }


def key_paragraph(draft: Draft) -> str | None:
    paragraphs = [runs for section in draft["question"]["sections"] for runs in section["paragraphs"]]
    return None if draft["key_paragraph"] is None else "".join(paragraphs[draft["key_paragraph"]])


def text_of(sections: Sequence[Section]) -> str:
    return "\n\n".join(["".join(runs) for section in sections for runs in section["paragraphs"]])


def present(draft: Draft, duplicate_of: Mapping[str, str]) -> Entry:
    """`duplicate_of` gives the earlier entries' names by their ids. Mask the draft first, unless asked not to."""
    names = {answer["origin"]["id"]: name_of(answer["origin"]) for answer in draft["answers"]}
    best = draft["answers"][0]["origin"]["id"] if draft["has_best"] else None
    question = draft["question"]
    return {
        **question["origin"],
        "thread_id": draft["thread_id"],
        "subject": draft["subject"],
        "topic": draft["topic"],
        "list_id": draft["list_id"],
        "lists": draft["lists"],
        "language": draft["language"],
        "question": text_of(question["sections"]),
        "key_sentence": draft["key_sentence"],
        "key_paragraph": key_paragraph(draft),
        "details": [{**detail["origin"], "text": text_of(detail["sections"])} for detail in draft["details"]],
        "answers": [
            {
                **answer["origin"],
                "text": text_of(answer["sections"]),
                "segments": [
                    {"quote": each["quote"], "text": text_of([each]), "source": each["source"]}
                    for each in answer["sections"]
                ],
                "by_asker": answer["by_asker"],
                "confirmation": answer["confirmation"],
                "superseded_by": answer["superseded_by"] and names[answer["superseded_by"]],
                "superseded_by_id": answer["superseded_by"],
            }
            for answer in draft["answers"]
        ],
        "best_answer": best and names[best],
        "best_answer_id": best,
        "status": draft["status"],
        "statements": draft["statements"],
        "duplicate_of": list(duplicate_of.values()),
        "duplicate_of_ids": list(duplicate_of),
    }
