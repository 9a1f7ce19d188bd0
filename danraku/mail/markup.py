"""Reduces HTML to the tags and attributes that bear on its text, before a parser sees it.

HTML parsers take quadratic time over deep nesting, unclosed <b> or <font>, long <select> lists and tags with many
attributes. What leaves here has none of these, or LimitError is raised.
"""

import re

from danraku.mail import limits


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


SPACED = _names("p h1 h2 h3 h4 h5 h6 blockquote pre")
BLOCKS = SPACED | _names("caption dd div dl dt hr li ol table tr ul")
_RENAMED = {
    **dict.fromkeys(_names("address article aside center details fieldset figcaption figure footer form"), "div"),
    **dict.fromkeys(_names("header main nav section summary"), "div"),
    **dict.fromkeys(_names("listing plaintext textarea xmp"), "pre"),
    **dict.fromkeys(_names("area base body col colgroup embed head html input link meta param source wbr"), ""),
    **dict.fromkeys(_names("tbody tfoot thead"), ""),
    **{name: name for name in BLOCKS | _names("a br img td th")},
}
_EMPTY = _names("br hr img")
# An element that may go without its end tag, and what its next sibling closes on the way.
_INLINE = _names("a span")
_CLOSED_BY_SIBLING = {
    "a": _names("span"),
    "p": _INLINE,
    "li": _INLINE | _names("p div"),
    "dd": _INLINE | _names("p div dt"),
    "dt": _INLINE | _names("p div dd"),
    "td": _INLINE | _names("p div th"),
    "th": _INLINE | _names("p div td"),
    "tr": _INLINE | _names("p div td th"),
}
_MARKUP = re.compile(
    r"""<(?: (/?)(?!(?:script|style|title)[\s>])([a-z][^\s/>]*) ((?:[^>=]+|=\s*"[^"]*"|=\s*'[^']*'|=)*) >?
    | (script|style|title)[\s>].*?(?:</\4\s*>|\Z) | !--.*?(?:(?<=--)>|\Z) | [!?/][^>]*>? | )""",
    re.VERBOSE | re.DOTALL | re.IGNORECASE | re.ASCII,
)
_ATTRIBUTE = re.compile(r"""([^\s=/"']+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S*)))?""")
_KEPT_ATTRIBUTES = _names("alt class href start style")


def simplify(html: str) -> str:
    open_tags: list[str] = []
    tags = 0

    def rewrite(markup: re.Match[str]) -> str:
        nonlocal tags
        tags += 1
        limits.HTML_TAGS.check(tags)
        closing, written, attributes, _ = markup.groups()
        if written is None:
            return "&lt;" if markup[0] == "<" else ""
        name = _RENAMED.get(written.lower(), "span")
        if not name or (name == "span" and attributes.endswith("/")):
            return ""
        if closing:
            return _close(name, open_tags)
        before = _close_sibling(name, open_tags) if name in _CLOSED_BY_SIBLING else ""
        if name not in _EMPTY:
            open_tags.append(name)
            limits.HTML_DEPTH.check(len(open_tags))
        return f"{before}<{name}{attributes and _kept(attributes)}>"

    return _MARKUP.sub(rewrite, html)


def _close(name: str, open_tags: list[str]) -> str:
    """End tags for the element and all that is open inside it, so that the parser's depth is the one counted here."""
    if open_tags and open_tags[-1] == name:
        return f"</{open_tags.pop()}>"
    if name not in open_tags:
        return "<br>" if name == "br" else ""
    inside = open_tags[: -open_tags[::-1].index(name) - 2 : -1]
    if name in _INLINE and not _INLINE.issuperset(inside):
        # A stray </b> ends no paragraph. Its element stays open, and counted, until its parent ends.
        return ""
    del open_tags[-len(inside) :]
    return "".join(f"</{each}>" for each in inside)


def _close_sibling(name: str, open_tags: list[str]) -> str:
    for each in reversed(open_tags[-20:]):
        if each == name:
            return _close(name, open_tags)
        if each not in _CLOSED_BY_SIBLING[name]:
            break
    return ""


def _kept(attributes: str) -> str:
    values = {name.lower(): "".join(value) for name, *value in reversed(_ATTRIBUTE.findall(attributes))}
    kept = ((name, values[name].replace('"', "&quot;")) for name in _KEPT_ATTRIBUTES.intersection(values))
    return "".join(f' {name}="{value}"' for name, value in kept)
