"""What an asker says outright of success and failure, and which answers that is about. N-grams miss such turns."""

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


def tells_of_failure(text: str) -> bool:
    return bool(_FAILED.search(text, 0, _MOST_CHARACTERS))


def tells_of_success(text: str) -> bool:
    return bool(_WORKED.search(text, 0, _MOST_CHARACTERS))


def solved_unaided(text: str) -> bool:
    """Whether the asker says to have found the solution alone, and that it worked."""
    text = text[:_MOST_CHARACTERS]
    return bool(_UNAIDED.search(text)) and _last_word(text) == "solved"


def tie(verdict: Confirmation, remarks: Mapping[int, str], text: str, *, own_solution: bool) -> dict[int, Confirmation]:
    """`remarks` are what the post says of each answer that it is about, the likeliest first; `text` is all of it."""
    said = {answer: each for answer, remark in remarks.items() if len(remarks) > 1 and (each := _last_word(remark))}
    if verdict in said.values():
        return said
    if verdict == "solved":
        unaided = bool(_UNAIDED.search(text, 0, _MOST_CHARACTERS))
        if (unaided or own_solution) and tells_of_failure(text):
            # "That did not help, but this did."
            return said or dict.fromkeys(list(remarks)[:1], "failed")
        if unaided:
            return said
    return said | dict.fromkeys([answer for answer in remarks if answer not in said][:1], verdict)


def _last_word(remark: str) -> Confirmation | None:
    """Of "it failed at first, but now it works", the second half counts."""
    *before, after = _FAILED.split(remark)
    return "solved" if _WORKED.search(after) else "failed" if before else None
