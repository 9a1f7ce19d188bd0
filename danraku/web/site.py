"""What every route works with, and the parameters that pages and API share."""

from dataclasses import dataclass
from typing import Annotated, TypeVar

from fastapi import Depends, Query, Request

from danraku.errors import MissingInputError
from danraku.filters.pipeline import Normalizer
from danraku.knowledge.search.searcher import Searcher
from danraku.knowledge.store import Store
from danraku.web.pasting import Pasting
from danraku.web.summaries import Summaries

Found = TypeVar("Found")

LAST_OFFSET = 10_000_000

PageNumber = Annotated[int, Query(ge=1, le=LAST_OFFSET)]


@dataclass(frozen=True, slots=True)
class Site:
    store: Store
    normalizer: Normalizer
    searcher: Searcher
    summaries: Summaries
    pasting: Pasting
    read_only: bool


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


Here = Annotated[Site, Depends(_site)]


def required(found: Found | None, kind: str, id: str) -> Found:
    if not found:
        raise MissingInputError(f"no {kind} has the id {id[:100]}")
    return found
