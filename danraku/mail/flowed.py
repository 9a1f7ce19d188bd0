"""Joins the lines that a sender wrapped under format=flowed (RFC 3676)."""

# A signature's delimiter (4.3), and the rule of a footer that a list appended without minding the format.
_NEVER_JOINED = ("-- ", "--- ")
_RULES = ("_" * 20, "-" * 20)


def unflow(text: str, *, delete_space: bool) -> str:
    lines: list[list[str]] = []
    open_depth = None
    for line in text.split("\n"):
        unquoted = line.lstrip(">")
        depth = len(line) - len(unquoted)
        content = unquoted.removeprefix(" ")  # 4.4: space-stuffing
        delimiter = content in _NEVER_JOINED
        if depth == open_depth and content and not delimiter and not content.startswith(_RULES):
            if delete_space:
                lines[-1][-1] = lines[-1][-1][:-1]
            lines[-1].append(content)
        else:
            lines.append([line if depth else content])
        # "> > text " is a quote that the sender did not write as flowed: joining would put marks inside the line.
        flows = content.endswith(" ") and not delimiter and not content.isspace() and not (depth and content[0] == ">")
        open_depth = depth if flows else None
    return "\n".join(map("".join, lines))
