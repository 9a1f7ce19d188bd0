import asyncio
import json
import time
from contextlib import ExitStack
from operator import itemgetter

import pytest

import danraku
from danraku.errors import LimitError
from danraku.knowledge import overview
from danraku.web.pasting import MOST_WAITING, Pasting
from tests.knowledge.mails import normalizer
from tests.web.serving import EXAMPLES, html, texts

MAIL = (EXAMPLES / "question.eml").read_bytes()
BODY = MAIL.decode().partition("\n\n")[2]


def test_a_mail_gives_the_same_however_it_comes_and_is_not_stored(client, store):
    before, record = overview.counts(store), danraku.normalize(MAIL)
    assert client.post("/api/normalize", content=MAIL).json() == json.loads(json.dumps(record))
    windows = b"\xef\xbb\xbf" + MAIL.replace(b"\n", b"\r\n")
    saved = b"From a@example.jp Thu Jun 12 07:07:13 2025\n" + MAIL
    for data in (windows, saved, MAIL.decode().encode("utf-16"), BODY.encode(), BODY.encode("cp932")):
        assert client.post("/api/normalize", content=data).json()["text"] == record["text"]
    pages = [
        html(client.post("/paste", files={"file": ("question.eml", MAIL)})),
        html(client.post("/paste", data={"text": MAIL.decode().replace("\n", "\r\n")}, files={"file": ("", b"")})),
        html(client.post("/paste", data={"text": BODY})),
    ]
    for page in pages:
        assert "".join(texts(page, "#after .text")[0].split()) == "".join(record["text"].split())
        assert len(page.css(".break")) == len(record["breaks"])
    assert overview.counts(store) == before


def test_what_is_no_mail_or_too_much_is_refused_with_the_cause(client):
    for data, status, cause in [
        (b" \n", 400, "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", 400, "neither an .eml file nor text"),
        ((EXAMPLES / "archive.mbox").read_bytes(), 400, "several mails"),
        (b"a\n" * 300_000, 413, "200,000 lines"),
    ]:
        for answer in (client.post("/api/normalize", content=data), client.post("/paste", files={"file": data})):
            assert (answer.status_code, cause in answer.text) == (status, True)
    for path in ("/api/normalize", "/paste"):
        announced = client.post(path, content=b"x", headers={"Content-Length": "50000001"})
        assert (announced.status_code, "limit of 50 MB" in announced.text) == (413, True)
    assert client.post("/api/normalize", content=(b"x" * 1_000_000 for _ in range(51))).status_code == 413
    damaged = client.post("/paste", content=b"x", headers={"Content-Type": "multipart/form-data; boundary=b"})
    assert damaged.status_code == 400


def test_a_long_paste_shows_its_beginning(client):
    page = html(client.post("/paste", data={"text": "これは長いメールの一行です。\n\n" * 1000}))
    assert (len(page.css(".block")), "only its beginning" in page.text()) == (200, True)


def test_a_full_queue_turns_pastes_away_but_not_pages(client):
    with ExitStack() as places:
        for _ in range(MOST_WAITING):
            places.enter_context(client.app.app.state.site.pasting.place())
        refused = client.post("/api/normalize", content=MAIL)
        assert (refused.status_code, refused.headers["Retry-After"]) == (429, "5")
        assert client.get("/overview").status_code == 200


def stall(record):
    time.sleep(600)


def test_a_stalled_mail_holds_up_no_other_and_ends_at_the_deadline():
    async def scenario():
        pasting = Pasting(normalizer(), deadline=2)
        await asyncio.gather(*(pasting.analyse(MAIL, itemgetter("id")) for _ in range(2)))  # Both workers start.
        stalled = asyncio.create_task(pasting.analyse(MAIL, stall))
        await asyncio.sleep(0)
        assert await pasting.analyse(MAIL, itemgetter("topic")) == "バックアップが止まる"
        assert not stalled.done()
        with pytest.raises(LimitError, match="time limit of 2 s"):
            await stalled
        assert await pasting.analyse(MAIL, itemgetter("language")) == "ja"
        pasting.close()

    asyncio.run(scenario())
