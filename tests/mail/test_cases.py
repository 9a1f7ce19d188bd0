"""The headers, bodies and attachments of tests/cases. Their `text` is the filters' business."""

import json
from pathlib import Path

import pytest

from danraku.mail.inputs import read_inputs
from danraku.mail.parse import parse_message, parse_messages

CASES = Path(__file__).parent.parent / "cases"
EXPECTED = json.loads((CASES / "expected.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("name", EXPECTED)
def test_case(name):
    messages = [message for mail in read_inputs([str(CASES / name)]) for message in parse_messages(mail.data)]
    for message, expected in zip(messages, EXPECTED[name]["messages"], strict=True):
        got = {
            "subject": message.subject,
            "topic": message.topic,
            "message_id": message.message_id,
            "date": message.date,
            "from_name": message.sender["name"],
            "from_address": message.sender["address"],
            "attachments": [attachment["filename"] for attachment in message.attachments],
            "body_has": [part for part in expected.get("body_has", []) if part in message.body],
            "body_lacks": [part for part in expected.get("body_lacks", []) if part not in message.body],
        }
        wanted = {key: value for key, value in expected.items() if not key.startswith("text")}
        assert {key: got[key] for key in wanted} == wanted
        assert parse_message(message.raw) == message
