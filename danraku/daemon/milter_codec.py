"""The milter protocol, version 6, as bytes in and bytes out. The constants are those of libmilter's mfdef.h.

A Conversation takes whatever the MTA sends, in any pieces, and gives replies to send and finished mails. It never
decodes text, and raises only MilterError, after which the connection must be closed.
"""

import struct
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntFlag

from danraku.daemon.edit import Edit, is_our_header, split_mail

_VERSION = 6
_OLDEST_VERSION = 2
_LENGTH = struct.Struct("!I")
_OPTIONS = struct.Struct("!III")
_BODY_CHUNK = 65535
# Postfix sends a header in one packet, whatever its header_size_limit allows.
_LARGEST_PACKET = 4 * 1024 * 1024
_MOST_RECIPIENTS = 50_000
_LONGEST_RECIPIENT = 1024


class Action(IntFlag):
    ADD_HEADERS = 0x01
    CHANGE_BODY = 0x02
    CHANGE_HEADERS = 0x10


class Option(IntFlag):
    NO_CONNECT = 0x01
    NO_HELO = 0x02
    NO_END_OF_HEADERS = 0x40
    NO_REPLY_TO_HEADER = 0x80
    NO_UNKNOWN = 0x100
    NO_DATA = 0x200
    NO_REPLY_TO_BODY = 0x80000
    HEADER_LEADING_SPACE = 0x100000


class MilterError(Exception):
    pass


def packet(code: bytes, data: bytes = b"") -> bytes:
    return _LENGTH.pack(len(data) + 1) + code + data


CONTINUE = packet(b"c")
TRY_LATER = packet(b"y", b"451 4.3.0 Cannot keep the mail now, try again later\0")


@dataclass(slots=True)
class Mail:
    recipients: list[str] = field(default_factory=list)
    pieces: list[bytes] = field(default_factory=list)
    size: int = 0
    """Past the conversation's `max_size`, the rest of the mail is counted but not kept."""
    in_body: bool = False
    our_headers: Counter[bytes] = field(default_factory=Counter)


class Conversation:
    def __init__(self, max_size: int) -> None:
        self.max_size = max_size
        self.mail: Mail | None = None
        self.ended = False
        self._buffer = bytearray()
        self._actions = Action(0)
        self._options: Option | None = None

    def receive(self, data: bytes) -> Iterator[bytes | Mail]:
        """Yields replies, and each finished Mail. A Mail must be answered before the next item is taken."""
        self._buffer += data
        while not self.ended and len(self._buffer) >= _LENGTH.size:
            (length,) = _LENGTH.unpack_from(self._buffer)
            if not 0 < length <= _LARGEST_PACKET:
                raise MilterError(f"a packet of {length} bytes")
            end = _LENGTH.size + length
            if len(self._buffer) < end:
                return
            command = bytes(self._buffer[_LENGTH.size : end])
            del self._buffer[:end]
            if outcome := self._command(command[:1], command[1:]):
                yield outcome

    def accept(self, mail: Mail, edit: Edit) -> Iterator[bytes]:
        """The packets that make the edit, as far as the MTA allows it, and let the mail go on."""
        assert self._options is not None
        if edit.mail is not None and Action.CHANGE_HEADERS in self._actions:
            for name, count in mail.our_headers.items():
                # From the last, since MTAs differ on whether a removed header keeps its number.
                for number in range(count, 0, -1):
                    yield packet(b"m", _LENGTH.pack(number) + name + b"\0\0")
        if Action.ADD_HEADERS in self._actions:
            space = b" " if Option.HEADER_LEADING_SPACE in self._options else b""
            for name, value in reversed(edit.headers):
                yield packet(b"i", _LENGTH.pack(0) + name + b"\0" + space + value + b"\0")
        if edit.mail is not None and edit.changes_body and Action.CHANGE_BODY in self._actions:
            body = split_mail(edit.mail)[1]
            for start in range(0, len(body), _BODY_CHUNK):
                yield packet(b"b", body[start : start + _BODY_CHUNK])
        yield CONTINUE

    def _command(self, code: bytes, data: bytes) -> bytes | Mail | None:
        if code == b"O":
            return self._negotiate(data)
        if self._options is None:
            raise MilterError("a command before the negotiation")
        match code:
            case b"L":
                self._add_header(data, Option.HEADER_LEADING_SPACE in self._options)
                return None if Option.NO_REPLY_TO_HEADER in self._options else CONTINUE
            case b"B":
                self._add_body(data)
                return None if Option.NO_REPLY_TO_BODY in self._options else CONTINUE
            case b"E":
                self._add_body(data)
                mail, self.mail = self.mail, None
                return mail
            case b"M":
                self.mail = Mail()
            case b"R":
                recipients = self._current().recipients
                if len(recipients) < _MOST_RECIPIENTS:
                    address = data[:_LONGEST_RECIPIENT].partition(b"\0")[0].strip(b"<>")
                    recipients.append(address.decode(errors="replace"))
            case b"A" | b"K" | b"Q":
                self.mail, self.ended = None, code == b"Q"
                return None
            case b"D":
                return None
            case b"C" | b"H" | b"N" | b"T" | b"U":
                pass
            case _:
                raise MilterError(f"the unknown command {code!r}")
        return CONTINUE

    def _negotiate(self, data: bytes) -> bytes:
        if len(data) < _OPTIONS.size:
            raise MilterError("a negotiation that is cut short")
        version, actions, options = _OPTIONS.unpack_from(data)
        if version < _OLDEST_VERSION:
            raise MilterError(f"protocol version {version}")
        self._actions = Action(actions & sum(Action))
        self._options = Option(options & sum(Option))
        return packet(b"O", _OPTIONS.pack(min(version, _VERSION), self._actions, self._options))

    def _current(self) -> Mail:
        if self.mail is None:
            self.mail = Mail()
        return self.mail

    def _add_header(self, data: bytes, has_leading_space: bool) -> None:
        mail = self._current()
        name, separator, value = data.partition(b"\0")
        if not separator or mail.in_body:
            raise MilterError("a header without a value, or after the body")
        value = value.removesuffix(b"\0").replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")
        self._add(mail, name + (b":" if has_leading_space else b": ") + value + b"\r\n")
        if is_our_header(name) and mail.size <= self.max_size:
            mail.our_headers[name.lower()] += 1

    def _add_body(self, data: bytes) -> None:
        mail = self._current()
        if not mail.in_body:
            mail.in_body = True
            self._add(mail, b"\r\n")
        self._add(mail, data)

    def _add(self, mail: Mail, piece: bytes) -> None:
        mail.size += len(piece)
        if piece and mail.size <= self.max_size:
            mail.pieces.append(piece)
