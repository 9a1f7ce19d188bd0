import pytest

from danraku.errors import LimitError
from danraku.mail import limits
from danraku.mail.markup import simplify
from danraku.mail.parse import parse_messages
from tests.mail.building import attachment, mail, multipart, text


def nested(depth):
    return b"Content-Type: message/rfc822\n\n" * depth + mail()


TOO_MUCH = {
    "message size": lambda: mail(b"a" * limits.MAX_MESSAGE_BYTES),
    "header size": lambda: mail(X_Padding="a\nX-Padding: " * 100_000),
    "text size": lambda: mail("a" * (limits.MAX_TEXT_BYTES + 1)),
    "text length": lambda: mail("\n" * (limits.MAX_LINES + 1)),
    "encoded length": lambda: mail("\n" * limits.MAX_ENCODED_LINES + "!\n", Content_Transfer_Encoding="base64"),
    "MIME depth": lambda: nested(limits.MAX_MIME_DEPTH + 1),
    "MIME parts": lambda: multipart(*[text("a")] * (limits.MAX_MIME_PARTS + 1)),
    "HTML size": lambda: mail("<br>" * (limits.MAX_HTML_TAGS + 1), Content_Type="text/html"),
    "HTML depth": lambda: mail("<div>" * 50_000, Content_Type="text/html"),
}


@pytest.mark.parametrize("name", TOO_MUCH)
def test_a_limit_is_refused_by_name(name):
    with pytest.raises(LimitError, match=f"over the {name} limit of"):
        parse_messages(TOO_MUCH[name]())


@pytest.mark.parametrize("body", ["INFO ok 1\n" * 100_000, "あ" * 350_000], ids=["log", "one line"])
def test_a_megabyte_of_text_is_within_limits(body):
    assert parse_messages(mail(body))[0].body == body


def test_a_large_attachment_is_within_limits():
    (message,) = parse_messages(multipart(text("a"), attachment(bytes(25_000_000))))
    assert message.attachments[0]["size"] == 25_000_000


@pytest.mark.parametrize("tags", ["<li><dd>", "<span><div></span></div>", "<div><!--</div>-->", "<table><td>"])
def test_disguised_html_nesting_is_refused_before_parsing(tags):
    with pytest.raises(LimitError, match="HTML depth"):
        simplify(tags * 2000)


def test_a_parser_sees_only_the_attributes_that_matter():
    attributes = " ".join(f"a{number}=1" for number in range(1000))
    assert simplify(f"<select {attributes} class=x><option>a") == '<span class="x"><span>a'


def test_the_deepest_nesting_is_read():
    assert parse_messages(nested(limits.MAX_MIME_DEPTH))[0].body.endswith("> Hello.\n")
