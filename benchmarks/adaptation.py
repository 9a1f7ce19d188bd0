"""Fits a model without one board of the forum, scores it there, and shows what corrections from that board gain.

A reviewer is played by the labels: it goes through half of the board's threads, the least certain break first, as the
review page does, and settles the break and the zones of the lines on both sides. The other half is the test.
"""

from collections.abc import Sequence
from pathlib import Path
from zlib import crc32

import click

from benchmarks.accuracy import show
from benchmarks.measuring import corpus_option
from danraku.filters.pipeline import Normalizer
from danraku.filters.record import zones_by_line
from danraku.training.adapting import adapt
from danraku.training.corpus import archive, records_of
from danraku.training.fitting import having
from danraku.training.labels import Example
from danraku.training.text import fit_on_corpus


def reviewed(examples: Sequence[Example], normalizer: Normalizer, count: int) -> list[Example]:
    doubts = sorted(
        (abs(each["probability"] - 0.5), index, each["line"])
        for index, record in enumerate(records_of(examples, normalizer))
        for each in record["breaks"]
        if each["line"] in examples[index].label["breaks"]
    )
    copies = [Example(each.message, {"message_id": each.label["message_id"]}, each.thread) for each in examples]
    for _, index, line in doubts[:count]:
        truth, label = examples[index].label, copies[index].label
        label.setdefault("breaks", {})[line] = truth["breaks"][line]
        lines, zones = examples[index].message.body.split("\n"), zones_by_line(truth["zones"])
        above = max(number for number in range(1, line) if lines[number - 1].strip())
        label.setdefault("zones", []).extend((number, number, zones[number]) for number in (above, line))
    return copies


@click.command(help=__doc__)
@corpus_option
@click.option("--board", default="unicode")
def main(corpus: Path, board: str) -> None:
    def on_board(example: Example) -> bool:
        return example.thread.startswith(f"{board}.")

    model = fit_on_corpus(corpus, lambda example: not on_board(example))
    normalizer = Normalizer(model=model)
    examples = list(filter(on_board, having("zones", archive(corpus, "ja-sakura"))))
    show(f"The whole {board} board, left out of training", examples, normalizer)
    review, test = ([each for each in examples if crc32(each.thread.encode()) % 2 == side] for side in (0, 1))
    show("Its test half, no corrections", test, normalizer)
    for count in (50, 200):
        result = adapt(model, reviewed(review, normalizer, count))
        show(f"{count} corrections, adopted {result.adopted}", test, Normalizer(model=result.model))


if __name__ == "__main__":
    main()
