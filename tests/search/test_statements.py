import pytest

from danraku.knowledge import reads
from tests.knowledge.mails import ingest, mail
from tests.search.archive import thread

pytestmark = pytest.mark.usefixtures("scripted")

BRIEF = "プリンタドライバの両面印刷を無効にしてください。"
DETAILED = "プリンタドライバの詳細設定で両面印刷を無効にしてください。"
ELSE = "用紙トレイのローラーを掃除すると直ることがあります。"


def statements(store, *answers, more=()):
    ingest(store, *thread("print", "印刷が止まる", "印刷が途中で止まります。どうすれば直りますか。", *answers), *more)
    (entry,) = reads.entries(store)
    return [(each["text"], sorted(source[:2] for source in each["sources"])) for each in entry["statements"]]


def test_what_several_answers_say_stands_once_with_all_sources(store):
    assert statements(store, BRIEF + ELSE, "電源を入れ直してください。", BRIEF) == [(BRIEF, ["a0", "a2"])]


@pytest.mark.parametrize("answers", [(BRIEF, DETAILED), (DETAILED, BRIEF)])
def test_the_more_detailed_wording_wins(other, answers):
    assert statements(other, *answers) == [(DETAILED, ["a0", "a1"])]


@pytest.mark.parametrize(
    "answers",
    [
        (BRIEF, BRIEF.replace("無効", "有効")),
        (BRIEF + BRIEF, ELSE),
        (BRIEF + "試してみてください。", ELSE + "試してみてください。"),
    ],
    ids=["opposites", "one answer repeats itself", "no substance"],
)
def test_nothing_else_is_folded(other, answers):
    assert statements(other, *answers) == []


def test_an_answer_that_failed_is_no_source(other):
    failed = mail("f-print", "だめでした。", by="print", to=("q-print", "a1-print"), hour=5)
    assert statements(other, BRIEF, BRIEF, more=[failed]) == []
