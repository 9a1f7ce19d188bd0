"""An Outlook .msg file as RFC 822 bytes, through mail-parser."""

import tempfile
from pathlib import Path

from mailparser.exceptions import MailParserError
from mailparser.utils import extract_msg_convert

from danraku.errors import DataError


def outlook_to_mail(data: bytes) -> bytes:
    with tempfile.NamedTemporaryFile(suffix=".msg") as copy:
        copy.write(data)
        copy.flush()
        try:
            converted = Path(extract_msg_convert(copy.name)[0])
        except MailParserError as error:
            raise DataError("not mail: an Office file that is no Outlook message, or a damaged one") from error
    try:
        return converted.read_bytes()
    finally:
        converted.unlink()
