"""Reads the mails of files, folders and standard input, one at a time and in a stable order.

A file's kind is told from its content, never its name. An input that fails gives an error in its place, which names it
and the cause, and the rest goes on.
"""

import codecs
import os
import stat
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from io import BufferedIOBase
from itertools import chain
from typing import cast

from danraku.errors import DanrakuError, DataError, LimitError, MissingInputError
from danraku.mail import limits
from danraku.mail.folders import MailFile, is_maildir, mail_files
from danraku.mail.headers import looks_like_mail
from danraku.mail.mbox import first_separator, is_mbox, split_mbox
from danraku.terminal import one_line

_CHUNK_BYTES = 1 << 16
_GZIP = b"\x1f\x8b"
_OUTLOOK = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"


@dataclass(slots=True)
class RawMail:
    source: str
    """The file, and in a mailbox the message's number."""
    data: bytes
    consumed: int
    """The bytes of input read since the mail before."""

    def __reduce__(self) -> tuple[type["RawMail"], tuple[str, bytes, int]]:
        """Several times as fast as the default, and the one reader pickles every mail for its workers."""
        return RawMail, (self.source, self.data, self.consumed)


def read_inputs(paths: Iterable[str]) -> Iterator[RawMail | DanrakuError]:
    for path in paths:
        if path == "-" or not os.path.isdir(path):
            yield from _read_file(MailFile(path, single=False), may_be_empty=False)
            continue
        found = False
        for file in mail_files(path):
            found = True
            if isinstance(file, OSError):
                yield MissingInputError(f"{_shown(file.filename or path)}: {file.strerror}")
            else:
                yield from _read_file(file, may_be_empty=not file.single)
        if not found and not is_maildir(path):
            yield DataError(f"{_shown(path)}: no mail in this folder")


def total_size(paths: Iterable[str]) -> int | None:
    """What `consumed` adds up to when every input is mail, or None if one is a pipe."""
    total = 0
    for path in paths:
        if path == "-":
            return None
        for file in mail_files(path) if os.path.isdir(path) else [MailFile(path, single=False)]:
            if isinstance(file, MailFile) and os.path.exists(file.path):
                status = os.stat(file.path)
                if not stat.S_ISREG(status.st_mode):
                    return None
                total += status.st_size
    return total


class _Source:
    """A stream's chunks, and a count of the bytes read."""

    def __init__(self, stream: BufferedIOBase) -> None:
        self.stream = stream
        self.read = self.reported = 0

    def __iter__(self) -> Iterator[bytes]:
        while chunk := self.stream.read1(_CHUNK_BYTES):
            self.read += len(chunk)
            yield chunk

    def newly_read(self) -> int:
        count, self.reported = self.read - self.reported, self.read
        return count


def _read_file(file: MailFile, *, may_be_empty: bool) -> Iterator[RawMail | DanrakuError]:
    name = "standard input" if file.path == "-" else _shown(file.path)
    try:
        with nullcontext(sys.stdin.buffer) if file.path == "-" else open(file.path, "rb") as stream:
            source = _Source(cast(BufferedIOBase, stream))
            beginning, rest = _unpacked(source)
            if is_mbox(beginning) and not file.single:
                yield from _read_mbox(name, chain([beginning], rest), source)
            elif beginning.startswith(_OUTLOOK):
                from danraku.mail.outlook import outlook_to_mail

                yield RawMail(name, outlook_to_mail(_whole(beginning, rest)), source.newly_read())
            elif looks_like_mail(beginning):
                yield RawMail(name, _whole(beginning, rest), source.newly_read())
            elif skipped := first_separator(beginning):
                yield DataError(f"{name}: not mail: the {skipped:,} bytes before the first From line")
                yield from _read_mbox(name, chain([beginning[skipped:]], rest), source)
            elif beginning:
                raise DataError("not mail: it starts with neither a mail header nor an mbox From line")
            elif not may_be_empty:
                raise DataError("not mail: it is empty")
    except OSError as error:
        yield MissingInputError(f"{name}: {error.strerror}")
    except DataError as error:
        yield type(error)(f"{name}: {error}")


def _read_mbox(name: str, chunks: Iterator[bytes], source: _Source) -> Iterator[RawMail | DanrakuError]:
    for number, data in enumerate(split_mbox(chunks), 1):
        if data is None:
            yield LimitError(f"{name}, message {number}: {limits.MESSAGE_SIZE.error()}")
        elif data:
            yield RawMail(f"{name}, message {number}", data, source.newly_read())


def _unpacked(source: _Source) -> tuple[bytes, Iterator[bytes]]:
    """The beginning and the other chunks, without gzip, UTF-16 or the CR line ends of old Macs."""
    beginning, rest = _peek(iter(source))
    for _ in range(2):  # Web servers often gzip Pipermail's .txt.gz once more.
        if beginning.startswith(_GZIP):
            beginning, rest = _peek(_gunzip(chain([beginning], rest), source))
    if beginning.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        beginning, rest = _peek(map(str.encode, codecs.iterdecode(chain([beginning], rest), "utf-16", "replace")))
    if b"\n" not in beginning and b"\r" in beginning and not beginning.startswith(_OUTLOOK):
        beginning, rest = _peek(chunk.replace(b"\r", b"\n") for chunk in chain([beginning], rest))
    return beginning, rest


def _peek(chunks: Iterator[bytes]) -> tuple[bytes, Iterator[bytes]]:
    """Enough of the beginning to tell its kind, and the rest: a pipe may give a few bytes at a time."""
    beginning = b""
    for chunk in chunks:
        beginning += chunk
        if len(beginning) >= _CHUNK_BYTES or beginning.find(b"\n\n", 100) > 0:
            break
    return beginning, chunks


def _gunzip(chunks: Iterator[bytes], source: _Source) -> Iterator[bytes]:
    member, size = zlib.decompressobj(wbits=31), 0
    for chunk in chunks:
        while chunk:
            if member.eof:
                if not (chunk := chunk.lstrip(b"\0")):
                    break
                member = zlib.decompressobj(wbits=31)
            try:
                data = member.decompress(chunk, _CHUNK_BYTES)
            except zlib.error as error:
                raise DataError("the gzip data is damaged") from error
            chunk = member.unused_data if member.eof else member.unconsumed_tail
            size += len(data)
            if size > limits.GZIP_RATIO_FROM_BYTES:
                limits.GZIP_RATIO.check(size // source.read)
            yield data
    if not member.eof:
        raise DataError("the gzip data is cut short")


def _whole(beginning: bytes, rest: Iterator[bytes]) -> bytes:
    pieces, size = [beginning], len(beginning)
    for chunk in rest:
        size += len(chunk)
        limits.MESSAGE_SIZE.check(size)
        pieces.append(chunk)
    return b"".join(pieces)


def _shown(path: str) -> str:
    return one_line(os.fsencode(path).decode("utf-8", "replace"))
