"""Times `danraku compare` on one pair, on the corpus's pairs, and on sentences of the greatest length."""

import tempfile
from pathlib import Path

import click
import orjson

from benchmarks.measuring import corpus_option, run


@click.command(help=__doc__)
@corpus_option
def main(corpus: Path) -> None:
    rows = map(orjson.loads, (corpus / "labels" / "ja-sentence-pairs.jsonl").read_bytes().splitlines())
    pairs = [{"a": row["a"], "b": row["b"]} for row in rows]
    cases = {"one pair": pairs[:1], f"{len(pairs):,} pairs": pairs}
    for length in (500, 2000):
        cases[f"20 pairs of {length:,} characters"] = [
            {side: "".join(pair[side] for pair in pairs[start::20])[:length] for side in "ab"} for start in range(20)
        ]
    with tempfile.NamedTemporaryFile() as file:
        for name, some in cases.items():
            Path(file.name).write_bytes(b"\n".join(map(orjson.dumps, some)))
            cost = run("compare", file.name)
            print(f"{name:32}{cost.cpu:6.2f} CPU s {cost.megabytes:5.0f} MB")


if __name__ == "__main__":
    main()
