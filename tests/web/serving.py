"""The application in this process, and the real `danraku web` in its own, on a free loopback port."""

import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from fastapi.testclient import TestClient
from selectolax.lexbor import LexborHTMLParser

from danraku.knowledge import reads
from danraku.knowledge.search.searcher import Searcher
from danraku.web.app import create_app
from danraku.web.guard import Access
from tests.knowledge.mails import normalizer

EXAMPLES = Path(__file__).parents[2] / "examples"
TOKEN = "a-token-for-the-tests"


@contextmanager
def serving(db, *options):
    command = [sys.executable, "-m", "danraku", "web", "--db", str(db), "--listen", "127.0.0.1:0", *map(str, options)]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    try:
        first = process.stderr.readline()
        assert "serving" in first, first
        yield re.search(r"http://\S+(?=/)", first)[0]
    finally:
        process.terminate()
        log = process.communicate(timeout=60)[1]
    assert (process.returncode, log) == (0, "")


def client_of(store, **access):
    app = create_app(store, normalizer(), Searcher(store), Access(**access))
    return TestClient(app, base_url="http://localhost:8650", headers={"Accept-Language": "en"})


def html(response):
    assert response.status_code == 200, response.text
    return LexborHTMLParser(response.text)


def texts(page, selector):
    return [" ".join(node.text().split()) for node in page.css(selector)]


def entry_about(store, words):
    """The oldest entry with these words in its subject."""
    return [entry for entry in reads.entries(store, limit=1000) if words in entry["subject"]][-1]
