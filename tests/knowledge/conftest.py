import pytest

from danraku.knowledge import refresh
from danraku.knowledge.consistency import faults
from danraku.knowledge.store import Store
from tests.knowledge import script
from tests.postgres import db, postgres, postgres_url  # noqa: F401


@pytest.fixture
def store(db):  # noqa: F811
    """On each kind of database. Whatever a test does, the store must be whole afterwards."""
    with Store(db, create=True) as opened:
        yield opened
        assert list(faults(opened)) == []


@pytest.fixture
def other(tmp_path):
    """A second store to compare with."""
    with Store(tmp_path / "other.db", create=True) as opened:
        yield opened
        assert list(faults(opened)) == []


@pytest.fixture
def scripted(monkeypatch):
    monkeypatch.setattr(refresh, "read_threads", script.read_threads)
