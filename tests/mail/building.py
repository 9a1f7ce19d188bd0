"""Builds the mails that these tests read."""

import base64
from pathlib import Path

CASES = Path(__file__).parent.parent / "cases"
MAILMAN_FOOTER = (
    f"{'_' * 47}\ngarden mailing list\ngarden@lists.example.org\nhttps://lists.example.org/mailman/listinfo/garden\n"
)


def mail(body="Hello.\n", **fields):
    """A field set to None is left out; an underscore in its name stands for a hyphen."""
    usual = {
        "From": "Nora Whitcombe <nora@example.org>",
        "Subject": "Sensor reads zero",
        "Date": "Tue, 10 Jun 2025 08:15:42 +0200",
        "Message_ID": "<1@example.org>",
    }
    return part(body, **(usual | fields))


def part(body, **fields):
    lines = [f"{name.replace('_', '-')}: ".encode() + raw(value) for name, value in fields.items() if value is not None]
    return b"".join(line + b"\n" for line in lines) + b"\n" + raw(body)


def multipart(*parts, kind="mixed", boundary="b", build=mail, **fields):
    mark = b"--" + boundary.encode()
    body = b"".join(mark + b"\n" + each + b"\n" for each in parts) + mark + b"--\n"
    return build(body, Content_Type=f'multipart/{kind}; boundary="{boundary}"', **fields)


def text(body, kind="plain", **fields):
    return part(body, Content_Type=f"text/{kind}; charset=utf-8", **fields)


def attachment(content, name="a.bin", kind="application/octet-stream"):
    return part(
        base64.encodebytes(content),
        Content_Type=kind,
        Content_Disposition=f'attachment; filename="{name}"',
        Content_Transfer_Encoding="base64",
    )


def enclosed(inner):
    return part(inner, Content_Type="message/rfc822")


def mbox(*mails):
    return b"".join(b"From nora@example.org  Tue Jun 10 08:15:42 2025\n" + each + b"\n" for each in mails)


def raw(value):
    return value if isinstance(value, bytes) else value.encode()
