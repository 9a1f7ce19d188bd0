import pytest

from danraku.daemon.selection import Selection

LIST_ID = "List-Id: Users <users.lists.example.org>"


@pytest.mark.parametrize(
    ("pattern", "header", "recipient", "stored"),
    [
        ("users.lists.example.org", LIST_ID, "bob@example.org", True),
        ("*.Example.ORG", LIST_ID, "bob@example.org", True),
        ("*", LIST_ID, "bob@example.org", True),
        ("*@example.org", "List-Post: <mailto:users@example.org>", "bob@example.org", True),
        ("dic", "X-ML-Name: dic", "bob@example.org", True),
        ("users@example.org", "To: bob@example.org", "Users@example.org", True),
        ("users@example.org", "Cc: Bob <bob@example.org>, Users <users@example.org>", "bob@example.org", True),
        ("*@lists.example.org", "To: users@lists.example.org", "users@lists.example.org", True),
        ("staff.lists.example.org", LIST_ID, "bob@example.org", False),
        ("users.lists.example.org", "List-Id: <users.lists.example.org.example.net>", "bob@example.org", False),
        ("staff@example.org", f"{LIST_ID}\r\nCc: staff@example.org", "bob@example.org", False),
        ("users@example.org", 'To: "users@example.org" <bob@example.org>', "bob@example.org", False),
        ("*", "To: bob@example.org", "bob@example.org", False),
        ("*@example.org", "To: bob@example.org", "bob@example.org", False),
        ("*", "To: users-owner@lists.example.org", "users-owner@lists.example.org", False),
        ("*", "To: users-confirm+a1@lists.example.org", "users-request@lists.example.org", False),
        ("*", f"{LIST_ID}\r\nX-No-Archive: Yes", "bob@example.org", False),
        ("*", f"To: bob@example.org\r\n\r\n{LIST_ID}", "bob@example.org", False),
        ("*", "X-Danraku-Id: 1234", "bob@example.org", False),
    ],
)
def test_only_named_lists_are_stored(pattern, header, recipient, stored):
    raw = f"From: ann@example.org\r\n{header}\r\n\r\nHello\r\n".encode()
    assert Selection([pattern]).choose(raw, [recipient]).is_stored == stored


def test_no_archive_counts_past_the_header_limit():
    start = LIST_ID.encode() + b"\r\n" + b"X-Filler: 0123456789\r\n" * 60_000
    assert Selection(["*"]).choose(start + b"\r\nHello", []).is_stored
    assert not Selection(["*"]).choose(start + b"X-No-Archive: yes\r\n\r\nHello", []).is_stored
