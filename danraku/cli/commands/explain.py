import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

from danraku.cli.model_options import model_options
from danraku.cli.output import Problems
from danraku.cli.reading import inputs_argument, parse_batch, read_batches
from danraku.filters.methods import Method
from danraku.filters.record import Record, Zone, zones_by_line
from danraku.terminal import one_line, printable

if TYPE_CHECKING:
    from danraku.filters.reasons import Reason

_COLOURS: dict[Zone, str | None] = {
    "prose": None,
    "list": "green",
    "code": "cyan",
    "greeting": "yellow",
    "closing": "yellow",
    "quote": "blue",
    "attribution": "bright_blue",
    "signature": "magenta",
    "footer": "bright_black",
}


@click.command()
@inputs_argument
@click.option("--color/--no-color", default=None, help="Colour the zones.  [default: on a terminal]")
@model_options
def command(inputs: tuple[str, ...], color: bool | None, method: Method, threshold: float, model: Path | None) -> None:
    """Show each line's zone, and each break with its reasons.

    A reason's weight is in log-odds: a positive one speaks for joining. A star marks the key sentence.
    """
    from danraku.filters.pipeline import Normalizer
    from danraku.filters.reasons import break_reasons

    normalizer, problems = Normalizer(method=method, threshold=threshold, model=model), Problems()
    color = sys.stdout.isatty() if color is None else color
    for batch in read_batches(inputs):
        messages, errors = parse_batch(batch)
        for error in errors:
            problems.add(error)
        for message, record in zip(messages, normalizer.records(messages), strict=True):
            text = "\n".join(_explained(record, break_reasons(normalizer, message, record)))
            sys.stdout.buffer.write(f"{text if color else click.unstyle(text)}\n\n".encode(errors="replace"))
    problems.exit_if_any()


def _explained(record: Record, reasons: "list[list[Reason]]") -> Iterator[str]:
    yield click.style(f"Subject: {one_line(record['subject'])}", bold=True)
    zones = zones_by_line(record["zones"])
    breaks = {each["line"]: (each, why) for each, why in zip(record["breaks"], reasons, strict=True)}
    key_first, key_last = record["key"] or (0, 0)
    margin = " " * 18
    for number, line in enumerate(record["body"].rstrip().split("\n"), 1):
        if number in breaks:
            judged, why = breaks[number]
            verdict, colour = ("join", "green") if judged["joined"] else ("keep", "red")
            yield click.style(f"{margin}├ {verdict}: {judged['probability']:.0%} connected", fg=colour, bold=True)
            yield from (click.style(f"{margin}│ {weight:+.1f} {one_line(text)}", dim=True) for text, weight in why)
        if line.strip():
            star = "*" if key_first <= number <= key_last else " "
            yield click.style(f"{number:4} {zones[number]:11}{star} │ {printable(line)}", fg=_COLOURS[zones[number]])
        else:
            yield click.style(f"{number:4}{margin[4:]}│", dim=True)
