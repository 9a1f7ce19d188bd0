"""A test that lacks what it needs skips with the reason. Where CI is set it fails, so that none is skipped unseen."""

import os
import shutil

import pytest

LONG = bool(os.environ.get("DANRAKU_LONG"))


def require(found, what):
    return found or (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


def program(name, package=None):
    path = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
    return require(path, f"{name} (apt install {package or name})")
