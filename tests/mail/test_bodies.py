import base64
import email
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from danraku.mail.html import html_to_text
from danraku.mail.mime import read_mime
from danraku.mail.parse import parse_message
from tests.mail.building import MAILMAN_FOOTER, attachment, enclosed, mail, multipart, part, text
from tests.requirements import program


def names(message):
    return [each["filename"] for each in message.attachments]


def test_leading_blank_lines_are_kept():
    assert parse_message(mail("\n\na\r\nb\rc\r\r\nd")).body == "\n\na\nb\nc\nd"


@pytest.mark.parametrize(
    ("written", "parameters", "body"),
    [
        ("one \ntwo\nthree\n", "", "one two\nthree\n"),
        ("あ \nい  \nb\n", "; DelSp=Yes", "あい b\n"),
        ("> one \n> two \n>> three \nfour\n", "", "> one two \n>> three \nfour\n"),
        (" From here\n  indented\n", "", "From here\n indented\n"),
        ("one \n\ntwo \n-- \nNora\n", "", "one \n\ntwo \n-- \nNora\n"),
        ("one \n" + MAILMAN_FOOTER, "", "one \n" + MAILMAN_FOOTER),
    ],
)
def test_flowed(written, parameters, body):
    assert parse_message(mail(written, Content_Type=f"text/plain; format=flowed{parameters}")).body == body


@pytest.mark.parametrize(
    ("encoding", "written", "body", "defects"),
    [
        ("Quoted-Printable", "a= \nb=3D=\r\nc\n", "ab=c\n", []),
        ("base64", "YQ==\nYg==\n", "ab", []),
        ("base64", "YWJj \nZA\n", "abcd", ["bad-base64"]),
        ("base64", "YWJj\n\n-- \nfooter\n", "abc\n-- \nfooter\n", ["text-after-base64"]),
        ("base64", "YWJjZA== note\n", "abcd\n note\n", ["text-after-base64"]),
        ("base64", "Hello\nnot encoded at all.\n", "Hello\nnot encoded at all.\n", ["bad-base64"]),
        ("base64", "YWFh" * 10 + "!" + "YWFh" * 9, "a" * 57, ["bad-base64"]),
        ("x-uuencode", "begin 644 a\n#86)C\n`\nend\n", "abc", []),
        ("rot13", "abc", "abc", ["unknown-transfer-encoding"]),
    ],
)
def test_transfer_encodings(encoding, written, body, defects):
    message = parse_message(mail(written, Content_Transfer_Encoding=encoding))
    assert (message.body, message.defects) == (body, defects)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<p>a\n b</p><p>c&nbsp;&amp;<br>d</p>", "a b\n\nc &\nd\n"),
        ("<p>設定が\n消える</p>", "設定が消える\n"),
        ("<div>a</div><div><br></div><div>b<br></div>", "a\n\nb\n"),
        ("<p class=MsoNormal>a</p><p class=MsoNormal>b</p><p class=MsoNormal>&nbsp;</p>c", "a\nb\n\nc\n"),
        ("x:<blockquote>a<br><br>b<blockquote>c</blockquote></blockquote>d", "x:\n> a\n>\n> b\n> > c\n\nd\n"),
        ('<blockquote style="margin:0 0 0 40px;border:none">mine</blockquote>', "mine\n"),
        ("<pre>\nif <b>a</b>:\n\n\tb  c\n</pre>", "if a:\n\n\tb  c\n"),
        ("<ol start=3><li>a<ul><li><p>b</ul><li>c</ol>", "3. a\n  - b\n4. c\n"),
        ("1 < 2 <!-->x<![if a]>y<![endif]><o:p/><meta a=b>z", "1 < 2 xyz\n"),
        ("<b><p>a</b>b</p>c<a title='a>b' href=http://example.org/?a&amp;b>d", "ab\n\ncd <http://example.org/?a&b>\n"),
        pytest.param("<p><font>a" * 2000, "a\n\n" * 1999 + "a\n", id="unclosed tags"),
        ("<table><tr><td>a<td>b<tr><td>c<td>d</table>", "a\tb\nc\td\n"),
        ('see <a href="https://example.org/a">this</a> page', "see this page <https://example.org/a>\n"),
        ('<a href="https://example.org/">example.org</a> <a href="javascript:x">y</a>', "example.org y\n"),
        ('<title>t</title><style>s</style>a<script>x</script><!--c--><i style="display:none">h</i>', "a\n"),
    ],
)
def test_html(html, expected):
    assert html_to_text(html) == expected


def test_html_may_name_its_own_charset():
    html = '<meta charset="koi8-r">да'.encode("koi8-r")
    assert parse_message(mail(html, Content_Type="text/html")).body == "да\n"


@pytest.mark.parametrize(
    ("versions", "body"),
    [
        ((text("plain"), text("html", "html")), "plain"),
        ((text("html", "html"), text("plain")), "plain"),
        ((text(" \n"), text("html", "html")), "html\n"),
        ((text("html", "html"), text(MAILMAN_FOOTER)), "html\n"),
    ],
)
def test_one_version_of_an_alternative(versions, body):
    message = parse_message(multipart(*versions, kind="alternative"))
    assert (message.body, message.attachments) == (body, [])


def test_attachments_inside_the_html_version_are_found():
    rich = multipart(text("a", "html"), attachment(b"\0" * 7), text("b", "html"), boundary="c", build=part)
    message = parse_message(multipart(text("a b"), rich, kind="alternative"))
    assert message.body == "a b"
    assert message.attachments == [{"filename": "a.bin", "content_type": "application/octet-stream", "size": 7}]


def test_inline_texts_are_joined_and_named_ones_attached():
    patch = text("+line", Content_Disposition="inline; filename=a.diff")
    message = parse_message(multipart(text("before"), attachment(b"x"), text("after"), patch))
    assert (message.body, names(message)) == ("before\nafter\n", ["a.bin", "a.diff"])


def test_a_forward_is_quoted_below_the_comment():
    inner = multipart(text("one\n\ntwo\n"), attachment(b"x"), boundary="c", Subject="=?utf-8?b?44GC?=")
    message = parse_message(multipart(text("Look.\n"), enclosed(inner), Subject="Fwd: あ"))
    assert message.body == (
        "Look.\n\n---------- Forwarded message ----------\nFrom: Nora Whitcombe <nora@example.org>\n"
        "Date: Tue, 10 Jun 2025 08:15:42 +0200\nSubject: あ\n\n> one\n>\n> two\n"
    )
    assert names(message) == ["a.bin"]


def test_a_signature_is_no_attachment():
    message = parse_message(multipart(text("a"), attachment(b"x", kind="application/pkcs7-signature"), kind="signed"))
    assert (message.body, message.attachments) == ("a", [])


def test_encrypted_mail_says_so():
    parts = part("Version: 1", Content_Type="application/pgp-encrypted"), attachment(b"x")
    message = parse_message(multipart(*parts, kind="encrypted"))
    assert (message.body, message.defects) == ("", ["encrypted"])


@pytest.mark.parametrize("options", [[], ["-stream"]])
def test_opaque_smime_from_openssl(tmp_path, options):
    def openssl(*arguments, data=b""):
        command = [program("openssl"), *arguments]
        return subprocess.run(command, input=data, cwd=tmp_path, capture_output=True, check=True).stdout

    openssl("req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=a", "-keyout", "key", "-out", "certificate")
    body = "署名つきの本文です。\n" * 400
    signed = openssl("cms", "-sign", "-nodetach", "-signer", "certificate", "-inkey", "key", *options, data=text(body))
    message = parse_message(signed)
    assert (message.body, message.attachments, message.defects) == (body, [], [])
    assert parse_message(openssl("cms", "-encrypt", "certificate", data=text(body))).defects == ["encrypted"]


def test_a_missing_boundary_loses_no_text():
    message = parse_message(mail("Hello.\n", Content_Type="multipart/mixed; boundary=x"))
    assert (message.body, message.defects) == ("Hello.\n", ["boundary-not-found"])
    message = parse_message(multipart(text("Hello."))[:-6])
    assert (message.body, message.defects) == ("Hello.\n", ["no-closing-boundary"])


@pytest.mark.parametrize(("body", "lost"), [("????????\n", True), ("PC?????Linux\n", True), ("Why?????\n", False)])
def test_characters_that_pipermail_lost(body, lost):
    assert parse_message(mail(body)).defects == ["lost-characters"] * lost


LINES = st.lists(st.sampled_from(["", "text", "--", "--b0x", "-- b0", "--b1--x", "Name: value"]), max_size=4)
TREES = st.recursive(LINES.map("\n".join), lambda trees: st.lists(trees, min_size=1, max_size=3), max_leaves=8)


@settings(derandomize=True, max_examples=100, deadline=None)
@given(TREES, st.sampled_from([b"\n", b"\r\n"]))
def test_parts_are_those_of_the_standard_library(tree, line_end):
    def build(tree, depth):
        if isinstance(tree, list):
            return multipart(*(build(each, depth + 1) for each in tree), boundary=f"b{depth}", build=part)
        return text(base64.encodebytes(tree.encode()), Content_Transfer_Encoding="base64") if depth % 2 else text(tree)

    raw = build(tree, 0).replace(b"\n", line_end)
    ours = [(each.content_type, None if each.children else each.content([])) for each in read_mime(raw, []).walk()]
    theirs = [(each.get_content_type(), each.get_payload(decode=True)) for each in email.message_from_bytes(raw).walk()]
    assert ours == theirs
