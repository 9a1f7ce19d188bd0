from pathlib import Path

import pytest

from danraku.mail.parse import parse_message, parse_messages
from tests.mail.building import CASES, enclosed, mail, multipart, part, text

MAILMAN = Path(__file__).parent / "mailman"
MEMBERS = ["filename-rfc2231", "flowed-english", "jis-plain", "r-prompt-is-code", "reply-inline", "text-after-divider"]
DIGEST = {
    "From": "garden-request@example.org",
    "Subject": "garden Digest, Vol 1, Issue 2",
    "List_Id": "<g.example.org>",
}
SEPARATOR = f"\n{'-' * 30}\n\n"


def plain_digest(*bodies, above="", **fields):
    members = SEPARATOR.join(mail(body).decode() for body in bodies)
    masthead = "Send garden mailing list submissions to\n\tgarden@example.org\n\n"
    return mail(
        f"{above}{masthead}{'-' * 70}\n\n{members}{SEPARATOR}End of garden Digest\n{'*' * 20}\n", **DIGEST | fields
    )


@pytest.mark.parametrize("name", ["en.digest.mime.eml", "en.digest.text.eml", "ja.digest.text.eml"])
def test_mailmans_digests_give_the_mails_that_were_posted(name):
    members = parse_messages((MAILMAN / name).read_bytes())
    posted = [parse_message((CASES / f"{case}.eml").read_bytes()) for case in MEMBERS]
    assert [(each.message_id, each.sender) for each in members] == [(each.message_id, each.sender) for each in posted]
    # A plain digest has dropped the first mail's attachment.
    first = "text" in name
    assert [each.id for each in members[first:]] == [each.id for each in posted[first:]]
    assert [parse_message(each.raw) for each in members] == members


def test_members_belong_to_the_digests_list():
    mime = multipart(part(mail("a")), part(mail("b", List_Id="<own.example.org>")), kind="digest", **DIGEST)
    assert [each.list_id for each in parse_messages(mime)] == ["g.example.org", "own.example.org"]
    assert [each.list_id for each in parse_messages(plain_digest("a\n"))] == ["g.example.org"]


def test_an_authors_line_of_hyphens_splits_nothing():
    bodies = [f"a\n{SEPARATOR}key: value\n\nb\n", f"c\n{SEPARATOR}d\n"]
    assert [each.body for each in parse_messages(plain_digest(*bodies))] == bodies


@pytest.mark.parametrize(
    "raw",
    [
        plain_digest("a\n", "b\n", above="My answer.\n\n"),
        plain_digest("My answer.\n", "b\n", Subject="Re: garden Digest, Vol 1, Issue 2", From="nora@example.org"),
        multipart(text("My answer."), multipart(part(mail()), part(mail()), kind="digest", boundary="c", build=part)),
        multipart(text("My answer."), enclosed(mail()), Subject="Digest authentication fails"),
    ],
)
def test_a_persons_words_are_never_dropped_as_a_wrapper(raw):
    (message,) = parse_messages(raw)
    assert "My answer." in message.body


def test_parse_message_reads_a_digest_as_a_whole():
    message = parse_message((CASES / "digest-two-mails.eml").read_bytes())
    assert message.subject == "garden Digest, Vol 12, Issue 4"
    assert message.body.count("Should I seal it?") == 2
