import asyncio
import os
import sys
from pathlib import Path

import httpx
import pytest
from mcp import Client, StdioServerParameters

from danraku.errors import ConfigError
from danraku.knowledge import forget
from danraku.knowledge.reads import Filter
from danraku.knowledge.schema import embeddings
from danraku.knowledge.search.searcher import Searcher
from danraku.knowledge.sql import all_rows
from tests.cli.running import run
from tests.knowledge.mails import deliver, ingest
from tests.search.archive import ARCHIVE, found, names, thread
from tests.search.encoder import sentence_transformers as library
from tests.web.serving import serving

pytestmark = pytest.mark.usefixtures("scripted")


@pytest.fixture(autouse=True)
def encoder(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", library)
    monkeypatch.setenv("PYTHONPATH", str(Path(library.__file__).parent), prepend=os.pathsep)


def test_a_question_in_another_language_is_found_by_its_meaning(store):
    ingest(store, *ARCHIVE)
    searcher = Searcher(store, "any")
    assert (found(store, "meeting"), names(searcher.search("meeting"))) == ([], ["room"])
    assert searcher.search("meeting", Filter(["open"])) == searcher.search("penguins") == []
    assert names(searcher.search("getFileName")) == ["macro"]


def test_an_entry_is_encoded_once_and_its_vector_is_forgotten_with_it(store):
    searcher = Searcher(store, "any")
    assert searcher.search("印刷") == []
    deliver(store, *thread("printer", "Paper jam", "Why does my printer jam?"))
    assert names(searcher.search("印刷")) == ["printer"]
    library.encoded.clear()
    assert names(Searcher(store, "any").search("印刷")) == ["printer"]
    assert not any("jam" in text for text in library.encoded)
    Searcher(store, "another").search("印刷")
    assert any("jam" in text for text in library.encoded)
    forget.forget(store, names=["q-printer@example.org"])
    with store.reading() as connection:
        assert (searcher.search("印刷"), list(all_rows(connection, embeddings))) == ([], [])


def test_what_is_missing_is_named(other, monkeypatch):
    with pytest.raises(ConfigError, match=r"^encoder missing: no such model$"):
        Searcher(other, "missing")
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(ConfigError, match=r"pip install .+\[semantic\]"):
        Searcher(other, "any")


def test_ask_web_and_mcp_take_the_option(other):
    ingest(other, *ARCHIVE)
    assert "1. 会議室の予約" in run("ask", "--db", other.path, "--semantic", "meeting").stdout.decode()
    with serving(other.path, "--semantic") as url:
        assert names(httpx.get(f"{url}/api/ask?q=meeting", trust_env=False).json()["hits"]) == ["room"]
        assert "会議室の予約" in httpx.get(f"{url}/?q=meeting", trust_env=False).text

    async def by_mcp():
        arguments = ["-m", "danraku", "mcp", "--db", str(other.path), "--semantic"]
        async with Client(
            StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        ) as client:
            return (await client.call_tool("search", {"query": "meeting"})).structured_content["hits"]

    assert [hit["subject"] for hit in asyncio.run(by_mcp())] == ["会議室の予約"]
