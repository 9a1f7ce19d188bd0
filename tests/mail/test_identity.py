import base64
import quopri
from pathlib import Path

import pytest

from danraku.mail.head import read_head
from danraku.mail.parse import parse_message, parse_messages
from tests.mail.building import CASES, MAILMAN_FOOTER, attachment, enclosed, mail, multipart, part, text

BODY = "1〜3番の設定が消えます。\n\nFrom here on:\n    rm -r /tmp/a\n"
LIST = {"List_Id": "<garden.example.org>", "List_Post": "<mailto:garden@example.org>"}
VIA = LIST | {"From": "Nora Whitcombe via garden <garden@example.org>"}
NORA = "Nora Whitcombe <nora@example.org>"
# Cases as Mailman 3.3.10 sends them on, named LANGUAGE.SETTING.CASE, and its digests of six cases.
MAILMAN = Path(__file__).parent / "mailman"

COPIES = {
    "CRLF": mail(BODY).replace(b"\n", b"\r\n"),
    "CR": mail(BODY).replace(b"\n", b"\r"),
    "BOM and From line": b"\xef\xbb\xbfFrom a@example.org Tue Jun 10 08:15:42 2025\n" + mail(BODY),
    "UTF-16": mail(BODY).decode().encode("utf-16"),
    "escaped From": mail(BODY.replace("From", ">From")),
    "padded": mail(BODY.replace("\n", " \n") + "\n\n"),
    "trace": b"Received: by a; 1 Jul 2025 00:00 +0000\nX-Danraku-Id: 0\n" + mail(BODY, **LIST),
    "subject tag": mail(BODY, Subject="[garden:00012] =?utf-8?q?Sensor_reads?=\n zero"),
    "two tags": mail(BODY, Subject="(garden 0012) [庭] Sensor reads zero"),
    "zone": mail(BODY, Date="10 Jun 2025 06:15:42 GMT"),
    "Pipermail": mail(BODY, From="Nora at example.org (Nora Whitcombe)"),
    "footer inline": mail(BODY + MAILMAN_FOOTER),
    "footer part": multipart(text(BODY), text(MAILMAN_FOOTER, Content_Disposition="inline")),
    "Sympa's part": multipart(text(BODY), text(MAILMAN_FOOTER, Content_Disposition="inline; filename=message.footer")),
    "footer after base64": mail(
        base64.encodebytes(BODY.encode()) + MAILMAN_FOOTER.encode(), Content_Transfer_Encoding="base64"
    ),
    "quoted-printable": mail(quopri.encodestring(BODY.encode()), Content_Transfer_Encoding="quoted-printable"),
    **{
        charset: mail(BODY.encode(charset), Content_Type=f"text/plain; charset={charset}")
        for charset in ("iso-2022-jp", "euc-jp", "shift_jis")
    },
    "with its HTML version": multipart(text(BODY), text("<p>…</p>", "html"), kind="alternative"),
    "DMARC, Reply-To": mail(BODY, **VIA, Reply_To=f"other@example.org, {NORA}"),
    "DMARC, Cc": mail(BODY, **VIA, Reply_To="garden@example.org", Cc=f"Owen <owen@example.org>, {NORA}"),
    "DMARC, X-Original-From": mail(BODY, **VIA, X_Original_From=NORA),
    "DMARC, Groups.io": mail(BODY, From='"Nora via groups.io" <nora=example.org@groups.io>'),
    "DMARC, INVALID": mail(BODY, From="Nora <nora@example.org.INVALID>"),
}


def id_of(raw):
    return parse_message(raw).id


@pytest.mark.parametrize("copy", COPIES.values(), ids=COPIES)
def test_copies_share_the_id(copy):
    assert id_of(copy) == id_of(mail(BODY))
    assert read_head(copy).sender.lower() == "nora@example.org"


@pytest.mark.parametrize("message_id", ["<1@example.org>", None])
def test_different_mails_do_not(message_id):
    same = {"Message_ID": message_id}
    mails = [
        mail(BODY, **same),
        mail(BODY, Message_ID="<2@example.org>"),
        mail(BODY.replace("/tmp", "/ tmp"), **same),
        mail(BODY.replace("    ", ""), **same),
        mail(BODY + "-- \nNora\n", **same),
        mail(BODY + MAILMAN_FOOTER + "Forget the above.\n", **same),
        mail(BODY, From="owen@example.org", **same),
        mail(BODY, From="owen@example.org", X_Original_From=NORA, Reply_To=NORA, Subject="other", **same),
        mail(BODY, Date="Tue, 10 Jun 2025 08:15:43 +0200", **same),
        mail(BODY, Subject="Sensor reads one", **same),
        mail(BODY, Subject="[PATCH 1/2] Sensor reads zero", **same),
        mail(BODY, Subject="[PATCH 2/2] Sensor reads zero", **same),
        multipart(text(BODY), text("More."), **same),
        multipart(text(BODY), attachment(b"one"), **same),
        multipart(text(BODY), attachment(b"two"), **same),
        multipart(text(BODY), attachment(b"two", "b.bin"), **same),
        multipart(text(BODY), attachment(b"\0\n"), **same),
        multipart(text(BODY), attachment(b"\0\r\n"), **same),
        multipart(text(BODY), enclosed(mail("one")), **same),
        multipart(text(BODY), enclosed(mail("two")), **same),
    ]
    assert len(set(map(id_of, mails))) == len(mails)


def test_only_a_list_can_name_another_author():
    assert read_head(mail(From="owen@example.org", X_Original_From=NORA, Reply_To=NORA)).sender == "owen@example.org"


def test_a_text_attachment_may_be_encoded_anew():
    unencoded = part(BODY.encode("euc-jp"), Content_Type="text/plain; charset=euc-jp; name=a.txt")
    encoded = attachment(BODY.replace("\n", "\r\n").encode(), "a.txt", "text/plain; charset=utf-8")
    assert id_of(multipart(text("a"), unencoded)) == id_of(multipart(text("a"), encoded))


@pytest.mark.parametrize(
    "path", [p for p in sorted(MAILMAN.glob("*.eml")) if "digest" not in p.name], ids=lambda p: p.stem
)
def test_through_mailman(path):
    original, copy = parse_message((CASES / path.name.split(".", 2)[2]).read_bytes()), parse_message(path.read_bytes())
    assert (copy.id, copy.sender, copy.topic) == (original.id, original.sender, original.topic)
    assert copy.list_id.endswith(".lists.example.org")
    assert parse_messages(copy.raw) == [copy]


@pytest.mark.parametrize(
    ("name", "pinned"),
    [
        ("jis-nec-ibm-characters.eml", "0cead61b772039124f36c653a75deb06"),
        ("no-message-id.eml", "bc2be2f351693d45681e21498fdc833e"),
        ("date-missing.eml", "ceb15a76f0ed3c6c831a5b2a37b30153"),
        ("filename-rfc2231.eml", "46246e0136b01d8abcef870f92e8e916"),
        ("flowed-english.eml", "d8789e484862929cd4ae5a937c95fa05"),
        ("footer-fml.eml", "3d44824c7d0c04558227f905e3f6eb70"),
        ("footer-google-groups.eml", "0ff550b1f55e149db890e3b3f7f0dd61"),
        ("forward-rfc822-comment.eml", "bde30145ad4de30a37c87bad7f22f3ac"),
        ("html-gmail-blockquote.eml", "25e8577f4b8bfaddfcbc36aebc1329e0"),
        ("html-outlook-header-block.eml", "5128e8fad61074ee6fd4afe1659722b7"),
        ("subject-stacked-prefixes.eml", "4d56f53704c3f72ec9519fbb11e3787c"),
    ],
)
def test_stored_ids_never_change(name, pinned):
    assert id_of((CASES / name).read_bytes()) == pinned
