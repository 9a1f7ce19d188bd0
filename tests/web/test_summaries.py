import threading

import pytest

from danraku.errors import TemporaryError
from danraku.knowledge import overview
from danraku.web import summaries
from tests.knowledge.mails import LIST, QUESTION, ingest


def test_a_slow_summary_is_made_once_and_the_former_one_is_shown_meanwhile(store, monkeypatch):
    kept, may_end, calls = summaries.Summaries(store), threading.Event(), []
    monkeypatch.setattr(summaries, "_REST_PER_SECOND", 0)
    before = kept.mail_by_day_and_list()
    monkeypatch.setattr(overview, "mail_by_day", lambda store: calls.append(may_end.wait(60)))
    assert kept.mail_by_day_and_list() is before
    ingest(store, QUESTION)
    assert kept.mail_by_day_and_list() is kept.mail_by_day_and_list() is before
    may_end.set()
    monkeypatch.setattr(summaries, "_PATIENCE", 60)
    assert (kept.mail_by_day_and_list()[1][LIST], calls) == (1, [True])


def test_a_failure_is_not_kept(store, monkeypatch):
    def locked(store):
        raise TemporaryError("locked")

    kept = summaries.Summaries(store)
    with monkeypatch.context() as patch, pytest.raises(TemporaryError):
        patch.setattr(overview, "mail_by_day", locked)
        kept.mail_by_day_and_list()
    assert sum(kept.mail_by_day_and_list()[0].values()) == 46
