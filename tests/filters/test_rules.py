import pytest

from tests.filters.mails import record_of, zone_of

OUTLOOK = """
-----Original Message-----
From: Owen Pardew [mailto:owen@example.org]
Sent: Tuesday, June 10, 2025 3:12 PM
To: users@lists.example.org
Subject: Printing

The printer asks for a tray every time.

From: Nora Whitcombe
Sent: Monday, June 9, 2025 1:00 PM
Subject: Printing

Is the new printer ready?
"""


def test_unmarked_history_is_quote_down_to_the_end():
    record = record_of("Set tray two as the default in the driver.\n" + OUTLOOK, reply=True)
    assert record["text"] == "Set tray two as the default in the driver."
    assert zone_of(record, "Original Message") == zone_of(record, "Tuesday") == "attribution"
    assert zone_of(record, "Monday") == zone_of(record, "new printer") == "quote"


def test_a_reply_written_below_unmarked_history_is_kept():
    record = record_of(OUTLOOK.split("From: Nora")[0] + "Set tray two as the default in the driver.\n", reply=True)
    assert "Set tray two" in record["text"]


def test_answers_announced_as_inline_are_kept():
    body = "My answers are inline.\n" + OUTLOOK.split("From: Nora")[0] + "Set tray two as the default in the driver.\n"
    assert "Set tray two" in record_of(body, reply=True)["text"]


def test_pasted_headers_do_not_swallow_the_question_after_them():
    body = (
        "次のメールが迷惑メールと判定されます。\n\nReceived: from a.example.jp by b.example.jp\nFrom: a@example.jp\n"
        "To: b@example.jp\nDate: Tue, 10 Jun 2025 13:22:41 +0900\nSubject: test\n\nどの規則が原因でしょうか。\n"
    )
    assert "どの規則が原因でしょうか。" in record_of(body, reply=True)["text"]


def test_text_after_a_closed_forward_is_kept():
    body = (
        "転送します。\n\n----- Forwarded message from Owen -----\n\nFrom: owen@example.org\nSubject: Outage\n\n"
        "The server is down on Saturday.\n\n----- End forwarded message -----\n\n集計は止めるべきでしょうか。\n"
    )
    record = record_of(body)
    assert zone_of(record, "Saturday") == "quote"
    assert "集計は止めるべきでしょうか。" in record["text"]


def test_a_patch_of_prose_or_of_a_mail_is_code():
    patch = (
        "--- a/README\n+++ b/README\n@@ -1,3 +1,3 @@\n Best regards,\n-> Thanks in advance.\n+-- \n Sent from my iPhone"
    )
    assert patch.replace("+-- ", "+--") in record_of(f"This mends the manual.\n\n{patch}\n")["text"]


def test_fenced_text_is_code():
    record = record_of("Run this:\n\n```\n> Hello there, how are you?\n\nBye\n```\n")
    assert zone_of(record, "Hello") == zone_of(record, "Bye") == "code"


def test_pgp_armour_is_left_out():
    record = record_of(
        "-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\nThe mirror is two days behind.\n"
        "-----BEGIN PGP SIGNATURE-----\n\niQEzBAEBCAAdFiEE\n=abcd\n-----END PGP SIGNATURE-----\n"
    )
    assert record["text"] == "The mirror is two days behind."


@pytest.mark.parametrize("line", ["p->next is null after the call.", "a=>b にすると直りました。"])
def test_an_arrow_is_no_quote_mark(line):
    assert line in record_of(f"> Does it still crash?\n\n{line}\n", reply=True)["text"]


def test_a_quoted_header_does_not_make_the_whole_quote_an_attribution():
    header = "> -----Original Message-----\n> From: Ann\n> Sent: Monday, June 9, 2025 8:15 AM\n> To: Bob\n>\n"
    history = "".join(f"> The job number {number} has stopped again.\n" for number in range(20))
    assert zone_of(record_of(f"Restart it.\n\n{header}{history}", reply=True), "number 9 ") == "quote"
