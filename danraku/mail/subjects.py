"""What a subject is about, once list tags and reply prefixes are gone."""

import re

_REPLY_PREFIX = (
    r"(?:re|fwd?|aw|wg|sv|vs|antw|odp|rif|res|rv|tr|返信|転送|回复|回覆|答复|转发|회신|Ｒｅ)"
    r" ?(?:[\[(]\d{1,4}[\])]|[\^*]?\d{1,4})? ?[:：]"
)
_NUMBERED_TAG = r"[(【][^\s()【】:]{1,40}(?::\s?\d{1,8}| \d{3,8})[)】]|【[^【】]{0,30}ML[^【】]{0,10}】"
# Prefixes and tags of any kind. Message ids rest on this.
_LEADING = re.compile(rf"(?:\s*(?:(?i:{_REPLY_PREFIX})|\[[^\[\]]{{1,60}}\]|{_NUMBERED_TAG}))*\s*")
# A list's tag is in ASCII, or ends in a number or the letters ML. [質問] is the author's, and so are these.
_AUTHORS_TAG = re.compile(
    r"\[(?:(?i:patch|rfc|pull|bug|ann|solved|resolved|closed|ot|q|question|urgent|wip)(?: (?!\d+\])[^\]]*)?"
    r"|[^\]]*\d/\d[^\]]*|(?=[^\]]*[^\0-~\]])(?![^\]]*(?:[: ,]\d+|ML)\])[^\]]*)\]"
)


def split_subject(subject: str) -> tuple[str, str]:
    """The run of tags and reply prefixes at the start, and the rest."""
    end = leading.end() if (leading := _LEADING.match(subject)) else 0
    return subject[:end], subject[end:]


def topic_of(subject: str) -> str:
    """Tags that the author wrote stay, such as [PATCH v2 1/3]."""
    leading, rest = split_subject(subject)
    return " ".join([*_AUTHORS_TAG.findall(leading), rest]).rstrip() if "[" in leading else rest


def is_reply_or_forward(subject: str) -> bool:
    return re.search(rf"(?i)(?:^|[\s\]])(?:{_REPLY_PREFIX})", split_subject(subject)[0]) is not None
