"""Options that select entries and switch on search by meaning, and what the commands make of them."""

import os
import re
import sys
from collections.abc import Callable
from datetime import datetime
from functools import wraps
from typing import TYPE_CHECKING, Any, Final, Literal, TypeVar

import click

from danraku.cli.output import progress

if TYPE_CHECKING:
    from danraku.knowledge.search.searcher import Searcher
    from danraku.knowledge.store import Store

Command = TypeVar("Command", bound=Callable[..., Any])
Status = Literal["solved", "answered", "open"]

DEFAULT_ENCODER: Final = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def _statuses(context: click.Context, parameter: click.Parameter, values: tuple[str, ...]) -> list[Status]:
    choice: click.Choice[Status] = click.Choice(("solved", "answered", "open"))
    return [choice.convert(each.strip(), parameter, context) for value in values for each in value.split(",")]


def _moment(context: click.Context, parameter: click.Parameter, value: str | None) -> datetime | None:
    if value is None:
        return None
    whole = value + "-01-01"[len(value) - 4 :] if re.fullmatch(r"\d{4}(-\d\d)?", value) else value
    try:
        return datetime.fromisoformat(whole).astimezone()
    except (ValueError, OverflowError):
        raise click.BadParameter(f"{value!r} is no date like 2024, 2024-04, 2024-04-01 or 2024-04-01T09:00Z") from None


def _together(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


status_option = click.option(
    "--status",
    "statuses",
    multiple=True,
    callback=_statuses,
    metavar="STATUS",
    help="Only entries that are solved, answered or open. Repeat it, or use commas.",
)
list_option = click.option(
    "--list", "lists", multiple=True, metavar="LIST_ID", help="Only what came through this list. Repeatable."
)
_entry_options = _together(
    status_option,
    list_option,
    click.option("--after", callback=_moment, metavar="DATE", help="Only what was asked on or after this date."),
    click.option("--before", callback=_moment, metavar="DATE", help="Only what was asked before this date."),
    click.option("--mask/--no-mask", default=True, help="Hide addresses and phone numbers."),
)
semantic_options = _together(
    click.option(
        "--semantic/--no-semantic",
        envvar="DANRAKU_SEMANTIC",
        show_envvar=True,
        help="Search by meaning too. Needs the semantic extra, and downloads the encoder once.",
    ),
    click.option(
        "--encoder",
        default=DEFAULT_ENCODER,
        envvar="DANRAKU_ENCODER",
        show_envvar=True,
        metavar="NAME",
        help="For --semantic: a sentence-transformers model, by its name or its folder.",
    ),
)


def entry_options(command: Callable[..., None]) -> Callable[..., None]:
    """They arrive as `which`, a Filter, and `mask`."""

    @wraps(command)
    def with_filter(
        statuses: list[Status], lists: tuple[str, ...], after: datetime | None, before: datetime | None, **others: Any
    ) -> None:
        from danraku.knowledge.reads import Filter

        command(which=Filter(statuses, lists, after, before), **others)

    return _entry_options(with_filter)


def start_searcher(store: "Store", semantic: bool, encoder: str) -> "Searcher":
    from danraku.knowledge.search.searcher import Searcher

    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    searcher = Searcher(store, encoder if semantic else None)
    if searcher.meanings:
        with progress(unit=" questions") as advance:
            searcher.meanings.catch_up(advance)
    return searcher
