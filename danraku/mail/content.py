"""Sorts the parts of a mail into its text and its attachments.

The text is every inline text part in order, one version of each alternative (plain before HTML), and each forwarded
mail as a quote. Every other part with content is an attachment, but a signature. Only LimitError is raised.
"""

from danraku.mail import limits
from danraku.mail.flowed import unflow
from danraku.mail.footers import list_footer_start
from danraku.mail.headers import field_text
from danraku.mail.identity import attachment_digest
from danraku.mail.message import Attachment
from danraku.mail.mime import ENCLOSED_MAIL, SMIME, Part

FORWARD_LINE = "---------- Forwarded message ----------"
_TEXT_TYPES = ("text/plain", "text/html")
_RICH_TEXT_TYPES = (*_TEXT_TYPES, "text/enriched", "text/richtext", "text/watch-html", "text/x-amp-html")
_SIGNATURE_TYPES = ("application/pgp-signature", "application/pkcs7-signature", "application/x-pkcs7-signature")
_ENCRYPTED_TYPES = ("application/pgp-encrypted", *SMIME)
# Sympa gives its footer a file name.
_FOOTER_NAMES = ("message-footer.txt", "message.footer", "message_footer", "message_footer.txt")


class Content:
    __slots__ = ("as_written", "attachments", "charset", "defects", "digests", "size", "texts")

    def __init__(self, mail: Part, defects: list[str]) -> None:
        self.texts: list[str] = []
        self.as_written: list[str] = []
        """The same texts before unflowing, which archives that drop Content-Type cannot do."""
        self.size = 0
        self.charset: str | None = None
        self.attachments: list[Attachment] = []
        self.digests: list[str] = []
        """Of the attachments, for the id."""
        self.defects = defects
        if mail.content_type == "text/plain" and "content-disposition" not in mail.fields:
            self._add_text(mail)
        else:
            self._add(mail, whole_mail=True)

    def _add(self, part: Part, *, whole_mail: bool = False) -> None:
        kind = part.content_type
        if not part.children:
            if self._is_text(part, whole_mail):
                self._add_text(part)
            else:
                self._attach(part)
        elif kind in ENCLOSED_MAIL:
            self._add_forward(part)
        elif kind == "multipart/alternative":
            self._add_alternative(part)
        else:
            for child in part.children[:1] if kind == "multipart/signed" and len(part.children) == 2 else part.children:
                self._add(child)

    def _is_text(self, part: Part, whole_mail: bool) -> bool:
        # RFC 2046 4.1.4: an unknown kind of text is read as plain.
        if not (part.content_type in _TEXT_TYPES or (whole_mail and part.content_type.startswith("text/"))):
            return False
        if "content-disposition" not in part.fields and (not self.texts or "name" not in part.parameters):
            return True
        name = part.filename(self.charset, [])
        if name in _FOOTER_NAMES:
            return True
        if part.disposition == "attachment":
            return whole_mail and not name
        return not (name and self.texts)

    def _add_text(self, part: Part) -> None:
        text, charset = part.text(self.defects)
        if self.charset in (None, "us-ascii"):
            self.charset = charset
        if part.content_type == "text/html":
            from danraku.mail.html import html_to_text

            self.size += len(text)
            limits.TEXT_SIZE.check(self.size)
            text = html_to_text(text)
        self.size += len(text)
        if self.size > limits.MAX_TEXT_BYTES:
            raise limits.TEXT_SIZE.error()
        self.as_written.append(text)
        if "format" in part.parameters and part.parameters["format"].lower() == "flowed":
            limits.LINES.check(text.count("\n"))
            text = unflow(text, delete_space=part.parameters.get("delsp", "").lower() == "yes")
        self.texts.append(text)

    def _add_alternative(self, part: Part) -> None:
        def rank(version: Part) -> int:
            kinds = {each.content_type for each in version.walk()}
            return 0 if "text/plain" in kinds and "text/html" not in kinds else 1 if "text/html" in kinds else 2

        found = False
        for version in sorted(part.children, key=rank):
            # Two plain parts are not versions of each other: a list has put its footer here.
            if not found or version.content_type == "text/plain":
                before = len(self.texts)
                self._add(version)
                found = found or any(map(_has_own_text, self.texts[before:]))
                if not found:
                    del self.texts[before:], self.as_written[before:]
            else:
                self._add_all_but_text(version)

    def _add_all_but_text(self, part: Part) -> None:
        """Apple Mail puts the attachments inside the HTML version."""
        if part.content_type in ENCLOSED_MAIL:
            self._add_forward(part)
        elif part.children:
            for child in part.children:
                self._add_all_but_text(child)
        elif part.content_type not in _RICH_TEXT_TYPES or part.filename(self.charset, []):
            self._attach(part)

    def _add_forward(self, part: Part) -> None:
        mail = part.children[0]
        if name := part.filename(self.charset, self.defects):
            self.attachments.append(
                {"filename": name, "content_type": part.content_type, "size": mail.end - mail.start}
            )
        outer_texts, outer_written = self.texts, self.as_written
        self.texts, self.as_written = [], []
        self._add(mail, whole_mail=True)
        head = "".join(
            f"{name}: {field_text(mail.fields[name.lower()], self.charset, self.defects)}\n"
            for name in ("From", "Date", "Subject")
            if name.lower() in mail.fields
        )
        for outer, inner in (outer_texts, self.texts), (outer_written, self.as_written):
            quote = _quoted(join_texts(inner).rstrip("\n"))
            gap = "\n" if outer and not outer[-1].endswith("\n\n") else ""
            outer.append(f"{gap}{FORWARD_LINE}\n{head}\n{quote}")
        self.texts, self.as_written = outer_texts, outer_written

    def _attach(self, part: Part) -> None:
        if part.content_type in _SIGNATURE_TYPES and part.disposition != "attachment":
            return
        if part.content_type in _ENCRYPTED_TYPES:
            self.defects.append("encrypted")
        content = part.content(self.defects)
        name = part.filename(self.charset, self.defects)
        self.attachments.append({"filename": name, "content_type": part.content_type, "size": len(content)})
        self.digests.append(attachment_digest(name, content, part.parameters.get("charset")))


def _quoted(text: str) -> str:
    limits.TEXT_SIZE.check(len(text))
    limits.LINES.check(text.count("\n"))
    quote = f"\n{text}".replace("\n", "\n> ") + "\n"
    # Twice, since neighbouring blank lines share a line end.
    return quote.replace("\n> \n", "\n>\n").replace("\n> \n", "\n>\n")[1:] if text else ""


def _has_own_text(text: str) -> bool:
    """Whether there is more to it than white space and a list's footer."""
    lines = text.strip().split("\n", 100)
    return lines != [""] and list_footer_start(lines) != 0


def join_texts(texts: list[str]) -> str:
    """Each text starts on a new line."""
    if len(texts) == 1:
        return texts[0]
    return "".join([text if text.endswith("\n") else text + "\n" for text in texts if text])
