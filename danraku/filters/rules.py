"""Settles the zones of lines that a program wrote in a fixed form, and of what that form implies.

These are reply and forward headers with the unmarked history below them, patches, fenced code, PGP armour and list
footers. A form that may hold the author's own words is left to the model.
"""

import re
from collections.abc import Callable
from itertools import filterfalse

from danraku.mail.footers import list_footer_start
from danraku.models.lines import ATTRIBUTION, CODE, FOOTER, QUOTE

Settled = tuple[int, int, int]

_FIELD_NAMES = {
    "from": "From|差出人|送信者|送信元|発信者|Von|De|Van|Da|Fra|Från|Od|От|发件人|寄件者|보낸 사람",
    "sent": "Sent|送信日時|Gesendet|Envoyé|Enviad[oa](?: el| em)?|Verzonden|Inviato|Sendt|Skickat|发送时间|Отправлено",
    "date": "Date|日時|日付|Datum|Fecha|Data",
    "to": "To|宛先|送信先|An|À|A|Para|Aan|Til|Till|收件人|Кому",
    "subject": "Subject|件名|題名|Betreff|Objet|Asunto|Assunto|Onderwerp|Oggetto|Emne|Ämne|主题|Тема",
    "other": "[CcBb][Cc]{1,2}|ＣＣ|Reply-[Tt]o|返信先|Importance|重要度|Attachments|添付ファイル|Sent by|Message-I[Dd]",
    "transport": r"Received|Return-Path|Content-[\w-]+|M(?:IME|ime)-Version|X-[\w-]+|Delivered-To",
}
_FIELD = re.compile(
    r"[ \t*]{0,12}(?:" + "|".join(f"(?P<{role}>{names})" for role, names in _FIELD_NAMES.items()) + r")\*?\s?[:：]"
)
_BANNER = re.compile(
    r"\s*+(?:[-_=]{2,}+.{0,12}(?:original|forward|message|mensa|nachricht|bericht|メッセージ|転送|原始邮件).{0,90}$"
    r"|(?:begin forwarded message|転送されたメッセージ)[:：]\s*$)",
    re.IGNORECASE,
)
_END_BANNER = re.compile(r"\s*+[-_=]{2,}+.{0,30}(?:\bends?\b|ここまで|終わり).{0,30}[-_=]{2}\s*$", re.IGNORECASE)
_RULE = re.compile(r"\s*+(?:_{10,}+|-{10,}+)\s*$")
_MARKED = re.compile(r"\s*+(?:[\w.-]{0,20}[>＞]|[|｜])")
_ANSWERS_BELOW = re.compile(
    r"in-?line|in line|(?:comments|answers|responses|replies|replied) (?:are )?below|インライン|文中に|引用(?:の)?中に"
)
_HUNK = re.compile(r"@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@")
_PATCH_HEADER = ("--- ", "+++ ", "diff ", "index ", "Index: ", "====", "new file mode", "deleted file mode")
_OPENING = re.compile(
    rf"\n(?![>\n])(?:[ \t*]{{0,12}}+(?P<header>{_FIELD_NAMES['from']})\*?\s?[:：]|(?P<hunk>@@ -)|(?P<fence>```)"
    r"|(?P<armour>-----BEGIN PGP SIGN)|[ \t]*+(?P<notice>\[\[alternative \w+ version deleted))"
)
_MOST_HEADER_LINES = 40


def settled_zones(body: str, lines: list[str], is_reply: bool) -> list[Settled]:
    """Slices of `lines` with their zones."""
    settled: list[Settled] = []
    end = list_footer_start(lines)
    if end is None:
        end = len(lines)
    else:
        settled.append((end, len(lines), FOOTER))
    text, index, position, free = "\n" + body, 0, 0, 0
    for opening in _OPENING.finditer(text):
        index += text.count("\n", position, opening.start())
        position = opening.start()
        if index >= end:
            break
        if opening.lastgroup == "notice":
            if index >= free or not any(map(str.strip, lines[index + 1 : min(end, index + 9)])):
                settled.append((index, index + 1, FOOTER))
        elif index >= free:
            if opening.lastgroup == "header":
                found = _header(lines, index, end, is_reply)
            else:
                found = _FORMS[str(opening.lastgroup)](lines, index, end)
            settled += found
            free = found[-1][1] if found else free
    return settled


def _header(lines: list[str], index: int, end: int, is_reply: bool) -> list[Settled]:
    start, above = _extend(lines, range(index, max(-1, index - 6), -1))
    last, below = _extend(lines, range(index, min(end, index + _MOST_HEADER_LINES)))
    roles = above | below
    before = next((at for at in range(start - 1, max(-1, start - 4), -1) if lines[at].strip()), None)
    has_banner = before is not None and bool(_BANNER.match(lines[before]))
    if len(roles) < 3 - has_banner or ("transport" in roles and not has_banner):
        return []
    if before is not None and (has_banner or _RULE.match(lines[before])):
        start = before
    after = last + 1
    if after + 1 < end and lines[after].strip() and not lines[after + 1].strip() and not _MARKED.match(lines[after]):
        after += len(lines[last]) > 50  # the rest of a wrapped subject
    following = [line for line in lines[after : min(end, after + 8)] if line.strip()]
    if following and _MARKED.match(following[0]):
        return [(start, after, ATTRIBUTION)]
    if not (has_banner or "sent" in roles or (is_reply and {"to", "subject", "date"} <= roles)):
        return []
    own = [line for line in lines[max(0, start - 60) : start] if line.strip()]
    unmarked = "\n".join(filterfalse(_MARKED.match, own)).lower()
    is_forward = has_banner and bool(re.search("(?i)forward|転送", lines[start]))
    if (not own and not is_forward) or _ANSWERS_BELOW.search(unmarked):
        return [(start, after, ATTRIBUTION)]
    closing = next((at for at in range(after, end) if _END_BANNER.match(lines[at])), None)
    return [(start, after, ATTRIBUTION), (after, end if closing is None else closing + 1, QUOTE)]


def _extend(lines: list[str], indices: range) -> tuple[int, set[str]]:
    """How far a block of header fields reaches, and the roles of its fields. Values wrap, and HTML adds blank lines."""
    reached, roles = indices[0], set()
    for at in indices:
        if field := _FIELD.match(lines[at]):
            if field.lastgroup in roles and field.lastgroup not in ("other", "transport"):
                break
            reached = at
            roles.add(str(field.lastgroup))
        elif abs(at - reached) > (3 if indices.step > 0 and lines[at].strip() else int(indices.step > 0)):
            break
    return reached, roles


def _hunk(lines: list[str], index: int, end: int) -> list[Settled]:
    if not (hunk := _HUNK.match(lines[index])):
        return []
    start, after = index, index + 1
    while start and lines[start - 1].startswith(_PATCH_HEADER) and index - start < 8:
        start -= 1
    old, new = int(hunk[1] or 1), int(hunk[2] or 1)
    while after < end and (old > 0 or new > 0) and lines[after][:1] in " +-\t\\":
        old -= not lines[after].startswith(("+", "\\"))
        new -= not lines[after].startswith(("-", "\\"))
        after += 1
    return [(start, after, CODE)]


def _fence(lines: list[str], index: int, end: int) -> list[Settled]:
    if "`" in lines[index].lstrip("`"):
        return []
    closing = next((at for at in range(index + 1, end) if lines[at].startswith("```")), None)
    return [] if closing is None else [(index, closing + 1, CODE)]


def _armour(lines: list[str], index: int, end: int) -> list[Settled]:
    if "SIGNED MESSAGE" in lines[index]:
        return [(index, index + 1 + (index + 1 < end and lines[index + 1].startswith("Hash:")), FOOTER)]
    closing = next((at for at in range(index, min(end, index + 60)) if lines[at].startswith("-----END PGP")), None)
    return [] if closing is None else [(index, closing + 1, FOOTER)]


_FORMS: dict[str, Callable[[list[str], int, int], list[Settled]]] = {"hunk": _hunk, "fence": _fence, "armour": _armour}
