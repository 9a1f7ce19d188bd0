"""The shipped models on plain threads, none of which they were fitted on."""

import pytest

from tests.dialogue.threads import DRIVER, DUPLEX, FIRMWARE, PRINTING, ROTATE, SCANNING, entry, read, verdicts

ENGLISH = ("ann", None, PRINTING), ("bob", 0, DUPLEX)
JAPANESE = ("佐藤 花子 <sato@example.org>", None, SCANNING), ("鈴木 一郎 <suzuki@example.org>", 0, ROTATE)
SATO, SUZUKI, TANAKA = JAPANESE[0][0], JAPANESE[1][0], "田中 <tanaka@example.org>"
SCANNER = {"subject": "スキャンの向き"}


def test_a_question_with_no_reply_is_open():
    question = entry(ENGLISH[0])
    assert (question.status, question.best, question.answers) == ("open", None, [])


@pytest.mark.parametrize("posts", [ENGLISH, JAPANESE])
def test_an_answer_without_a_verdict_is_the_best_but_unconfirmed(posts):
    question = entry(*posts)
    assert (question.status, question.best, verdicts(question)) == ("answered", 1, {1: None})


@pytest.mark.parametrize(
    ("posts", "last"),
    [
        (ENGLISH, ("ann", 1, "Thanks, that fixed it. All pages come out now.")),
        (ENGLISH, ("ann", 0, "Thank you, it works now!")),
        (ENGLISH, ("Ann <ann@home.example.net>", 1, "Thanks, that worked.")),
        (JAPANESE, (SATO, 1, "ありがとうございます。縦向きで保存できるようになりました。")),
        (JAPANESE, ("佐藤花子 <hanako@example.net>", 1, "解決しました。ありがとうございました。")),
    ],
)
def test_the_asker_confirms_an_answer(posts, last):
    reading = read(*posts, last)
    (question,) = reading.questions
    assert reading.acts == ["question", "answer", "solved"]
    assert (question.status, question.best, verdicts(question)) == ("solved", 1, {1: "solved"})


def test_a_bystander_cannot_confirm():
    question = entry(*ENGLISH, ("cy", 1, "Thanks, that worked."))
    assert (question.status, verdicts(question)) == ("answered", {1: None})


@pytest.mark.parametrize(
    ("posts", "last"),
    [
        (ENGLISH, ("ann", 1, "I turned it off, but that did not help. It still stops after one page.")),
        (JAPANESE, (SATO, 1, "試してみましたが、だめでした。やはり横向きのままです。")),
        (JAPANESE, (SATO, 1, "自動にしても解決しませんでした。")),
    ],
)
def test_an_answer_that_failed_is_not_the_best(posts, last):
    question = entry(*posts, last)
    assert (question.status, question.best, verdicts(question)) == ("open", None, {1: "failed"})


def test_the_answer_that_worked_comes_before_the_one_that_failed():
    question = entry(
        *JAPANESE,
        (SATO, 1, "試しましたが、変わりませんでした。"),
        (TANAKA, 2, DRIVER),
        (SATO, 3, "入れ替えたところ解決しました。ありがとうございました。"),
        **SCANNER,
    )
    assert [(answer.post, answer.confirmation) for answer in question.answers] == [(3, "solved"), (1, "failed")]
    assert (question.status, question.best) == ("solved", 3)


@pytest.mark.parametrize(
    "thanks", ["Thanks Bob, that worked.", f"> {DUPLEX}\n\nThanks, that worked."], ids=["name", "quote"]
)
def test_a_verdict_goes_to_the_answer_that_it_names_or_quotes_and_not_to_its_parent(thanks):
    question = entry(*ENGLISH, ("cy", 0, FIRMWARE), ("ann", 2, thanks))
    assert (question.best, verdicts(question)) == (1, {1: "solved", 2: None})


def test_one_post_gives_two_verdicts():
    both = "鈴木さんの方法ではだめでしたが、田中さんの方法で解決しました。ありがとうございました。"
    question = entry(*JAPANESE, (TANAKA, 0, DRIVER), (SATO, 0, both), **SCANNER)
    assert (question.best, verdicts(question)) == (2, {1: "failed", 2: "solved"})


def test_a_verdict_under_the_askers_own_post_still_finds_its_answer():
    question = entry(
        *ENGLISH, ("cy", 0, FIRMWARE), ("ann", 1, "I will try that tonight."), ("ann", 3, "It worked, thank you!")
    )
    assert verdicts(question) == {1: "solved", 2: None}


@pytest.mark.parametrize(
    "posts",
    [
        (ENGLISH[0], ("ann", 0, "I solved it myself: the spooler was full. Clearing the queue fixed the problem.")),
        (JAPANESE[0], (SATO, 0, "自己解決しました。原稿台の設定を「縦」に変更したところ、正しく保存できました。")),
    ],
)
def test_the_askers_own_solution_is_the_answer(posts):
    question = entry(*posts)
    assert (question.status, question.best, question.answers[0].by_asker) == ("solved", 1, True)


def test_an_own_solution_does_not_confirm_the_answer_that_failed():
    own = "その方法ではだめでしたが、自己解決しました。原因は古いドライバで、入れ替えたら直りました。"
    question = entry(*JAPANESE, (SATO, 1, own), **SCANNER)
    assert (question.best, verdicts(question)) == (2, {2: "solved", 1: "failed"})


@pytest.mark.parametrize(
    "posts",
    [
        (*ENGLISH, ("bob", 1, "Sorry, my mistake: the option is called booklet, not duplex.")),
        (*JAPANESE, (SUZUKI, 1, "すみません、訂正します。正しくは「原稿の向き」ではなく「回転」でした。")),
    ],
)
def test_a_correction_stays_with_the_answer(posts):
    answers = {answer.post: answer.superseded_by for answer in entry(*posts).answers}
    assert answers == {1: 2, 2: None}


def test_a_second_correction_supersedes_the_first():
    question = entry(
        *JAPANESE,
        (SUZUKI, 1, "すみません、間違えました。正しくは「回転」です。"),
        (SUZUKI, 1, "たびたびすみません、また訂正です。正しくは「自動回転」でした。"),
    )
    assert {answer.post: answer.superseded_by for answer in question.answers} == {1: 2, 2: 3, 3: None}


def test_a_withdrawn_answer_gives_way_to_another():
    withdrawal = "Sorry, I was wrong. Please ignore my last mail."
    question = entry(*ENGLISH, ("bob", 1, withdrawal), ("cy", 0, FIRMWARE))
    assert [(answer.post, answer.superseded_by) for answer in question.answers] == [(3, None), (1, 2), (2, None)]


def test_a_friendly_last_word_is_no_correction():
    question = entry(*ENGLISH, ("ann", 1, "Thanks, that worked."), ("bob", 2, "Glad to hear it."))
    assert [(answer.post, answer.superseded_by) for answer in question.answers] == [(1, None)]


@pytest.mark.parametrize(
    "posts",
    [
        (
            *ENGLISH,
            ("ann", 1, "Thanks, that worked. Another question: how can I print in colour?"),
            ("cy", 2, "You can choose the colour mode on the Quality tab."),
        ),
        (
            *JAPANESE,
            (
                SATO,
                1,
                "ありがとうございます、解決しました。\nもう一つ質問ですが、両面を一度に読み取る方法はありますか。",
            ),
            (TANAKA, 2, "給紙方法で「両面」を選べばできます。"),
        ),
    ],
)
def test_a_post_settles_one_question_and_asks_the_next(posts):
    first, second = read(*posts).questions
    assert (first.status, verdicts(first)) == ("solved", {1: "solved"})
    assert (second.post, second.best, second.status) == (2, 3, "answered")


def test_a_request_for_facts_is_no_answer_and_the_facts_are_details():
    question = entry(
        JAPANESE[0],
        (SUZUKI, 0, "お使いの機種とドライバのバージョンを教えていただけますか。"),
        (SATO, 1, "機種は S-200 で、ドライバのバージョンは 3.1 です。OS は Windows 11 です。"),
        **SCANNER,
    )
    assert (question.status, question.answers, question.details) == ("open", [], [2])


def test_a_question_needs_no_question_mark():
    subject = "通勤手当の変更について"
    question = entry(
        ("ann", None, subject),
        ("bob", 0, "引っ越した日から二週間以内に、変更届を人事課へ提出してください。翌月の給与から反映されます。"),
        subject=subject,
    )
    assert question.best == 1


@pytest.mark.parametrize(
    ("subject", "body", "reply"),
    [
        ("Release 4.0", "I am happy to announce release 4.0. It adds a new importer.", "Great work, thanks!"),
        ("勉強会のご案内", "来月10日に勉強会を開催します。ご都合のつく方はぜひご参加ください。", "参加します。"),
        ("午後は外出します", "午後は外出します", "了解しました。"),
    ],
)
def test_an_announcement_makes_no_entry(subject, body, reply):
    assert read(("ann", None, body), ("bob", 0, reply), subject=subject).questions == []


def test_automatic_mail_neither_asks_nor_answers_nor_changes_the_reading():
    automatic = "Auto-Submitted: auto-replied\n"
    assert read(("ann", None, PRINTING, automatic)).questions == []
    reading = read(ENGLISH[0], ("cy", 0, "I am away. You can try the help desk.", automatic), ("bob", 0, DUPLEX))
    assert reading.acts == ["question", "other", "answer"]
    assert verdicts(reading.questions[0]) == {2: None}


def test_a_reply_with_no_words_of_its_own_is_no_answer():
    assert entry(ENGLISH[0], ("bob", 0, "> " + PRINTING.replace("\n", "\n> "))).answers == []
