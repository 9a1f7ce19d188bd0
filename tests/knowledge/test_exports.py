from datetime import date, timedelta
from functools import partial

import pytest

from danraku.errors import UsageError
from danraku.knowledge import bulk, changes, forget, overview, reads, review
from danraku.knowledge.markdown_export import sections
from tests.knowledge.mails import (
    ANSWER,
    LIST,
    QUESTION,
    START,
    THANKS,
    apply,
    deliver,
    id_of,
    ingest,
    mail,
    normalizer,
)

pytestmark = pytest.mark.usefixtures("scripted")


def test_an_entry_has_the_question_its_details_and_its_answers_best_first(store):
    wrong = mail("a0", "Please restart the computer and try again.", by="cy", hour=0.5, to="q")
    detail = mail("d", "It is a network printer on the second floor.", hour=0.7, to="q")
    correction = mail("c", "Sorry, I meant that you should restart the printer.", by="cy", hour=3, to="a0")
    ingest(
        store, QUESTION, wrong, detail, ANSWER, THANKS, correction, mail("news", "Version 2 is out.", subject="News")
    )
    (entry,) = changes.entries(store)
    assert (entry["id"], entry["message_id"], entry["list_id"]) == (id_of(QUESTION), "q@example.org", LIST)
    assert entry["key_sentence"] in entry["key_paragraph"] in entry["question"]
    assert [each["text"] for each in entry["details"]] == ["It is a network printer on the second floor."]
    assert [(each["message_id"], each["confirmation"], each["superseded_by"]) for each in entry["answers"]] == [
        ("a@example.org", "solved", None),
        ("a0@example.org", None, "c@example.org"),
        ("c@example.org", None, None),
    ]
    assert (entry["best_answer"], entry["status"], entry["duplicate_of"]) == ("a@example.org", "solved", [])


def test_entries_and_chunks_hold_no_signature_address_or_number_unless_asked(store):
    signed = "Why does the mail that I send to boss@example.org bounce?\n\n-- \nAnn Smith\nExample Corp."
    reply = (
        "".join(f"> {line}\n" for line in signed.split("\n")) + "\nYou should call the desk on 03-1234-5678 and ask."
    )
    ingest(store, mail("q", signed, subject="Mail to boss@example.org"), mail("a", reply, by="bob", to="q"))
    for export in (changes.entries, changes.chunks, lambda store, mask: sections(store, "qa", (), (), mask, 1000)):
        hidden, shown = (str(list(export(store, mask=mask))) for mask in (True, False))
        assert "boss@" not in hidden and "5678" not in hidden
        assert "boss@" in shown and "5678" in shown
        assert "Smith" not in shown


def test_code_is_not_masked(store):
    answer = mail("a", "Run this command:\n\ngit config user.email ann@example.org", by="bob", to="q")
    ingest(store, QUESTION, answer)
    review.correct_message(store, normalizer(), id_of(answer), zones={3: "code"})
    assert reads.entry(store, id_of(QUESTION))["answers"][0]["text"].endswith("ann@example.org")


def test_following_the_cursor_gives_the_same_as_a_new_export(store, monkeypatch):
    monkeypatch.setattr(changes, "_PAGE", 2)
    long = mail("a1", "Open the settings of the driver. " * 8, by="cy", hour=3, to="q")
    exports = [
        changes.messages,
        changes.entries,
        partial(changes.entries, statuses=["open"]),
        partial(changes.chunks, max_chars=40),
        partial(changes.chunks, max_chars=90, statuses=["answered"], mask=False),
    ]
    copies, cursors = [{} for _ in exports], [None] * len(exports)
    for step in (
        lambda: deliver(store, QUESTION, mail("q2", subject="Fonts")),
        lambda: deliver(store, ANSWER, long),
        lambda: deliver(store, THANKS, mail("c", "No, do not do that.", by="cy", hour=4, to="a1")),
        lambda: review.correct_message(store, normalizer(), id_of(ANSWER), zones={1: "signature"}),
        lambda: forget.forget(store, senders=["cy@example.org"]),
        lambda: forget.forget(store, names=["q@example.org"]),
    ):
        step()
        for number, export in enumerate(exports):
            # One row at a time, as a reader does that is stopped again and again.
            while row := next(export(store, cursors[number]), None):
                assert row["cursor"] > (cursors[number] or 0)
                apply([row], copies[number])
                cursors[number] = row["cursor"]
            assert copies[number] == apply(export(store))
    assert not any("deleted" in row for export in exports for row in export(store))


def test_a_forgotten_message_comes_as_a_deletion(store):
    deliver(store, QUESTION)
    before = changes.head(store)
    forget.forget(store, names=[id_of(QUESTION)])
    for export in (changes.messages, changes.entries):
        (row,) = export(store, before)
        assert row == {"id": id_of(QUESTION), "deleted": True, "cursor": row["cursor"]}


def test_what_goes_during_an_export_comes_as_a_deletion(store, monkeypatch):
    monkeypatch.setattr(changes, "_PAGE", 1)
    deliver(store, QUESTION, ANSWER)
    rows = changes.messages(store)
    copy = apply([next(rows)])
    forget.forget(store, names=[id_of(QUESTION)])
    assert set(apply(rows, copy)) == {id_of(ANSWER)}


def test_nothing_new_moves_no_cursor(store):
    ingest(store, QUESTION, ANSWER)
    before = changes.head(store)
    ingest(store, ANSWER, b"Received: from relay\n" + QUESTION)
    bulk.Bulk(store, normalizer()).reprocess()
    assert changes.head(store) == before


def test_a_cursor_of_another_database_is_refused(store):
    with pytest.raises(UsageError, match="cursor 5 is not of"):
        next(changes.messages(store, 5))


def test_named_cursors_are_kept_apart(store):
    changes.save_cursor(store, "outbox", 3)
    changes.save_cursor(store, "outbox", 4)
    assert (changes.saved_cursor(store, "outbox"), changes.saved_cursor(store, "webhook")) == (4, None)


def test_the_url_comes_from_archived_at_or_the_template(store):
    ingest(
        store, b"Archived-At: <https://example.org/1>\n" + QUESTION, mail("a/b?", by="bob", to="q"), mail(None, to="q")
    )
    before = changes.head(store)
    bulk.set_url_template(store, "https://example.org/{list}/{message_id}")
    ingest(store)
    entry = apply(changes.entries(store, before))[id_of(QUESTION)]
    assert entry["url"] == "https://example.org/1"
    assert entry["answers"][0]["url"] == "https://example.org/users/a%2Fb%3F@example.org"
    assert [row["url"] for row in changes.messages(store) if not row["message_id"]] == [None]


@pytest.mark.parametrize("template", ["javascript:{id}", "https://e.org/", "https://e.org/{id.x}", "https://e.org/{"])
def test_a_bad_template_is_refused(other, template):
    with pytest.raises(UsageError, match="URL template"):
        bulk.set_url_template(other, template)


def test_the_faq_shows_mail_as_text_and_marks_a_corrected_answer(store):
    hostile = mail("a", "Please see <script>x</script> and ![this](http://example.org/i.png) now.", by="bob", to="q")
    link = b"Archived-At: <https://example.org/a)[b](javascript:x)>\n"
    ingest(store, link + QUESTION, hostile, mail("c", "Sorry, that was wrong.", by="bob", hour=2, to="a"))
    review.correct_message(store, normalizer(), id_of(hostile), zones={1: "prose"})
    faq = "".join(sections(store, "qa", (), (), True, 1000))
    assert faq.startswith("# FAQ\n\n## Printing\n\nanswered · users.example.org · 2024-04-01 · [source](https://")
    assert "<script>" not in faq and "![this]" not in faq and "](javascript" not in faq
    assert faq.index("corrected by answer 2") < faq.index("### Answer 2") < faq.index("that was wrong")


def test_the_reads_of_a_page(store):
    later = mail("q2", subject="Fonts", hour=48, list_id="fonts.example.org")
    ingest(store, QUESTION, ANSWER, later, mail("q3", subject="Undated", hour=None))

    def names(**conditions):
        which = reads.Filter(**conditions)
        found = [entry["message_id"].partition("@")[0] for entry in reads.entries(store, which)]
        assert reads.count_entries(store, which) == len(found)
        return found

    assert names() == ["q2", "q", "q3"]
    assert names(statuses=["open"]) == ["q2", "q3"]
    assert names(lists=["Fonts.example.org"]) == names(after=START + timedelta(days=1)) == ["q2"]
    assert names(before=START + timedelta(days=1)) == ["q"]
    assert [each["id"] for each in reads.find_messages(store, "<a@example.org>")] == [id_of(ANSWER)]
    assert overview.mail_by_day(store) == {date(2024, 4, 1): 2, date(2024, 4, 3): 1}
    assert overview.mail_by_list(store) == {"fonts.example.org": 1, LIST: 3}
    assert overview.counts(store).share_answered == 1 / 3
    for odd in ("nothing", "\0\udc80'"):
        assert (reads.message(store, odd), reads.entry(store, odd), reads.thread(store, odd)) == (None, None, [])
