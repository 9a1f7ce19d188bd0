import shutil

import pytest

from danraku.knowledge.bulk import Bulk
from danraku.knowledge.consistency import faults
from danraku.knowledge.store import Store
from danraku.mail.inputs import read_inputs
from tests.knowledge.mails import normalizer
from tests.web.serving import EXAMPLES, client_of


@pytest.fixture(scope="session")
def archive(tmp_path_factory):
    """The example archive as a knowledge base. Not to be changed."""
    path = tmp_path_factory.mktemp("archive") / "kb.db"
    with Store(path, create=True) as store:
        Bulk(store, normalizer()).ingest(read_inputs([str(EXAMPLES / "archive.mbox")]))
    return path


@pytest.fixture
def store(archive, tmp_path):
    with Store(shutil.copy(archive, tmp_path / "kb.db")) as opened:
        yield opened
        assert list(faults(opened)) == []


@pytest.fixture
def client(store):
    with client_of(store) as opened:
        yield opened
