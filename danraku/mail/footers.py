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
_LIST = r"(?:mailing list|メーリングリスト)"
# In these a space stands for any white space, since relays and mail programs wrap footers.
_NOTICES = (
    # Mailman 2 and 3
    rf"(?:{_NAME} )?{_LIST}(?: -- {_ADDRESS}| -- To UNSUBSCRIBE and more, see)",
    rf"\S+ {_LIST}(?: \(?{_ADDRESS}|(?= {_LINK}))",
    rf"PLEASE do read the posting guide {_URL}"
    r"(?: and provide commented, minimal, self-contained, reproducible code\.)?",
    # Google Groups
    r"You received this message because you are subscribed to (?:a topic in )?the (?:Google )?"
    r'(?:Groups? )?"[^"]{1,100}" (?:Google )?(?:group|mailing list)\.',
    r"このメールは ?Google ?グループのグループ「[^」]{1,100}」[\w\s]{2,40}送られています。",
    r"(?:この ?(?:グループ|ディスカッション|トピック)|その他のオプション)[\w\s、]{0,50}?(?:には|場合は|ついては)、? ?"
    rf"{_LINK} ?[にへを][\w\s]{{0,14}}?ください。?",
    # Google Groups, ezmlm, Sympa, majordomo, SmartList, LISTSERV
    r"(?:To (?:unsubscribe|leave|post|view this discussion|stop receiving|subscribe|sign off)|Unsubscribe"
    r"|For (?:more options|additional commands|list info)|Visit this group|More majordomo info|Modify settings)"
    r"(?:[\s,:]+(?>(?:a|all|an|and|at|blank|body|by|click|e-?mails?|empty|following|from|go|group|here|in|it|its|just"
    r"|line|link|list|mail|mailing|message|of|on|or|please|receiving|send|stop|the|this|to|topics?|unsubscribe|visit"
    r'|web|write)(?=[\s,:])|"[^"\n]{1,60}"|[\w.-]+(?= (?:mailing )?list\b))){0,24}'
    rf"[\s,:]+{_LINK}(?: \.)?",
    rf'with a subject of "unsubscribe"\. Trouble\? Contact {_ADDRESS}',
    rf"Sent via \S+ mailing list \({_ADDRESS} To make changes to your subscription:",
    # Groups.io
    r"(?:Groups\.io )?Links: You receive all messages sent to this group\.",
    rf"Unsubscribe: {_URL} \[{_ADDRESS}",
    # fml, QuickML, freeml
    r"[#■◆・*※]? ?(?:この|本)?(?:ML|ＭＬ|メーリングリスト)?(?:からの?|を|の)? ?"
    r"(?:退会|脱会|脱退|(?:配信|登録|購読)[のを]?(?:停止|解除|中止)|使い方|ヘルプ|ご?案内|コマンド)"
    r"(?:の?方法|手続き|・配信停止)?"
    r"(?:は|するには|する(?:場合|時|とき)は|したい(?:場合|方|とき)は|されたい方は|をご希望の(?:方|場合)は"
    r"|については| ?[:：→])"
    r"(?>[\s!-~、「」]|本文|件名|同じ|宛先|こちら|以下|下記|次|空の?|メール|アドレス|ページ"
    r"|書いて|書いた|記入して|送って|送信して"
    r"|お送り|ご覧|ご?参照|ご連絡|管理者|ください|下さい|どうぞ|から|まで|だけ|宛て?|[にとへをの。])*?",
    rf"(?:ML|ＭＬ)(?:ホームページ)?\s?[:：]\s*{_LINK}",
)
_EXTRAS = (
    _LINK,
    r"(?:(?:List |Searchable )?Archives?(?: at)?|Archived at|List info|Info|Help|FAQ|(?:List )?Guidelines|Options"
    r"|Post to|Member address|Message archived at|Code of Conduct|Group Owner|Mute This Topic|Mute #\S+"
    r"|Problem reports|Documentation|View/Reply Online \(#\d+\)|過去ログ|過去の記事|投稿先?|アーカイブ|管理者)"
    rf"は? ?[:：]? ?{_LINK}(?: ?(?:へ|まで))?",
)
_SCRUBBED = (
    r"-+ ?(?:next part|次の部分|次のパート) ?-+\n"
    r"(?:(?:An? .{1,60} (?:was scrubbed|has been removed)"
    r"|.{0,60}(?:保管|除去|削除)(?:しました|されました))[ .。]{0,4}\n"
    r"(?:(?:Name|Type|Size|Desc|URL|Url|From|Subject|Date|ファイル名|名前|型|タイプ|サイズ|説明) ?:.*\n(?:[ \t].*\n)?)+"
    r"|Skipped content of type \S+\n)?"
)
_FREEML = r"-{20,}\n(?:.+\n){0,3}https?://ad\.freeml\.com/\S+\n-+ ?\[ ?freeml.{0,12}\]-+\n"
_MAILMAN_RULES = ("_" * 47, "_" * 46)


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
        re.compile(rf"{_SCRUBBED}|{_FREEML}"),
    )


def list_footer_start(lines: list[str]) -> int | None:
    """The index of the first line of the footers at the end, or None."""
    start, count = _last_footer(lines, len(lines)), 1
    while start and count < _MOST_FOOTERS and (earlier := _last_footer(lines, start)) is not None:
        start, count = earlier, count + 1
    return start


def _last_footer(lines: list[str], end: int) -> int | None:
    while end and not lines[end - 1].strip():
        end -= 1
    if not end or lines[end - 1][0] == ">":
        return None
    last = lines[end - 1].strip()
    if last in _HTML_NOTES or (last.startswith("MLホームページ: http://www.freeml.com/") and last.count(" ") == 1):
        return end - 1
    tail = "".join(lines[end - 4 if end > 4 else 0 : end])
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
    if block[0].rstrip() in _MAILMAN_RULES and "/listinfo/" in text:
        # The first line is the list's name, in whatever words and language its owner chose.
        title = text.partition("\n")[0]
        position, noticed = len(title) + 1 if len(title) <= 80 else 0, True
    while position < len(text):
        notice = patterns.notice.match(text, position)
        match = notice or patterns.extra.match(text, position)
        if not match:
            return False
        position, noticed = match.end(), noticed or notice is not None
    return noticed
