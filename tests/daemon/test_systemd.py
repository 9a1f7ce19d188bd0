import re
import subprocess

import pytest

from tests.daemon.harness import ROOT
from tests.requirements import program

UNITS = sorted((ROOT / "systemd").glob("*.service"))


def analyze(*arguments):
    return subprocess.run([program("systemd-analyze", "systemd"), *arguments], capture_output=True, text=True)


@pytest.mark.parametrize("unit", UNITS, ids=lambda unit: unit.name)
def test_the_unit_is_valid_and_hardened(unit):
    verified = analyze("verify", "--recursive-errors=no", unit)
    assert (verified.returncode, verified.stderr) == (0, "")
    exposure = re.search(r"exposure level for \S+ ([\d.]+)", analyze("security", "--offline=yes", unit).stdout)
    assert float(exposure[1]) <= 2.0
