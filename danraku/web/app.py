"""The pages and the HTTP API as one ASGI application. A failure is answered with its cause, as JSON under /api/."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp

from danraku.errors import DanrakuError, DataError, LimitError, MissingInputError, TemporaryError, UsageError
from danraku.filters.pipeline import Normalizer
from danraku.knowledge.search.searcher import Searcher
from danraku.knowledge.store import Store
from danraku.terminal import one_line
from danraku.web import api, browsing, inspecting, reviewing, searching
from danraku.web.guard import Access, Guard
from danraku.web.pasting import Busy, Pasting
from danraku.web.rendering import render
from danraku.web.site import Site
from danraku.web.summaries import Summaries
from danraku.web.wording import has_words

log = logging.getLogger(__name__)

# The first that fits.
_STATUSES = (
    (LimitError, 413),
    (DataError, 400),
    (UsageError, 400),
    (MissingInputError, 404),
    (Busy, 429),
    (TemporaryError, 503),
    (DanrakuError, 500),
)


def create_app(store: Store, normalizer: Normalizer, searcher: Searcher, access: Access) -> ASGIApp:
    """`normalizer` analyses pasted mail, and a message again when it is corrected."""
    pasting, summaries = Pasting(normalizer), Summaries(store)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        summaries.most_asked()  # So that the first visitor does not wait for it.
        yield
        pasting.close()

    # FastAPI's own documentation pages load scripts from other sites.
    app = FastAPI(title="danraku", version=version("danraku"), docs_url=None, redoc_url=None, lifespan=lifespan)
    app.state.site = Site(store, normalizer, searcher, summaries, pasting, access.read_only)
    app.include_router(api.router)
    for pages in (searching, browsing, inspecting, reviewing):
        app.include_router(pages.router, include_in_schema=False)
    app.mount("/static", StaticFiles(packages=[("danraku.web", "static")]))
    for kind in (DanrakuError, HTTPException, RequestValidationError, ClientDisconnect):
        app.add_exception_handler(kind, _failure)
    return Guard(app, access)


def _failure(request: Request, error: Exception) -> Response:
    status, cause = _explained(error)
    if status >= 500:
        # The cause names the database, which is the operator's business.
        log.error("danraku: %s", one_line(cause))
        cause = "the knowledge base cannot be used just now; the server's log has the cause"
    if request.scope["path"].startswith("/api/"):
        response: Response = JSONResponse({"detail": one_line(cause.encode(errors="replace").decode())}, status)
    else:
        heading = f"error.{status}" if has_words(f"error.{status}") else "error"
        response = render(request, "error", status, heading=heading, cause=cause)
    if isinstance(error, HTTPException):
        response.headers.update(error.headers or {})
    if status in (429, 503):
        response.headers["Retry-After"] = "5"
    return response


def _explained(error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    if isinstance(error, RequestValidationError):
        return 422, "; ".join(f"{'.'.join(map(str, each['loc'][1:]))}: {each['msg']}" for each in error.errors()[:5])
    if isinstance(error, ClientDisconnect):
        return 400, "the request was cut short"
    return next(status for kind, status in _STATUSES if isinstance(error, kind)), str(error)
