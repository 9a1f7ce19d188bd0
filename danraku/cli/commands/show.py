import gc
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import click

from danraku.cli.model_options import model_options
from danraku.cli.output import report
from danraku.errors import describe
from danraku.filters.methods import Method
from danraku.filters.record import Record
from danraku.terminal import one_line, printable


@click.command()
@click.argument("file", type=click.File("rb"), default="-")
@click.option(
    "--client",
    type=click.Choice(("neomutt", "aerc")),
    help="The mail client that has decoded the input. Without it, a raw mail is told from text by its header.",
)
@click.option("--fold/--no-fold", default=True, help="Fold the quotes at the end into one line.")
@click.option("--db", metavar="DB", help="Below a question, add the answers that this knowledge base has.")
@model_options
def command(
    file: BinaryIO, client: str | None, fold: bool, db: str | None, method: Method, threshold: float, model: Path | None
) -> None:
    """Show one mail with its paragraphs merged: a display filter for mail clients.

    It reads FILE or standard input. Whatever else fails, the mail is shown.
    """
    # Someone waits for this short run. Looking for cycles, during the imports and at exit, only lengthens it.
    gc.disable()
    from danraku.filters import display

    problems: list[str] = []
    # NeoMutt writes and reads in the terminal's charset.
    encoding = sys.stdout.encoding if client == "neomutt" else "utf-8"
    data = file.read()
    pieces = [display.Piece("", data.decode(encoding, "replace").replace("\r\n", "\n"), None)]
    with _noting(problems, "shown as it came"):
        if client == "neomutt":
            pieces = display.neomutt_pieces(pieces[0].text)
        elif client == "aerc":
            pieces = [display.body_piece(pieces[0].text, os.getenv("AERC_SUBJECT", ""), os.getenv("AERC_FROM", ""))]
        else:
            pieces = display.pieces_of(data)
    records = []
    with _noting(problems, "paragraphs not merged"):
        from danraku.filters.pipeline import Normalizer

        normalizer = Normalizer(method=method, threshold=threshold, model=model)
        records = normalizer.records([piece.message for piece in pieces if piece.message])
    text = display.displayed(pieces, records, fold=fold)
    if db and len(records) == 1:
        with _noting(problems, "no earlier answers"):
            text += printable(_earlier_answers(db, records[0]))
    for problem in problems:
        if client:  # Standard error would land in the middle of its screen.
            text += f"\n[danraku: {one_line(problem)}]\n"
        else:
            report(problem)
    sys.stdout.buffer.write(text.encode(encoding, "replace"))
    gc.freeze()


def _earlier_answers(db: str, record: Record) -> str:
    from danraku.cli.entry_text import entry_text
    from danraku.knowledge.earlier_answers import earlier_answers
    from danraku.knowledge.store import Store

    with Store(db) as store:
        found = "".join(entry_text(number, entry) for number, entry in enumerate(earlier_answers(store, record), 1))
    heading = "似た質問への回答" if record["language"] == "ja" else "Answers to similar questions"
    return found and f"\n[danraku: {heading}]\n\n{found}"


@contextmanager
def _noting(problems: list[str], outcome: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        problems.append(f"{outcome}: {describe(error)}")
