import pytest

from danraku.knowledge import refresh
from danraku.knowledge.store import Store
from tests.knowledge import script
from tests.knowledge.conftest import db, other, postgres, postgres_url, scripted, store  # noqa: F401
from tests.knowledge.mails import ingest
from tests.search.archive import ARCHIVE


@pytest.fixture(scope="session", params=["sqlite", "postgresql"])
def archive(request, tmp_path_factory):
    """On each kind of database. Not to be changed."""
    if request.param == "sqlite":
        location = tmp_path_factory.mktemp("search") / "kb.db"
    else:
        location = request.getfixturevalue("postgres").new_database()
    with Store(location, create=True) as opened:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(refresh, "read_threads", script.read_threads)
            ingest(opened, *ARCHIVE)
        yield opened
