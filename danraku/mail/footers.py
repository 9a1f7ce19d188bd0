"""Finds the footers that list software appends to a mail.

A footer is a rule line and, from there to the end, nothing but notices in a list's stock phrases and bare links. One
line of anything else makes the whole block the author's. Message ids rest on this module: a change that moves the start
of a footer changes the ids of stored mail.
"""

import re
from functools import cache
from typing import NamedTuple

_MOST_LINES = 30
_MOST_CHARACTERS = 3_000
_MOST_FOOTERS = 100
_RULE_STARTS = ("--", "__", "==", "-=", "-~", "**", "##", "~~", "━━", "──", "＝＝")
_HTML_NOTES = ("[[alternative HTML version deleted]]", "[Non-text portions of this message have been removed]")

_URL = r"<?(?:https?://|mailto:|www\.)\S+"
_ADDRESS = r"[^\s@]{1,80}(?:@| at | ＠ )[\w-]+\.\S+"
_LINK = rf"(?:{_URL}|{_ADDRESS})"
_NAME = r"[^\n?？。]{1,60}"
# In these a space stands for any white space, since relays and mail programs wrap footers.
_NOTICES = (
    # Mailman 2 and 3
    rf"(?:{_NAME} )?(?:mailing list|メーリングリスト)(?: -- {_ADDRESS}| \(?{_ADDRESS}| -- To UNSUBSCRIBE and more, see)",
    rf"{_NAME} (?:mailing list|メーリングリスト)(?= {_LINK})",
    r"<?https?://\S+/(?:listinfo|mailman3?/lists|postorius/lists|sympa|wws)/\S+",
    rf"PLEASE do read the posting guide {_URL}(?: and provide commented, minimal, self-contained, reproducible code\.)?",
    # Google Groups
    r"You received this message because you are subscribed to (?:a topic in )?the (?:Google )?"
    r'(?:Groups? )?"[^"]{1,100}" (?:Google )?(?:group|mailing list)\.',
    r"このメールは Google グループのグループ「[^」]{1,100}」(?:のトピック)?[にを]\w{2,30}送られています。",
    r"このメールは ?Google グループのグループ「[^」]{1,100}」の登録者に送られています。",
    rf"(?:この(?:グループ|ディスカッション|トピック|ML|メーリングリスト)|その他のオプション)[\w\s、]{{0,50}}?(?:には|場合は|ついては)、?\s*{_LINK}"
    rf"(?: {_URL})?\s*[にへを]\w{{0,14}}ください。?",
    # Google Groups, ezmlm, Sympa, majordomo, SmartList, LISTSERV
    r"(?:To (?:unsubscribe|leave|post|view this discussion|stop receiving|subscribe|sign off)|Unsubscribe"
    r"|For (?:more options|additional commands|list info)|Visit this group|More majordomo info)"
    r"(?:[\s,:]+(?:a|all|an|and|at|blank|body|by|click|e-?mails?|following|from|go|group|here|in|it|its|just|line|link"
    r"|list|mail|mailing|message|of|on|or|please|receiving|send|stop|the|this|to|topics?|visit|web|write|\"[^\"\n]{1,60}\""
    rf"|[\w.-]+(?= (?:mailing )?list\b))){{0,24}}[\s,:]+{_LINK}(?: {_URL})?(?: \.)?",
    rf'with a subject of "unsubscribe"\. Trouble\? Contact {_ADDRESS}',
    rf"Sent via \S+ mailing list \({_ADDRESS} To make changes to your subscription:",
    # Groups.io
    r"(?:Groups\.io )?Links: You receive all messages sent to this group\.",
    rf"Unsubscribe: {_URL} \[{_ADDRESS}",
    # fml, QuickML, freeml
    r"[#■◆・*]?\s?(?:この)?(?:ML|ＭＬ|メーリングリスト)?(?:から|を|の)?(?:退会|脱会|脱退|配信停止|配信の停止|登録解除|購読解除|購読中止|使い方|ヘルプ)"
    r"(?:方法|手続き)?(?:は|するには|する場合は|する時は|したい場合は|されたい方は|をご希望の方は|については|\s?[:：→])"
    r"(?:[\s!-~、「」]|本文|件名|同じ|宛先|こちら|以下|下記|空?メール|アドレス|書いて|書いた|記入して|送って|送信して|お送り|ご覧|参照"
    r"|ください|下さい|から|まで|だけ|宛て?|[にとへをの。])*?",
    rf"(?:ML|ＭＬ)(?:ホームページ)?\s?[:：]\s*{_LINK}",
)
_EXTRAS = (
    _LINK,
    r"(?:(?:List |Searchable )?Archives?|Archived at|List info|Info|Help|FAQ|Guidelines|List Guidelines|Options|Post to"
    r"|Member address|Message archived at|Code of Conduct|Group Owner|Mute This Topic|Mute #\S+|Problem reports"
    rf"|Documentation|View/Reply Online \(#\d+\)|過去ログ|投稿先?|アーカイブ|管理者)\s*[:：]?\s*{_LINK}",
)
_SCRUBBED = (
    r"-+ ?(?:next part|次の部分) ?-+\n"
    r"(?:(?:An? [^\n]{1,60} was scrubbed|[^\n]{0,40}(?:保管|除去|削除)(?:しました|されました))\.{0,3}\n"
    r"(?:(?:Name|Type|Size|Desc|URL|From|Subject|Date|ファイル名|名前|型|サイズ|説明) ?:.*\n(?:[ \t].*\n)?)+"
    r"|Skipped content of type \S+\n)?"
)
_FREEML = r"-{20,}\n(?:.+\n){0,3}https?://ad\.freeml\.com/\S+\n-+ ?\[ ?freeml.{0,12}\]-+\n"
# A list's own description may stand first under Mailman's rule.
_MAILMAN = rf"_{{46,47}}\n{_NAME}\n(?:{_ADDRESS}\n)?<?https?://\S+/listinfo/\S+\n"


class _Patterns(NamedTuple):
    rule: re.Pattern[str]
    notice: re.Pattern[str]
    extra: re.Pattern[str]
    link: re.Pattern[str]
    whole: re.Pattern[str]


@cache
def _patterns() -> _Patterns:
    """Compiled at first need: most mail never gets this far, and a cold start would pay for it."""

    def lines(alternatives: tuple[str, ...]) -> re.Pattern[str]:
        loose = "|".join(alternatives).replace(" ?", r"\s*").replace(" ", r"\s+")
        return re.compile(rf"(?:{loose})\n+", re.IGNORECASE)

    return _Patterns(
        re.compile(r"[-_=~*#━─＝]{2,}"),
        lines(_NOTICES),
        lines((*_EXTRAS, r"[-_=~*#━─＝]{4,}")),
        re.compile(r"://|@| at |＠"),
        re.compile(rf"{_SCRUBBED}|{_FREEML}|{_MAILMAN}"),
    )


def list_footer_start(lines: list[str]) -> int | None:
    """The index of the first line of the footers at the end, or None."""
    start = None
    for _ in range(_MOST_FOOTERS):
        found = _last_footer(lines, len(lines) if start is None else start)
        if found is None:
            break
        start = found
    return start


def _last_footer(lines: list[str], end: int) -> int | None:
    while end and not lines[end - 1].strip():
        end -= 1
    if not end or lines[end - 1].startswith(">"):
        return None
    last = lines[end - 1].strip()
    if last in _HTML_NOTES or last.startswith("MLホームページ: http"):
        return end - 1
    tail = "".join(lines[max(0, end - 4) : end])
    if not ("://" in tail or "@" in tail or " at " in tail or "＠" in tail or "next part" in tail):
        return None
    size = 0
    for index in range(end - 1, max(0, end - _MOST_LINES) - 1, -1):
        line = lines[index]
        size += len(line)
        if size > _MOST_CHARACTERS or line.startswith(">"):
            break
        if line.startswith(_RULE_STARTS) and _is_footer(lines[index:end]):
            return index
    return None


def _is_footer(block: list[str]) -> bool:
    patterns = _patterns()
    if patterns.whole.fullmatch("".join(line.rstrip() + "\n" for line in block)):
        return True
    text = "".join(" ".join(line.split()) + "\n" for line in block[1:]).lstrip()
    if not (patterns.rule.fullmatch(block[0].rstrip()) and patterns.link.search(text)):
        return False
    position, noticed = 0, False
    while position < len(text):
        notice = patterns.notice.match(text, position)
        match = notice or patterns.extra.match(text, position)
        if not match:
            return False
        position, noticed = match.end(), noticed or notice is not None
    return noticed
