"""Hides mail addresses and phone numbers in prose. Versions, dates, IP addresses and other numbers stay."""

import re

ADDRESS_MASK = "[email]"
PHONE_MASK = "[phone]"

_LETTER = "A-Za-zＡ-Ｚａ-ｚÀ-ÖØ-öø-ɏ"
_ALNUM = f"0-9０-９{_LETTER}"
_LOCAL = rf"(?<![{_ALNUM}_%+.．＿-])(?:[{_ALNUM}_%+.．＿-]|(?<=[A-Za-z])'(?=[A-Za-z])){{1,128}}+"
_DOT = r"(?:[.．]| ?[\[(]dot[\])] ?)"
_DOMAIN = rf"(?:[{_ALNUM}－-]{{1,63}}+{_DOT}){{1,8}}[{_LETTER}]{{2,24}}+"
_KNOWN_DOMAIN = (
    r"(?:[A-Za-z0-9-]{1,63}+(?:\.| (?i:dot) )){1,8}"
    r"(?:com|org|net|edu|gov|mil|int|info|biz|name|io|eu|jp|uk|de|fr|it|es|nl|be|ch|at|se|no|dk|fi|pl|cz|pt|gr|ie|hu"
    r"|ru|tr|il|in|cn|tw|hk|kr|sg|id|au|nz|ca|us|mx|br|ar|cl|co|za)(?![A-Za-z0-9/-]|\.[A-Za-z0-9])"
)
# Archives write "taro at example.org"; people write "look at example.org".
_BEFORE_A_SITE = (
    r"(?i:(?:look|host|post|ask|point|work|list|report|publish|download|maintain|register|mirror)(?:s|ed|ing)?"
    r"|(?:site|page|doc|detail|file|archive|package|project|server|account|example|forum|source|live)s?"
    r"|available|found|located|described|documented|explained|running|documentation|information|code|repository|wiki"
    r"|is|are|was|be|it|them|this|that|one|here|online|more|up|out|and|or) at "
)
_AT = r"(?:[@＠]| [@＠] | ?[\[(（<{](?i:at|@|＠|あっと|アット(?:マーク)?)[\])）>}] ?)"
_ADDRESS = re.compile(
    rf"(?!git@){_LOCAL}{_AT}{_DOMAIN}"
    rf"|(?<![A-Za-z0-9_%+.'-])(?!{_BEFORE_A_SITE})[A-Za-z0-9_%+.-]++ (?:at|AT) (?!www\.){_KNOWN_DOMAIN}"
    # Spelt to fool robots, or for a URL. These signs have other uses, so the domain must be a likely one.
    rf"|(?<![A-Za-z0-9_%+.-])[A-Za-z0-9_%+.-]{{1,64}}?(?:[★☆●○◎■□◆◇]|_(?:at|AT)_|%40)(?!www\.){_KNOWN_DOMAIN}"
)
_MAY_HOLD_ADDRESS = re.compile(
    r"[@＠★☆●○◎■□◆◇]|%40|あっと|アット|(?i:at)[\])）>}_]| (?:at|AT) [A-Za-z0-9-]++(?:\.[A-Za-z]| (?i:dot) )"
)

_HYPHEN = "[-－‐‑–−ー―]"
_GAP = rf"(?:{_HYPHEN}|[ \u3000])"
_NUMBER = re.compile(
    rf"""(?: (?<![{_ALNUM}_/=.\#]) (?<![{_ALNUM}]{_HYPHEN}) | (?<=-\d{{4}}/) | (?<=\[phone]/) | (?<=No\.) ) (?:
        (?:[+＋][1-9１-９]\d{{0,2}} | [(（][+＋][1-9１-９]\d{{0,2}}[)）]) (?:[ ]?\(0\))?
        (?:(?:{_GAP}|\.)?(?:[(（]\d{{1,4}}[)）]|\d{{1,4}})){{2,6}}
      | (?:[(（][0０]\d{{1,4}}[)）]{_GAP}? | [0０]\d{{1,4}}(?:{_GAP}|[(（]))
        \d{{1,4}} (?:[)）]{_GAP}?|{_GAP})? \d{{3,4}}
      | [0０] (?:[5789５７８９][0０] | [1-9１-９]) \d{{8}}
      | [0０][1-9１-９]\d{{0,2}} [.・] \d{{3,4}} [.・] \d{{4}}
      | 0[1-9](?:[ .]\d\d){{4}}
      | (?:1[-. ])? (?:\([2-9]\d\d\)[- ]?|[2-9]\d\d[-.]) \d{{3}}[-.]\d{{4}}
    ) (?: (?=x\d{{1,5}}\b) | (?![{_ALNUM}_]|[-.:]\d) )""",
    re.VERBOSE,
)
_LABELLED_NUMBER = re.compile(
    rf"((?:(?<![A-Za-z])(?i:tel|fax|phone|telephone|mobile|cell)|[ＴT]ＥＬ|ＦＡＸ|℡|電話(?:番号)?|携帯(?:電話|番号)?)"
    rf"[は.=:：  \u3000]{{0,4}})(?:[+＋]|[(（](?=\d{{1,5}}[)）]))?\d(?:(?:{_GAP}|[.()（）]){{0,2}}\d){{6,14}}(?!\d)"
)
_MAY_HOLD_NUMBER = re.compile(r"\d(?:\D{0,2}\d){6}")
_CONTACT_LINE = re.compile(
    r"(?i:\[email]|\[phone]|e-?mail|mail(?:to)?|tel|fax|phone|mobile|cell|office|[cefmpt][.:]|メール|電話|携帯|連絡先"
    r"|[-\s|/,.:：<>()（）【】・])*+"
)


def mask(text: str) -> str:
    if _MAY_HOLD_ADDRESS.search(text):
        text = _ADDRESS.sub(ADDRESS_MASK, text)
    if _MAY_HOLD_NUMBER.search(text):
        text = _NUMBER.sub(_mask_number, _LABELLED_NUMBER.sub(rf"\1{PHONE_MASK}", text))
    return text


def mask_code(code: str) -> str:
    """An address in a command or a log is part of the answer. A line of nothing else is a signature taken for code."""

    def line(text: str) -> str:
        return hidden if _CONTACT_LINE.fullmatch(hidden := mask(text)) else text

    return "\n".join(map(line, code.split("\n"))) if "@" in code or _MAY_HOLD_NUMBER.search(code) else code


def _mask_number(match: re.Match[str]) -> str:
    digits = sum(map(str.isdigit, match[0]))
    return PHONE_MASK if 10 <= digits <= (15 if match[0].lstrip("(（")[0] in "+＋" else 11) else match[0]
