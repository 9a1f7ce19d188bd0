"""The rules of docs/daemon.md, run by the real procmail and maildrop."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.daemon.harness import ROOT
from tests.requirements import program


@pytest.mark.parametrize(
    ("agent", "options", "delivery"), [("procmail", ["-m"], 'DEFAULT="{}"'), ("maildrop", [], 'to "{}"')]
)
def test_the_documented_rule_delivers_merged_mail(tmp_path, agent, options, delivery):
    rule = re.search(rf"```text {agent}\n(.*?)```", (ROOT / "docs/daemon.md").read_text(), re.DOTALL)[1]
    rules = tmp_path / "rules"
    rules.touch(0o600)
    rule = rule.replace("/opt/danraku/bin", str(Path(sys.executable).parent))
    rules.write_text(rule + delivery.format(tmp_path / "inbox") + "\n")
    with open(ROOT / "examples/question.eml", "rb") as mail:
        subprocess.run([program(agent), *options, rules], stdin=mail, check=True)
    assert b"\nX-Danraku-Rewritten: yes\n" in (tmp_path / "inbox").read_bytes()
