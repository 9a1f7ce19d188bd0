"""Which answers an asker's "it worked" or "it did not" is about, where one post speaks of several."""

import re
from collections.abc import Mapping

from danraku.knowledge.dialogue.reading import Confirmation

_FAILED = re.compile(
    r"(?:だめ|ダメ|駄目|NG)で|(?:解決|改善|解消|動作)(?:し|でき|され)(?:ません|なかっ|なく[て、])|(?:解決|改善)せず"
    r"|(?:変わ|直|治)(?:りません|らず|らなかっ)|(?:動き|効き|使え)ませんでした|(?:動か|効か|使え)(?:ず|なかっ)"
    r"|(?:うま|上手)く(?:い|行)(?:きません|かず|かなかっ)|効果[はが]?(?:ありません|なく|なし)"
    r"|(?:n['’]t|\bnot) (?:\w+ )?(?:work|help|fix|solve)|\bno (?:luck|difference|effect)\b"
    r"|\bstill (?:get|fail|see|crash)|\bsame (?:error|problem)",
    re.IGNORECASE,
)
_WORKED = re.compile(
    r"(?:解決|解消|成功)(?:し|いたし|致し|でき)(?:まし|た)|(?:でき|出来|動き|[直治]り|く[い行]き|ようになり)まし"
    r"|\b(?:work(?:s|ed)|solve[sd]|fixe[sd]|did the trick|did it)\b",
    re.IGNORECASE,
)
_UNAIDED = re.compile(
    r"自己解決|自力で|自分で(?:解決|見つけ)|(?:別|他|ほか|違う)の?(?:方法|やり方)で"
    r"|\b(?:myself|on my own|my own question|never ?mind|another way)\b",
    re.IGNORECASE,
)
_MOST_CHARACTERS = 1500


def tie(verdict: Confirmation, remarks: Mapping[int, str], text: str, *, own_solution: bool) -> dict[int, Confirmation]:
    """`remarks` are what the post says of each answer that it is about, the likeliest first; `text` is all of it."""
    text = text[:_MOST_CHARACTERS]
    if verdict == "solved" and (_UNAIDED.search(text) or own_solution) and _FAILED.search(text):
        said = _explicit(remarks, first=True)
        return (
            said if "solved" in said.values() and len(said) > 1 else dict.fromkeys(list(remarks)[:1], "failed") | said
        )
    if verdict == "solved" and _UNAIDED.search(text):
        return {}
    said = _explicit(remarks, first=False) if len(remarks) > 1 else {}
    if verdict not in said.values():
        said |= dict.fromkeys([answer for answer in remarks if answer not in said][:1], verdict)
    return said


def _explicit(remarks: Mapping[int, str], *, first: bool) -> dict[int, Confirmation]:
    """A remark that tells of a failure and of a success counts by the first of them, or else by the last."""
    said: dict[int, Confirmation] = {}
    patterns: dict[Confirmation, re.Pattern[str]] = {"failed": _FAILED, "solved": _WORKED}
    for answer, remark in remarks.items():
        found = [(match.start(), kind) for kind, pattern in patterns.items() for match in pattern.finditer(remark)]
        if found:
            said[answer] = (min if first else max)(found)[1]
    return said
