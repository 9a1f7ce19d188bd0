"""What a subject is about, once list tags and reply prefixes are gone."""

import re

REPLY_PREFIX = (
    r"(?:re|fwd?|aw|wg|sv|vs|antw|odp|rif|res|rv|tr|返信|転送|回复|回覆|答复|转发|회신|Ｒｅ)"
    r" ?(?:[\[(]\d{1,4}[\])]|[\^*]?\d{1,4})? ?[:：]"
)
AUTHORS_TAG = (
    r"(?:patch|rfc|pull|bug|ann|announce|solved|resolved|closed|ot|q|help|question|urgent|wip|security)"
    r"(?: [^\[\]]{0,40})?\]|[^\[\]]{0,40}\d/\d"
)
"""What follows the opening bracket of a tag that the author wrote, such as [PATCH v2 1/3] or [SOLVED]."""
NUMBERED_TAG = r"[(【][^\s()【】:]{1,40}(?::\s?\d{1,8}| \d{3,8})[)】]|【[^【】]{0,30}ML[^【】]{0,10}】"

# A list's tag is in ASCII, or has a number or the letters ML; [質問] is the author's.
_LIST_TAG = rf"\[(?!{AUTHORS_TAG})(?:[ -Z^-~]{{1,60}}|[^\[\]]{{1,40}}(?:[: ,]\d{{1,8}}|ML))\]|{NUMBERED_TAG}"
_PREFIXES = re.compile(rf"(?:\s*(?:{REPLY_PREFIX}|{_LIST_TAG}))*\s*", re.IGNORECASE)
_REPLY = re.compile(rf"(?:\s*\[[^\[\]]*\])*\s*{REPLY_PREFIX}", re.IGNORECASE)


def topic_of(subject: str) -> str:
    prefixes = _PREFIXES.match(subject)
    return subject[prefixes.end() :] if prefixes else subject


def is_reply_or_forward(subject: str) -> bool:
    return _REPLY.match(subject) is not None
