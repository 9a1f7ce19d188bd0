"""Our headers and the rewritten body. With a threshold of 0 every break is joined, whatever the model thinks."""

import base64
import binascii
import email
import email.policy
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from danraku.daemon.annotation import Annotator, _header
from danraku.daemon.edit import Edit, split_mail
from danraku.mail.parse import parse_message
from danraku.terminal import one_line
from tests.daemon.harness import CASES

TEXT = "昨日から印刷ができなくなりました。\n\n　\n設定は何も変えていません。\n\n"
TEXT += "> 再起動しましたか。\n>\n\n> 版は？\n\n-- \n山田\n\n総務部\n"
MERGED = TEXT.replace("\n\n　\n", "\n")
HEAD = b"From: ann@example.org\nSubject: a\n"
ENCODERS = {"8bit": bytes, "base64": base64.encodebytes, "quoted-printable": binascii.b2a_qp}


@pytest.fixture(scope="module")
def rewrite():
    return Annotator("rewrite", False, "default", 0, None)


def part(text, charset="utf-8", encoding="8bit"):
    head = f"Content-Type: text/plain; charset={charset}\nContent-Transfer-Encoding: {encoding}\n\n"
    return head.encode() + ENCODERS[encoding](text.encode(charset))


def multipart(kind, *parts):
    return b"Content-Type: multipart/%s; boundary=B\n\n--B\n%s\n--B--\n" % (kind, b"\n--B\n".join(parts))


@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
@pytest.mark.parametrize("encoding", ENCODERS)
@pytest.mark.parametrize("charset", ["utf-8", "iso-2022-jp", "shift_jis", "euc-jp"])
def test_only_the_blank_lines_of_joined_breaks_go(rewrite, charset, encoding, newline):
    attachment = b"Content-Type: text/plain\nContent-Disposition: attachment; filename=a.txt\n\na\n\nb\n"
    before, after = (HEAD + multipart(b"mixed", part(text, charset, encoding), attachment) for text in (TEXT, MERGED))
    assert rewrite(before.replace(b"\n", newline)).mail == after.replace(b"\n", newline)


def test_flowed_text_stays_flowed(rewrite):
    head = HEAD + b"Content-Type: text/plain; format=flowed\n\n"
    body = b"The printer has stopped \nworking since the update.\n\nI changed none of \nits settings.\n"
    assert rewrite(head + body).mail == head + body.replace(b"\n\n", b"\n")


@pytest.mark.parametrize(
    "rest",
    [
        b"DKIM-Signature: v=1\n" + part(TEXT),
        b"Content-MD5: abc\n" + part(TEXT),
        multipart(b"signed", part(TEXT), b"Content-Type: application/pgp-signature\n\nx"),
        multipart(
            b"mixed", multipart(b"signed", part(TEXT), b"Content-Type: application/pkcs7-signature\n\nx"), part("a")
        ),
        part("-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\n" + TEXT),
        # The blank line holds the escape sequence that the next line needs.
        b"Content-Type: text/plain; charset=iso-2022-jp\n\n"
        b"\x1b$B0u:~$,$G$-$^$;$s!#\x1b(B\n\x1b$B\n@_Dj$OF1$8$G$9!#\x1b(B\n",
        b"Content-Type: text/html\n\n<p>The printer has stopped.</p><p>I changed nothing.</p>\n",
    ],
)
def test_mail_that_is_signed_or_cannot_be_merged_exactly_stays_as_it_is(rewrite, rest):
    edit = rewrite(HEAD + rest)
    assert (edit.mail, edit.changes_body) == (HEAD + rest, False)


def test_no_case_loses_a_word_a_header_or_an_attachment(rewrite):
    changed = 0
    for file in CASES.glob("*.eml"):
        raw = file.read_bytes()
        edit = rewrite(raw)
        before, after = parse_message(raw), parse_message(edit.mail)
        assert (after.body.split(), after.attachments) == (before.body.split(), before.attachments), file.name
        assert split_mail(edit.mail)[0] == split_mail(raw)[0]
        changed += edit.changes_body
    assert changed >= 15


def test_annotating_drops_forged_headers_and_keeps_the_body():
    body = "印刷ができません。\n\nどうすれば直りますか？\nX-Danraku-Key: quoted\n"
    raw = b"x-danraku-key : forged\n more\n" + HEAD + b"X-Danraku-Id: forged\n" + part(body)
    added, mail = Annotator("annotate", False, "default", 0, None)(raw).with_id("1").apply(raw, b"\n")
    assert mail == HEAD + part(body)
    headers = email.message_from_bytes(added, policy=email.policy.default)
    assert (headers["X-Danraku-Language"], headers["X-Danraku-Joined"]) == ("ja", "3")
    assert headers["X-Danraku-Key"] in body and headers.items()[-1] == ("X-Danraku-Id", "1")


@settings(derandomize=True, max_examples=300, deadline=None)
@given(
    st.lists(
        st.sampled_from(["\r\nBcc: a", "=?utf-8?q?a?=", " ", "a" * 49, "b", "段落", "😀", "\0", ";"]),
        min_size=1,
        max_size=40,
    )
)
def test_any_text_becomes_one_short_ascii_header(pieces):
    text = one_line("".join(pieces))
    name, value = _header("Key", text)
    field = name + b": " + value
    assert re.fullmatch(rb"[ -~]{1,78}(?:\n [ -~]{1,77})*", field)
    assert email.message_from_bytes(field + b"\n", policy=email.policy.default).items() == [("X-Danraku-Key", text)]


def test_a_mail_that_starts_with_a_space_cannot_continue_our_header():
    assert b"".join(Edit().with_id("1").apply(b" forged\r\n")) == b"X-Danraku-Id: 1\r\n\r\n forged\r\n"


def test_a_rewritten_mail_keeps_its_id(rewrite):
    raw = HEAD + part(TEXT)
    rewritten = rewrite(raw).mail
    assert rewritten != raw
    assert parse_message(rewritten).id == parse_message(raw).id
