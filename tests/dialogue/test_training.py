import numpy as np

from danraku.knowledge.dialogue import Answer, Question, ThreadReading, read_threads
from danraku.knowledge.dialogue.turns import turns_of
from danraku.knowledge.posts import build_threads
from danraku.mail.message import Message
from danraku.models.dialogue.model import DialogueModel, shipped_model
from danraku.models.dialogue.purposes import PURPOSES, purpose_table, sentences_of
from danraku.training.corpus import OWN_LABELS, records_of
from danraku.training.dialogue import fitting
from danraku.training.dialogue.data import Thread
from danraku.training.dialogue.purposes import UNKNOWN, labelled_purposes
from danraku.training.dialogue.scoring import score_groups
from danraku.training.labels import Example
from danraku.training.written import read_written


def short_threads():
    examples = list(read_written(OWN_LABELS / "dialogue" / "short-threads.txt"))
    labels = {example.message.id: example.label for example in examples}
    return [
        Thread(posts, [labels[post.record["id"]] for post in posts], "ja-sakura", "train", True)
        for posts in build_threads(records_of(examples))
    ]


def test_a_fitted_model_learns_its_labels_and_survives_saving(tmp_path, monkeypatch):
    threads = short_threads()
    lessons = fitting.Lessons(threads)
    names, rows = lessons.names, range(len(lessons.names))
    # The real labels of follow-ups name mail of the corpus.
    pairs = {names[row]: (names[lessons.forest.own_previous[row]], row % 2 == 0) for row in rows}
    monkeypatch.setattr(fitting, "follow_ups", lambda: pairs)
    monkeypatch.setattr(fitting, "next_questions", lambda: {names[row]: row % 9 == 0 for row in rows})
    model = fitting.fit(lessons)
    model.save(tmp_path / "dialogue.npz")
    posts = [thread.posts for thread in threads]
    readings = read_threads(posts, DialogueModel.load(tmp_path / "dialogue.npz"))
    assert readings == read_threads(posts, model)
    assert score_groups(threads, readings)["Japanese, all"]["act_accuracy"].value > 0.8


def test_a_sentence_has_the_purpose_of_the_line_on_which_it_ends():
    (record,) = records_of([Example(Message("I run version 2 and\nit stops at once.\nHow can I start it?\n"), {}, "")])
    (turn,) = turns_of(build_threads([record])[0]).values()
    found = labelled_purposes(record, {"purposes": {1: "B", 2: "S", 3: "Q"}}, turn)
    assert [PURPOSES[each] for each in found] == ["S", "Q"]
    assert labelled_purposes(record, {}, turn).tolist() == [UNKNOWN] * 2


def test_the_shipped_network_tells_what_sentences_do():
    texts = {
        "S": "保存すると落ちてしまいます。",
        "A": "設定ファイルを消してみてください。",
        "F": "修正してコミットしました。",
    }
    records = records_of([Example(Message(f"{text}\n", id=name), {}, "") for name, text in texts.items()])
    turns = [turns_of(build_threads([record])[0])[0] for record in records]
    table = purpose_table(shipped_model().purposes, sentences_of(turns, np.array([0, 3, 3])))
    assert [PURPOSES[each] for each in table[:, : len(PURPOSES)].argmax(axis=1)] == list(texts)


def test_a_missed_question_counts_as_one_with_no_best_answer():
    threads = short_threads()
    answered = [each for each in threads if each.labels[0].get("best_answer") == each.labels[-1]["message_id"]][:2]
    unanswered = next(each for each in threads if each.labels[0].get("best_answer", "") is None)
    chosen = [*answered, unanswered]
    readings = [ThreadReading(["other"] * len(each.posts), []) for each in chosen]
    last = len(answered[0].posts) - 1
    readings[0].questions.append(Question(0, [Answer(last)], best=last))
    scores = {name: score.value for name, score in score_groups(chosen, readings)["Japanese, all"].items()}
    assert (scores["questions_found"], scores["best_answer_accuracy"], scores["unanswered_accuracy"]) == (1 / 3, 0.5, 1)
