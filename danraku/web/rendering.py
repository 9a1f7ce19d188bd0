"""Fills the templates. Every value is escaped and loses its control characters, so mail is only ever text."""

from functools import partial
from textwrap import dedent
from typing import Any
from urllib.parse import urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from danraku.filters.record import ZONES
from danraku.terminal import printable
from danraku.web.excerpts import split_at_repeats
from danraku.web.wording import Language, preferred_language, say

_LANGUAGE_COOKIE = "danraku_language"
_YEAR = 365 * 24 * 3600
_SHOWN_ONCE = ("lang", "undo", "undo_id")


def _as_text(value: object) -> object:
    if isinstance(value, str):
        return Markup(printable(value)) if isinstance(value, Markup) else printable(value)
    return "" if value is None else value


_templates = Environment(
    loader=PackageLoader("danraku.web"),
    autoescape=True,
    finalize=_as_text,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.globals |= {"ZONES": ZONES, "split_at_repeats": split_at_repeats}
_templates.filters |= {"percent": "{:.0%}".format, "number": "{:,}".format, "dedent": dedent}
# A model is never quite sure.
_templates.filters["chance"] = lambda probability: f"{min(max(probability, 0.01), 0.99):.0%}"


def language_of(request: Request) -> Language:
    chosen = request.query_params.get("lang") or request.cookies.get(_LANGUAGE_COOKIE)
    return preferred_language(chosen or request.headers.get("accept-language", ""))


def _here(request: Request, **changes: object) -> str:
    """This page's address, with some parameters changed or, by None, removed."""
    kept = {name: value for name, value in request.query_params.items() if name not in _SHOWN_ONCE}
    query = urlencode({name: value for name, value in (kept | changes).items() if value not in (None, "")})
    # An unknown path may start with two slashes, which would make it another site's.
    path = "/" + request.scope["raw_path"].decode("latin-1").lstrip("/\\")
    return f"{path}?{query}" if query else path


def render(request: Request, template: str, status_code: int = 200, **values: Any) -> HTMLResponse:
    language = language_of(request)
    page = _templates.get_template(f"{template}.html").render(
        values,
        language=language,
        _=partial(say, language),
        here=partial(_here, request),
        parameters=request.query_params,
        may_correct=not request.app.state.site.read_only,
    )
    response = HTMLResponse(page.encode(errors="replace"), status_code)
    if "lang" in request.query_params:
        response.set_cookie(_LANGUAGE_COOKIE, language, max_age=_YEAR, httponly=True)
    return response
