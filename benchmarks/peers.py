"""`danraku normalize` beside the reply parsers, in messages per CPU second, from raw bytes to clean text.

Each peer runs behind the standard library's `email` with `policy.default`, on mail that is already split and in memory.
danraku is timed as a whole command: starting, loading its model, reading the mbox and writing JSON. Each figure is the
best of a few interleaved rounds. The peers come with the `bench` extra.
"""

import email
import email.policy
import mailbox
from collections.abc import Callable
from pathlib import Path

import click

from benchmarks.measuring import corpus_option, cpu_seconds, run

ARCHIVES = {"Japanese": ("ja-sakura", "ja"), "English": ("en-r-help", "en")}
OURS = "danraku"
_PLAIN_WAY = "mail-parser and janome"
_PLAIN_SAMPLE = 50


def peers(language: str) -> dict[str, Callable[[bytes], object]]:
    import email_reply_parser
    import mailparser
    import mailparser_reply
    from janome.tokenizer import Tokenizer
    from talon import quotations
    from talon.signature.bruteforce import extract_signature

    def text(raw: bytes) -> str:
        return str(email.message_from_bytes(raw, policy=email.policy.default).get_content())

    reply_parser, tokenizer = mailparser_reply.EmailReplyParser(languages=[language]), Tokenizer()
    return {
        "mail-parser-reply": lambda raw: reply_parser.read(text(raw)).latest_reply,
        "email-reply-parser": lambda raw: email_reply_parser.EmailReplyParser.parse_reply(text(raw)),
        "talon": lambda raw: extract_signature(quotations.extract_from_plain(text(raw))),
        _PLAIN_WAY: lambda raw: list(tokenizer.tokenize(mailparser.parse_from_bytes(raw).body)),
    }


def rates(path: Path, language: str, rounds: int) -> dict[str, float]:
    box = mailbox.mbox(path, create=False)
    mails = [box.get_bytes(key) for key in box.iterkeys()]
    parsers = peers(language)
    best = dict.fromkeys([OURS, *parsers], 0.0)
    for _ in range(rounds):
        best[OURS] = max(best[OURS], len(mails) / run("normalize", path, "--format", "jsonl", "--jobs", 1).cpu)
        for name, parse in parsers.items():
            some = mails[::_PLAIN_SAMPLE] if name == _PLAIN_WAY else mails
            best[name] = max(best[name], len(some) / cpu_seconds(list, map(parse, some)))
    return best


def draw(results: dict[str, dict[str, float]], chart: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 2.5), layout="constrained")
    for axes, (corpus, measured) in zip(figure.subplots(1, 2, sharey=True), results.items(), strict=True):
        colours = ["#1f6f8b" if name == OURS else "#b5bcc4" for name in measured]
        axes.bar_label(axes.barh(list(measured), list(measured.values()), color=colours), fmt="{:,.0f}", padding=3)
        axes.set(title=f"{corpus}: messages per CPU second", xticks=[], ylim=(len(measured) - 0.5, -0.5))
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.savefig(chart, dpi=110)


@click.command(help=__doc__)
@corpus_option
@click.option("--rounds", default=2)
@click.option("--chart", type=click.Path(dir_okay=False, path_type=Path), help="Draw the result into this image.")
def main(corpus: Path, rounds: int, chart: Path | None) -> None:
    results = {}
    for name, (archive, language) in ARCHIVES.items():
        results[name] = measured = rates(corpus / "mail" / f"{archive}.mbox", language, rounds)
        for parser, rate in measured.items():
            print(f"{name:9}{parser:24}{rate:8,.0f} a second   danraku is {measured[OURS] / rate:6.2f} times as fast")
    if chart:
        draw(results, chart)


if __name__ == "__main__":
    main()
