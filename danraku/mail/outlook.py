"""An Outlook .msg file as RFC 822 bytes, through mail-parser. Raises DataError for any other file."""

import tempfile
from pathlib import Path

import extract_msg
from mailparser.exceptions import MailParserError
from mailparser.utils import extract_msg_convert

from danraku.errors import DataError
from danraku.mail.mime import read_mime

_STREAMS = {"Subject": "__substg1.0_0037", "In-Reply-To": "__substg1.0_1042", "References": "__substg1.0_1039"}


def outlook_to_mail(data: bytes) -> bytes:
    with tempfile.NamedTemporaryFile(suffix=".msg") as copy:
        copy.write(data)
        copy.flush()
        try:
            converted = Path(extract_msg_convert(copy.name)[0])
        except MailParserError as error:
            raise DataError("not mail: an Office file that is no Outlook message, or a damaged one") from error
    mail = converted.read_bytes()
    converted.unlink()
    root = read_mime(mail, [])
    # The converter writes an attached message as a bare multipart/mixed, which would pass for the author's own text.
    for start in sorted((part.start for part in root.walk() if part.content_type == "multipart/mixed"), reverse=True):
        if start != root.start:
            mail = mail[:start] + b"Content-Type: message/rfc822\n\n" + mail[start:]
    return mail if "subject" in root.fields else _left_out_fields(data) + mail


def _left_out_fields(data: bytes) -> bytes:
    """A sent message has no Internet header, and the one that the converter makes up lacks these."""
    with extract_msg.openMsg(data, delayAttachments=True) as message:
        try:
            values = {name: message.getStringStream(stream) for name, stream in _STREAMS.items()}
        except UnicodeError as error:
            raise DataError("a damaged Outlook message: its subject cannot be read") from error
    return "".join(f"{name}: {' '.join(value.split())}\n" for name, value in values.items() if value).encode()
