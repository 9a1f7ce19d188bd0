"""An entry as a schema.org QAPage, for search engines. Pure."""

from collections.abc import Sequence
from html import escape
from typing import Any

from danraku.knowledge.entries import Draft, Part, text_of


def qa_page(draft: Draft, answers: Sequence[Part], path: str) -> dict[str, Any]:
    """With those of `answers` that stand: a reader would meet a failed or corrected one without its warning."""

    def post(kind: str, part: Part) -> dict[str, Any]:
        origin = part["origin"]
        dated = {"datePublished": origin["date"]} if origin["date"] else {}
        # Search engines read `text` as HTML.
        text = escape(text_of(part["sections"]), quote=False)
        return {"@type": kind, "text": text, "url": f"{path}#{origin['id']}", **dated}

    question = post("Question", draft["question"])
    question |= {"name": draft["topic"] or draft["key_sentence"] or "", "answerCount": len(draft["answers"])}
    for answer in answers:
        if answer["superseded_by"] or answer["confirmation"] == "failed":
            continue
        if draft["has_best"] and answer is draft["answers"][0]:
            question["acceptedAnswer"] = post("Answer", answer)
        else:
            question.setdefault("suggestedAnswer", []).append(post("Answer", answer))
    return {"@context": "https://schema.org", "@type": "QAPage", "mainEntity": question}
