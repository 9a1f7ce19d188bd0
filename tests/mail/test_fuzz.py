"""The quick form of tests/mail/fuzz.py, and what its long form has found."""

import random

from tests.mail.fuzz import FINDINGS, check, damaged


def test_damaged_mail_keeps_every_promise():
    for path in sorted(FINDINGS.glob("*.bin")):
        check(path.read_bytes())
    chance = random.Random(0)
    for _ in range(200):
        check(damaged(chance))
