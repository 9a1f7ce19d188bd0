"""The DATA phase of SMTP (RFC 5321 4.5.2), a piece at a time, so that no size or shape of mail holds up the loop.

Only CRLF.CRLF ends the data, and a line may have any length.
"""

from collections.abc import Iterable, Iterator

_END = b"\r\n.\r\n"
_PIECE = 64 * 1024


class DataDecoder:
    def __init__(self) -> None:
        self._held = b"\r\n"  # The end of the DATA command, so that the first line is like any other.
        self._to_skip = len(self._held)
        self.rest: bytes | None = None
        """Once the data has ended: the pipelined commands that came with its last piece."""

    def feed(self, received: bytes) -> bytes:
        """Returns the next piece of the mail."""
        data = self._held + received
        end = data.find(_END)
        if end >= 0:
            self.rest = data[end + len(_END) :]
            cut = end + 2
        else:
            cut = data.rfind(b"\r\n", max(0, len(data) - len(_END) + 1))
            if cut < 0:
                cut = len(data) - data.endswith(b"\r")
            self._held = data[cut:]
        piece = data[:cut].replace(b"\r\n.", b"\r\n")
        if piece:
            piece, self._to_skip = piece[self._to_skip :], 0
        return piece


def encode_data(parts: Iterable[bytes]) -> Iterator[bytes]:
    """The mail as it goes on the wire, with its final dot: one piece, unless the mail is large.

    A bare CR or LF leaves as CRLF, so that no later hop can see the end of the data in another place than we do.
    """
    wire = b""
    at_line_start, after_cr = True, False
    for part in parts:
        for start in range(0, len(part), _PIECE):
            if len(wire) >= _PIECE:
                yield wire
                wire = b""
            piece = part[start : start + _PIECE]
            if after_cr:
                piece = piece.removeprefix(b"\n")
            after_cr = piece.endswith(b"\r")
            if piece:
                lines = piece.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
                if at_line_start and lines.startswith(b"."):
                    wire += b"."
                wire += lines.replace(b"\n.", b"\n..").replace(b"\n", b"\r\n")
                at_line_start = lines.endswith(b"\n")
    yield wire + (b".\r\n" if at_line_start else _END)
