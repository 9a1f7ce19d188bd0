"""Fits a model without one board of the forum, scores it there, and shows what corrections from that board gain.

A reviewer is played by the labels. It goes through half of the board's threads, and settles a break and the zones of
the lines on both sides. The other half is the test.

With the corpus's conventions it takes the least certain break first, as the review page does. With a habit of its own,
that prose after a list or code opens a new paragraph, it reads mail by mail and corrects what is wrong.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from zlib import crc32

import click

from benchmarks.accuracy import show
from benchmarks.measuring import corpus_option
from danraku.filters.pipeline import Normalizer
from danraku.filters.record import Break, zones_by_line
from danraku.models.text_model import TextModel
from danraku.training.adapting import adapt
from danraku.training.corpus import archive, records_of
from danraku.training.fitting import having
from danraku.training.labels import Example
from danraku.training.text import fit_on_corpus

Place = tuple[int, int]
"""The index of a message, and the line of one of its breaks."""


def line_above(example: Example, line: int) -> int:
    lines = example.message.body.split("\n")
    return max(number for number in range(1, line) if lines[number - 1].strip())


def with_habit(example: Example) -> Example:
    zones = zones_by_line(example.label["zones"])
    opening = [
        line
        for line in example.label["breaks"]
        if zones[line] == "prose" and zones[line_above(example, line)] in ("list", "code")
    ]
    return replace(example, label=example.label | {"breaks": example.label["breaks"] | dict.fromkeys(opening, "keep")})


def judged(examples: Sequence[Example], normalizer: Normalizer) -> Iterator[tuple[Place, Break, str]]:
    for index, record in enumerate(records_of(examples, normalizer)):
        for each in record["breaks"]:
            if verdict := examples[index].label["breaks"].get(each["line"]):
                yield (index, each["line"]), each, verdict


def least_certain(examples: Sequence[Example], normalizer: Normalizer) -> list[Place]:
    doubts = {place: abs(each["probability"] - 0.5) for place, each, _ in judged(examples, normalizer)}
    return sorted(doubts, key=doubts.__getitem__)


def wrong(examples: Sequence[Example], normalizer: Normalizer) -> list[Place]:
    return [place for place, each, verdict in judged(examples, normalizer) if each["joined"] != (verdict == "join")]


def reviewed(examples: Sequence[Example], places: Sequence[Place]) -> list[Example]:
    copies = [Example(each.message, {"message_id": each.label["message_id"]}, each.thread) for each in examples]
    for index, line in places:
        truth, label = examples[index].label, copies[index].label
        label.setdefault("breaks", {})[line] = truth["breaks"][line]
        zones, sides = zones_by_line(truth["zones"]), (line_above(examples[index], line), line)
        label.setdefault("zones", []).extend((number, number, zones[number]) for number in sides)
    return copies


def show_gains(model: TextModel, examples: Sequence[Example]) -> None:
    normalizer = Normalizer(model=model)
    for name, mails, choose in (
        ("the same conventions", examples, least_certain),
        ("a habit", [*map(with_habit, examples)], wrong),
    ):
        review, test = ([each for each in mails if crc32(each.thread.encode()) % 2 == side] for side in (0, 1))
        show(f"The test half with {name}, no corrections", test, normalizer)
        for count in (50, 200):
            result = adapt(model, reviewed(review, choose(review, normalizer)[:count]))
            show(f"{count} corrections, adopted {result.adopted}", test, Normalizer(model=result.model))


@click.command(help=__doc__)
@corpus_option
@click.option("--board", default="unicode")
def main(corpus: Path, board: str) -> None:
    def on_board(example: Example) -> bool:
        return example.thread.startswith(f"{board}.")

    model = fit_on_corpus(corpus, lambda example: not on_board(example))
    examples = list(filter(on_board, having("zones", archive(corpus, "ja-sakura"))))
    untuned = [example for example in examples if example.split == "test"]
    show(f"The test threads of the {board} board, left out of training", untuned, Normalizer(model=model))
    show_gains(model, examples)


if __name__ == "__main__":
    main()
