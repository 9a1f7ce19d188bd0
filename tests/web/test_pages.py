import json
from datetime import date

import pytest

from danraku.errors import TemporaryError
from danraku.knowledge import overview, reads, refresh
from danraku.web import chart
from tests.knowledge import script
from tests.knowledge.mails import add, id_of, ingest, mail
from tests.web.serving import entry_about, html, texts


@pytest.fixture
def scripted(monkeypatch):
    monkeypatch.setattr(refresh, "read_threads", script.read_threads)


def test_every_link_leads_somewhere(client):
    waiting, seen = ["/"], {"/"}
    while waiting:
        for link in html(client.get(waiting.pop())).css("a[href^='/']"):
            address = link.attributes["href"].partition("#")[0]
            if address not in seen and "lang=" not in address and "skip=2" not in address:
                seen.add(address)
                waiting.append(address)
    assert sum(address.startswith("/message/") and "?" not in address for address in seen) > 40


def test_the_language_follows_the_browser_until_one_is_chosen(client):
    def language(path="/", accepted="en"):
        return html(client.get(path, headers={"Accept-Language": accepted})).css_first("html").attributes["lang"]

    accepted = ("ja-JP,en;q=0.5", "de,en;q=0.8,ja;q=0.5", "fr", "", "*")
    assert [language(accepted=each) for each in accepted] == ["ja", "en", "en", "ja", "ja"]
    assert (language("/?lang=ja"), language("/overview")) == ("ja", "ja")


def test_the_confirmed_answer_is_first_and_a_corrected_one_says_so(client, store, scripted):
    question, wrong = mail("q"), mail("a1", "Press the red key.", by="bob", hour=1, to="q")
    fix = mail("c", "I meant the green key.", by="bob", hour=2, to="a1")
    good = mail("a2", "Use the <Print> menu.", by="eve", hour=3, to="q")
    ingest(store, question, wrong, fix, good, mail("t", "That did it.", hour=4, to="a2"))
    page = html(client.get(f"/entry/{id_of(question)}"))
    assert [answer.id for answer in page.css(".answer")] == [id_of(good), id_of(wrong), id_of(fix)]
    assert texts(page, ".answer .badge") == ["Confirmed to work", "Corrected by answer 3"]
    data = json.loads(page.css_first("script[type='application/ld+json']").text())
    assert (data["@type"], data["mainEntity"]["answerCount"]) == ("QAPage", 3)
    assert data["mainEntity"]["acceptedAnswer"]["text"] == "Use the &lt;Print&gt; menu."
    assert "red key" not in json.dumps(data)


def test_no_signature_address_or_phone_number_is_on_a_page_of_questions(client, store):
    pages = ["/", "/questions", "/faq", "/?q=お電話", "/?q=文字化け"]
    pages += [f"/{page}/{entry['id']}" for entry in reads.entries(store) for page in ("entry", "thread")]
    shown = "".join(client.get(path).text for path in pages)
    assert "[email]" in shown
    assert "[phone]" in shown
    assert not [private for private in ("@example.", "@files.", "03-5550", "株式会社") if private in shown]


def test_the_unanswered_and_the_most_asked_are_listed(client):
    assert "Thumbnails for HEIC photos" in texts(html(client.get("/questions?status=open")), ".rows h2")
    assert "アップロード" in texts(html(client.get("/faq")), ".rows h2")[0]


def test_a_long_thread_and_a_long_mail_come_in_pages(client, store, scripted):
    question = mail("q", "\n\n".join(f"Step {number} fails with an error." for number in range(300)))
    answers = [mail(f"a{n}", f"Try tray {n}.", by="bob", hour=n, to="q") for n in range(1, 41)]
    ingest(store, question, *answers)
    for address, selector, sizes in [
        (f"/entry/{id_of(question)}", ".answer", [30, 10]),
        (f"/thread/{id_of(question)}", "article", [30, 11]),
        (f"/message/{id_of(question)}", "input[name=line]", [200, 100]),
    ]:
        first = html(client.get(address))
        second = html(client.get(first.css_first("[rel=next]").attributes["href"]))
        assert ([len(page.css(selector)) for page in (first, second)], second.css("[rel=next]")) == (sizes, [])
    assert html(client.get(f"/thread/{id_of(answers[-1])}")).css(f'[id="{id_of(answers[-1])}"]')


def test_the_overview_shows_what_waits_and_what_was_set_aside(client, store):
    ingest(store, mail("huge", "a\n" * 250_000), problems=[])
    add(store, mail("waiting"))
    page = html(client.get("/overview"))
    figures = dict(zip(texts(page, "dt"), (text.split()[0] for text in texts(page, "dd")), strict=True))
    assert (figures["Messages"], figures["Backlog"], figures["Set aside"]) == ("46", "1", "1")
    assert "200,000 lines" in page.text()
    assert sum(int(text.split()[-1]) for text in texts(page, ".chart title")) == 46


def test_a_wrong_clock_does_not_empty_the_charts():
    days = chart.plausible({date(1970, 1, 1): 1, date(2020, 12, 31): 2, date(2021, 6, 1): 3, date(9999, 1, 1): 4})
    assert chart.by_day(days, None)[-1][:2] == ("2021-06-01", 3)
    assert chart.by_day(days, date.min)[-1][:2] == ("2020-12-31", 2)
    assert [bar.value for bar in chart.by_month(days)] == [2, 0, 0, 0, 0, 0, 3]


def test_errors_are_pages_with_the_cause(client, store, monkeypatch, caplog):
    for path, status, cause in [
        ("/entry/nothing", 404, "no entry has the id nothing"),
        (f"/thread/{entry_about(store, '2GB')['id']}?page=2", 404, "a page 2"),
        ("/questions?page=0", 422, "page: Input should be greater"),
        ("/overview?until=soon", 422, "until"),
    ]:
        answer = client.get(path)
        assert (answer.status_code, cause in answer.text, "<h1>" in answer.text) == (status, True, True)

    def locked(store):
        raise TemporaryError("/srv/secret.db: database is locked")

    monkeypatch.setattr(overview, "counts", locked)
    answer = client.get("/overview")
    assert (answer.status_code, "secret" in answer.text, "secret" in caplog.text) == (503, False, True)
