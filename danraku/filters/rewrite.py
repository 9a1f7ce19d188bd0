"""The mail's own body with its paragraphs merged, for readers who want the quotes and the signature too."""

from danraku.filters.record import Record


def merged_lines(record: Record) -> list[tuple[int, str]]:
    """The body's numbered lines, less the blank lines of joined breaks."""
    lines = record["body"].split("\n")
    dropped = set()
    for joined in (each["line"] for each in record["breaks"] if each["joined"]):
        number = joined - 1
        while not lines[number - 1].strip():
            dropped.add(number)
            number -= 1
    return [(number, line) for number, line in enumerate(lines, 1) if number not in dropped]


def merged_body(record: Record) -> str:
    return "\n".join([line for _, line in merged_lines(record)])
