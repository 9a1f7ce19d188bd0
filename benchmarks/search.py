"""Scores `ask` on the FAQ set, and counts how often it says that nothing fits.

The ranking's weights were chosen on every other query; the rest is held out.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path

import click
import numpy as np

from benchmarks.asking import Hits, asking, databases, faq_queries
from benchmarks.measuring import corpus_option, run
from danraku.training.scoring import ratio_score

_DISCOUNTS = 1 / np.log2(np.arange(2, 12))


def ndcg(grades: Sequence[int], all_grades: Iterable[int]) -> float:
    best = sorted(all_grades, reverse=True)[:10]
    return float(grades[:10] @ _DISCOUNTS[: len(grades)] / (best @ _DISCOUNTS[: len(best)]))


def none_fits(found: Sequence[Hits]) -> float:
    return float(np.mean([not any(hit["fits"] for hit in hits) for hits in found]))


@click.command(help=__doc__)
@corpus_option
@click.option("--postgresql", is_flag=True, help="On a private PostgreSQL cluster.")
@click.option("--semantic", is_flag=True)
def main(corpus: Path, postgresql: bool, semantic: bool) -> None:
    queries, option = faq_queries(corpus), "--semantic" if semantic else "--no-semantic"
    with databases(postgresql) as (_, new_db):
        run("ingest", corpus / "public" / "faq.mbox", "--db", (db := new_db()))
        with asking(db, option) as ask:
            found = [ask(query["query"]) for query in queries]
        scores = [
            ndcg([query["relevant"].get(hit["message_id"], 0) for hit in hits], query["relevant"].values())
            for query, hits in zip(queries, found, strict=True)
        ]
        print("| FAQ queries | nDCG@10 | none fits |\n| --- | --- | --- |")
        for name, half in {"tuned on": slice(0, None, 2), "held out": slice(1, None, 2), "all": slice(None)}.items():
            print(f"| {name} | {ratio_score([(each, 1) for each in scores[half]])} | {none_fits(found[half]):.2f} |")
        if not semantic:
            run("ingest", corpus / "mail" / "ja-sakura.mbox", "--db", (db := new_db()))
            with asking(db, option) as ask:
                found = [ask(query["query"]) for query in queries[1::2]]
            print(f"| held out, put to the editor's forums | | {none_fits(found):.2f} |")


if __name__ == "__main__":
    main()
