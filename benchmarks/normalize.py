"""Times `normalize` and the library: a cold start, one mail, two jobs, ten times the corpus, and hard shapes."""

import statistics
import tempfile
from pathlib import Path

import click

import danraku
from benchmarks.measuring import corpus_option, cpu_seconds, python, run
from benchmarks.reading import SHAPES

EXAMPLE = Path(__file__).parents[1] / "examples/question.eml"
JSONL = ("normalize", "--format", "jsonl")


def time_one_mail() -> None:
    starts = {
        "importing NumPy and the tokeniser": lambda: python("-c", "import numpy, fugashi, ipadic"),
        "normalize": lambda: run("normalize", EXAMPLE),
        "show": lambda: run("show", stdin=EXAMPLE),
        "filter": lambda: run("filter", stdin=EXAMPLE),
        "filter --mode rewrite": lambda: run("filter", "--mode", "rewrite", stdin=EXAMPLE),
    }
    for name, start in starts.items():
        print(f"cold {name:36}{statistics.median(start().wall for _ in range(11)):7.3f} s")
    raw = EXAMPLE.read_bytes()
    median = statistics.median(cpu_seconds(danraku.normalize, raw) for _ in range(300))
    print(f"danraku.normalize(raw){median * 1e3:26.1f} ms")


def time_archives(corpus: Path) -> None:
    archives = sorted((corpus / "mail").glob("*.mbox"))
    for copies in (1, 10):
        one, two = (run(*JSONL, *archives * copies, "--jobs", jobs) for jobs in (1, 2))
        print(
            f"both corpora ×{copies:<3} one job {one.wall:5.1f} s, {one.megabytes:.0f} MB;"
            f" two jobs {two.wall:5.1f} s, {two.megabytes:.0f} MB: {one.wall / two.wall:.2f} times as fast"
        )


def time_shapes(folder: Path) -> None:
    danraku.normalize(EXAMPLE.read_bytes())
    for name, make in SHAPES.items():
        quarter, whole = (min(cpu_seconds(danraku.normalize, make(share)) for _ in range(3)) for share in (4, 1))
        (folder / "shape.eml").write_bytes(make(1))
        peak = run(*JSONL, folder / "shape.eml").megabytes
        print(f"{name:34}{whole * 1e3:7.0f} ms {peak:5.0f} MB   {whole / quarter:4.1f} times the time of a quarter")


@click.command(help=__doc__)
@corpus_option
def main(corpus: Path) -> None:
    time_one_mail()
    time_archives(corpus)
    with tempfile.TemporaryDirectory() as folder:
        time_shapes(Path(folder))


if __name__ == "__main__":
    main()
