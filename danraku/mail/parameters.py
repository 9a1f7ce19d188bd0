"""The value and parameters of Content-Type and Content-Disposition, with RFC 2231 continuations. Never raises."""

import re
from collections.abc import Mapping
from functools import lru_cache

from danraku.mail.charsets import decode_text
from danraku.mail.headers import field_text

# Raw JIS has quotes, semicolons and backslashes among its bytes.
_JIS_RUN = r"\x1b\$[@B][^\x1b]{0,1000}\x1b"
_PARAMETER = re.compile(
    rf"""(?<![^;\s"])([^\s;="]+)\s*=\s*
    (?:"((?:{_JIS_RUN}|\\.|[^"\\])*)"? | ((?:{_JIS_RUN}|(?!\s[\w*-]{{1,30}}=)[^;])*))""",
    re.VERBOSE | re.DOTALL,
)
_VALUE = re.compile(r"""[\s"]*([\w.+-]*)\s*(?:/\s*([\w.+-]+))?""", re.ASCII)
_COMMENT = re.compile(r"\([^()]*\)")
_LONGEST = 16_000


def split_parameters(value: str) -> tuple[str, Mapping[str, str]]:
    """The lower-case value, such as text/plain, and the raw parameters by lower-case name."""
    return _split_common(value) if len(value) < 80 else _split(value[:_LONGEST])


def _split(value: str) -> tuple[str, Mapping[str, str]]:
    match = _VALUE.match(_COMMENT.sub("", value[:200]))
    kind = "/".join(filter(None, match.groups())).lower() if match else ""
    parameters: dict[str, str] = {}
    for name, quoted, bare in _PARAMETER.findall(value):
        name = name.lower()
        if bare and not name.startswith(("name", "filename")):
            bare = _COMMENT.sub("", bare)
        parameters.setdefault(name, quoted or bare.strip())
    return kind, parameters


_split_common = lru_cache(maxsize=256)(_split)


def parameter_text(parameters: Mapping[str, str], name: str, charset: str | None, defects: list[str]) -> str | None:
    """A parameter as text, however it was encoded: RFC 2231, encoded words, or raw bytes in the body's `charset`."""
    sections = sorted(
        (int(number or 0), key.endswith("*"), value)
        for key, value in parameters.items()
        if key.startswith(f"{name}*") and re.fullmatch(r"[0-9]{0,4}", number := key[len(name) :].strip("*"))
    )
    if any(extended for _, extended, _ in sections):
        value = _join_extended(sections, charset, defects)
    else:
        value = "".join(section for _, _, section in sections) or parameters.get(name, "")
    return re.sub(r'\\(["\\])', r"\1", field_text(value, charset, defects)) or None


def _join_extended(sections: list[tuple[int, bool, str]], charset: str | None, defects: list[str]) -> str:
    from urllib.parse import unquote_to_bytes

    data = b""
    for index, (_, extended, value) in enumerate(sections):
        if extended and not index and value.count("'") >= 2:
            charset, _, value = value.split("'", 2)
        section = value.encode("utf-8", "surrogateescape")
        data += unquote_to_bytes(section) if extended else section
    return decode_text(data, charset, defects, detect=False)[0]
