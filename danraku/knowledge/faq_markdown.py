"""An entry as a section of a Markdown FAQ. Mail text renders as that same text, never as markup."""

from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import quote

from danraku.filters import markdown
from danraku.filters.sentences import find_sentences
from danraku.knowledge.entries import Draft, Origin, Part, Section, name_of

_WORDS = {
    "en": {
        "solved": "solved",
        "answered": "answered",
        "open": "open",
        "source": "source",
        "untitled": "(no subject)",
        "detail": "Added by the asker",
        "answer": "Answer {}",
        "best": "best",
        "by_asker": "by the asker",
        "worked": "confirmed to work",
        "failed": "did not help",
        "superseded": "corrected by answer {}",
        "asked": "asked {} times",
        "also": " (also in answer {})",
        "see": "(See answer {}.)",
    },
    "ja": {
        "solved": "解決済み",
        "answered": "回答あり",
        "open": "未回答",
        "source": "元のメール",
        "untitled": "(件名なし)",
        "detail": "質問者の補足",
        "answer": "回答 {}",
        "best": "ベストアンサー",
        "by_asker": "質問者自身",
        "worked": "解決を確認",
        "failed": "解決せず",
        "superseded": "回答 {} で訂正",
        "asked": "質問 {} 回",
        "also": "（回答 {} も同旨）",
        "see": "（回答 {} を参照）",
    },
}


def entry_markdown(draft: Draft, times_asked: int = 1) -> str:
    words = _WORDS["ja" if draft["language"] == "ja" else "en"]
    title = markdown.escape_line(draft["topic"] or draft["key_sentence"] or "").replace(" #", r" \#")
    facts = [words[draft["status"]], *map(markdown.escape_line, draft["lists"])]
    if times_asked > 1:
        facts.insert(0, words["asked"].format(times_asked))
    blocks = [f"## {title or words['untitled']}", *_part(draft["question"], facts, words)]
    for detail in draft["details"]:
        blocks += (f"### {words['detail']}", *_part(detail, [], words))
    numbers = {answer["origin"]["id"]: number for number, answer in enumerate(draft["answers"], 1)}
    for number, answer in enumerate(_folded(draft, words), 1):
        marks = [
            answer["superseded_by"] and f"**{words['superseded'].format(numbers[answer['superseded_by']])}**",
            number == 1 and draft["has_best"] and words["best"],
            answer["confirmation"] and words["worked" if answer["confirmation"] == "solved" else "failed"],
            answer["by_asker"] and words["by_asker"],
        ]
        blocks += (f"### {words['answer'].format(number)}", *_part(answer, [mark for mark in marks if mark], words))
    return "\n\n".join(filter(None, blocks)) + "\n"


def _folded(draft: Draft, words: dict[str, str]) -> Iterator[Part]:
    """The answers, with a repeated statement only where it is said best. The first answer always stays whole."""
    numbers = {name_of(answer["origin"]): number for number, answer in enumerate(draft["answers"], 1)}
    changes: dict[int, dict[str, str]] = defaultdict(dict)
    for statement in draft["statements"]:
        first, *others = (numbers[source] for source in statement["sources"])
        changes[first][statement["text"]] = statement["text"] + words["also"].format(
            ", ".join(map(str, sorted(others)))
        )
        for number, wording in zip(others, statement["wordings"][1:], strict=True):
            if number > 1:
                changes[number][wording] = words["see"].format(first)

    def prose(run: str, changed: dict[str, str]) -> str:
        pieces, end = [], 0
        for found in find_sentences(run):
            if (sentence := found[0].rstrip()) in changed:
                pieces += [run[end : found.start()], changed[sentence]]
                end = found.start() + len(sentence)
        return "".join(pieces) + run[end:]

    def section(each: Section, changed: dict[str, str]) -> Section:
        paragraphs = [
            [run if n % 2 else prose(run, changed) for n, run in enumerate(runs)] for runs in each["paragraphs"]
        ]
        return {**each, "paragraphs": paragraphs}

    for number, answer in enumerate(draft["answers"], 1):
        yield (
            {**answer, "sections": [section(each, changes[number]) for each in answer["sections"]]}
            if number in changes
            else answer
        )


def _part(part: Part, facts: list[str], words: dict[str, str]) -> Iterator[str]:
    yield " · ".join([*facts, *_origin(part["origin"], words)])
    for section in part["sections"]:
        if section["quote"]:
            yield "> " + markdown.escape(section["quote"]).replace("\n", "\n> ")
        for runs in section["paragraphs"]:
            yield from (markdown.fenced(run) if number % 2 else markdown.escape(run) for number, run in enumerate(runs))


def _origin(origin: Origin, words: dict[str, str]) -> Iterator[str]:
    if origin["date"]:
        yield origin["date"][:10]
    if origin["url"]:
        yield f"[{words['source']}]({quote(origin['url'], safe=':/?#@!$&+,;=%~')})"
