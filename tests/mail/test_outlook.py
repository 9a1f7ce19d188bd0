"""Outlook .msg files, written here to [MS-OXMSG] and read through mail-parser."""

import struct
import tempfile

import pytest
from extract_msg.ole_writer import OleWriter

from danraku.mail.inputs import read_inputs
from danraku.mail.parse import parse_message

SUBJECT, HEADER, BODY, SENDER_NAME, SENDER_ADDRESS, MESSAGE_ID = 0x0037, 0x007D, 0x1000, 0x0C1A, 0x5D01, 0x1035
FILE_NAME, ATTACH_METHOD, SUBMIT_TIME = 0x3707, 0x37050003, 0x00390040
NOTE = {0x001A: "IPM.Note", SUBJECT: "髙野様の見積①", BODY: "合計が合いません。\r\n\r\nなぜでしょうか。\r\n"}
SENT = NOTE | {SENDER_NAME: "永瀬 千尋", SENDER_ADDRESS: "nagase@example.jp", MESSAGE_ID: "<1@example.jp>"}
RECEIVED = NOTE | {
    HEADER: "From: =?utf-8?b?5rC454CsIOWNg+Wwiw==?= <nagase@example.jp>\r\nMessage-ID: <1@example.jp>\r\n"
    "Subject: =?ISO-2022-JP?B?GyRCfGJMbk1NJE44K0BRLSEbKEI=?=\r\nDate: Tue, 10 Jun 2025 09:00:00 +0900\r\n"
    "Content-Type: text/plain; charset=iso-2022-jp\r\nContent-Transfer-Encoding: base64\r\n\r\n"
}


def add_object(writer, folder, strings, numbers, header):
    entries = b"".join(struct.pack("<IIQ", tag, 6, value) for tag, value in numbers.items())
    for number, value in strings.items():
        data = value.encode("utf-16-le")
        writer.addEntry([*folder, f"__substg1.0_{number:04X}001F"], data)
        entries += struct.pack("<IIQ", number << 16 | 0x1F, 6, len(data) + 2)
    writer.addEntry([*folder, "__properties_version1.0"], header + entries)


def read_msg(folder, strings, *, forwarded=None):
    writer = OleWriter()
    for number in (2, 3, 4):
        writer.addEntry(["__nameid_version1.0", f"__substg1.0_000{number}0102"], b"")
    numbers = {SUBMIT_TIME: (1749513600 + 11644473600) * 10**7, 0x340D0003: 0x40000, 0x0E070003: 1}
    add_object(writer, [], strings, numbers, struct.pack("<8x4I8x", 0, 1, 0, 1))
    attachment = ["__attach_version1.0_#00000000"]
    add_object(writer, attachment, {FILE_NAME: "集計.csv"}, {ATTACH_METHOD: 5 if forwarded else 1}, bytes(8))
    if forwarded:
        add_object(writer, [*attachment, "__substg1.0_3701000D"], forwarded, numbers, bytes(24))
    else:
        writer.addEntry([*attachment, "__substg1.0_37010102"], b"a,b\r\n")
    writer.write(str(folder / "mail.msg"))
    (mail,) = read_inputs([str(folder / "mail.msg")])
    return parse_message(mail.data)


@pytest.mark.parametrize("strings", [SENT, RECEIVED], ids=["sent", "received"])
def test_outlook_message(tmp_path, monkeypatch, strings):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    message = read_msg(tmp_path, strings)
    assert message.subject == "髙野様の見積①"
    assert message.sender == {"name": "永瀬 千尋", "address": "nagase@example.jp"}
    assert message.message_id == "1@example.jp"
    assert message.date.startswith("2025-06-")
    assert message.body == "合計が合いません。\n\nなぜでしょうか。\n"
    assert [(each["filename"], each["size"]) for each in message.attachments] == [("集計.csv", 5)]
    assert message.defects == []
    assert read_msg(tmp_path, strings).id == message.id
    assert [path.name for path in tmp_path.iterdir()] == ["mail.msg"]


def test_an_attached_message_is_a_quote(tmp_path):
    message = read_msg(tmp_path, SENT, forwarded=SENT | {BODY: "元のメールです。"})
    assert "---------- Forwarded message ----------\n" in message.body
    assert message.body.endswith("> 元のメールです。\n")
