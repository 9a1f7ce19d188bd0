"""The quick form of tests/mail/fuzz.py, and what its long form has found."""

import random

import pytest

from tests.mail.fuzz import FINDINGS, check, damaged


def test_damaged_mail_keeps_every_promise():
    chance = random.Random(0)
    for _ in range(300):
        check(damaged(chance))


@pytest.mark.parametrize("path", sorted(FINDINGS.glob("*.bin")), ids=lambda path: path.stem)
def test_finding(path):
    check(path.read_bytes())
