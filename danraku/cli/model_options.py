"""The options that choose how breaks are judged. They arrive as `method`, `threshold` and `model`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from danraku.filters.methods import DEFAULT_THRESHOLD, METHODS
from danraku.parallel import default_jobs

Command = TypeVar("Command", bound=Callable[..., Any])

model_option = click.option(
    "--model",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A model made by `danraku train`, in place of the shipped one.",
)
jobs_option = click.option(
    "--jobs",
    "-j",
    type=click.IntRange(min=1),
    default=default_jobs,
    show_default="one for each core, up to 8",
    help="Number of worker processes.",
)


def model_options(command: Command) -> Command:
    threshold = click.option(
        "--threshold",
        type=click.FloatRange(0, 1),
        default=DEFAULT_THRESHOLD,
        help="Join two paragraphs when the probability that they belong together is above this.",
    )
    method = click.option(
        "--method",
        type=click.Choice(METHODS),
        default="default",
        help="What judges the breaks: the best model, or the cue cascade, SVM or MEM of Nishimura et al.",
    )
    return method(threshold(model_option(command)))
