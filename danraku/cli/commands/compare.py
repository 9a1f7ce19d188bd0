"""`danraku compare`: how the two sentences of each pair relate."""

from contextlib import ExitStack

import click

from danraku.cli.output import Problems, progress, write_jsonl
from danraku.errors import DanrakuError
from danraku.models.equivalence import METHODS, Method, compare


@click.command()
@click.argument("pairs", metavar="PAIRS.jsonl")
@click.option(
    "--method",
    type=click.Choice(METHODS, case_sensitive=False),
    default="default",
    metavar=f"[{'|'.join(METHODS)}]",
    help="The best model, or the baseline or one of the five models of Miyabe et al.",
)
@click.option("--db", metavar="DB", help="A knowledge base that holds the messages named by a_message and b_message.")
def command(pairs: str, method: Method, db: str | None) -> None:
    """Tell whether sentences say the same thing.

    Each line of PAIRS.jsonl (or of standard input, for -) is {"a": EARLIER, "b": LATER}. For each, a line gives the
    relation and its probability: equivalent, briefer (b leaves something out), detailed (b adds something) or other.
    A bad line gets a null relation and an error, so that the lines stay in step.
    """
    from danraku.cli.sentence_pairs import no_context, read_pairs, stored_contexts
    from danraku.parallel import batches

    problems = Problems()
    with ExitStack() as stack:
        context = stack.enter_context(stored_contexts(db)) if db is not None else no_context
        advance = stack.enter_context(progress(unit=" pairs"))
        for batch in batches(read_pairs(pairs, context), lambda pair: 0):
            verdicts = iter(compare((pair for pair in batch if not isinstance(pair, DanrakuError)), method))
            for pair in batch:
                if isinstance(pair, DanrakuError):
                    problems.add(pair)
                    write_jsonl([{"relation": None, "probability": None, "error": str(pair)}])
                else:
                    write_jsonl([next(verdicts)._asdict()])
            advance(len(batch))
    problems.exit_if_any()
