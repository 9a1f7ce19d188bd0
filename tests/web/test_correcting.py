import pytest

from danraku.knowledge import reads, review
from danraku.knowledge.bulk import Bulk
from danraku.models.break_features import Evidence
from danraku.web.reasons import japanese
from tests.knowledge.mails import normalizer
from tests.web.serving import entry_about, html, texts


def press(client, page, selector, **more):
    """Sends the form of a button, as a browser would."""
    form = button = page.css_first(selector)
    while form.tag != "form":
        form = form.parent
    fields = {each.attributes["name"]: each.attributes["value"] for each in form.css("input[type=hidden]")}
    return html(client.post(form.attributes["action"], data=fields | {"change": button.attributes["value"]} | more))


def test_agreeing_is_stored_and_moves_on_until_nothing_is_left(client, store):
    doubt = review.doubts(store, "break", limit=1)[0]
    judged = next(each for each in reads.message(store, doubt.id)["breaks"] if each["line"] == doubt.line)
    page = press(client, html(client.get("/review?kind=break")), "[aria-keyshortcuts=Y]")
    assert review.decisions(store, doubt.id).lines.joined == {doubt.line: judged["joined"]}
    press(client, page, "[aria-keyshortcuts=U]")
    assert review.doubts(store, "break", limit=1) == [doubt]
    for kind in ("best_answer", "duplicate"):
        page = html(client.get(f"/review?kind={kind}"))
        for _ in review.doubts(store, kind, limit=100):
            page = press(client, page, "[aria-keyshortcuts=Y]")
        assert texts(page, ".empty") == ["Nothing waits for review."]


def test_a_flipped_break_shows_at_once_and_survives_reprocess(client, store):
    id = entry_about(store, "2GB")["id"]
    page = html(client.get(f"/message/{id}"))
    paragraphs = len(page.css("#after .paragraph"))
    assert len(press(client, page, '[value="break:5:no"]').css("#after .paragraph")) == paragraphs + 1
    Bulk(store, normalizer()).reprocess()
    page = html(client.get(f"/message/{id}"))
    assert "Keep apart Reviewed" in texts(page, '[data-line="5"]')[0]
    assert len(press(client, page, '[value="break:5:"]').css("#after .paragraph")) == paragraphs


def test_a_zone_reaches_the_entry(client, store):
    id = entry_about(store, "2GB")["id"]
    page = press(client, html(client.get(f"/message/{id}")), '[value="zone::signature"]', line=["3"])
    assert "社内のファイル共有" not in reads.entry(store, id)["question"]
    press(client, page, '[value="zone::"]', line=["3"])
    assert "社内のファイル共有" in reads.entry(store, id)["question"]


def test_any_reply_can_become_the_best_answer(client, store):
    id = entry_about(store, "2GB")["id"]
    last = reads.thread(store, id)[-1]["id"]
    page = press(client, html(client.get(f"/thread/{id}")), f'[value="best_answer::{last}"]')
    assert page.css_first(".answer.best").id == last


def test_a_duplicate_is_undone_from_either_side(client, store):
    first, second = (entry_about(store, words)["id"] for words in ("2GB", "LDAP"))
    review.judge_duplicate(store, first, second, True)
    assert html(client.get(f"/entry/{second}")).css_first(f'#duplicates a[href="/entry/{first}"]')
    page = press(client, html(client.get(f"/entry/{first}")), f'[value="duplicate:{second}:no"]')
    assert not page.css(f'a[href="/entry/{second}"]')
    assert reads.entry(store, second)["duplicate_of"] == []


@pytest.mark.parametrize(
    ("fields", "status", "cause"),
    [
        ({"change": ""}, 400, "KIND:TARGET:VALUE"),
        ({"change": "colour:1:red"}, 400, "unknown change"),
        ({"change": "break:five:yes"}, 400, "no line number"),
        ({"change": "break:4:yes"}, 400, "no break above line 4"),
        ({"change": "zone::prose"}, 400, "no line is selected"),
        ({"change": "zone::poem", "line": "3"}, 400, "unknown zone"),
        ({"change": "best_answer::none", "id": "0\0"}, 404, "no entry has the id"),
        ({"change": "best_answer::none", "back": "//example.org/"}, 400, "a path on this server"),
        ({"change": "best_answer::none", "back": "/\\example.org"}, 400, "a path on this server"),
        ({"change": "best_answer::none", "more": "x" * 70_000}, 413, "form size limit"),
    ],
)
def test_a_bad_correction_names_its_cause_and_changes_nothing(client, store, fields, status, cause):
    answer = client.post("/correct", data={"id": entry_about(store, "2GB")["id"]} | fields)
    assert (answer.status_code, cause in answer.text) == (status, True)
    assert not list(review.corrected_messages(store))


def test_review_gives_the_reasons_in_either_language(client):
    english, translated = (texts(html(client.get(f"/review?kind=break&lang={x}")), ".reasons li") for x in ("en", "ja"))
    assert len(english) == len(translated) > 0
    for evidence in Evidence:
        reason = evidence.value.format(opening="So", ending="it.", above="prose", below="code")
        assert japanese(reason) != reason
