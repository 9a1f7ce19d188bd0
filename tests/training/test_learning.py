import dataclasses
from random import Random

import numpy as np
import pytest

from danraku.filters.pipeline import Normalizer
from danraku.filters.record import CONTENT
from danraku.mail.message import Message
from danraku.models.arrays import changes
from danraku.models.network import Context, around
from danraku.models.text_model import TextModel
from danraku.training import fitting
from danraku.training.averaging import averaged
from danraku.training.corpus import formulas, records_of, written
from danraku.training.dressing import Wardrobe, pare, split_further
from danraku.training.labels import Example, marked_lines
from danraku.training.learner import back_through
from danraku.training.scoring import calibration_error, ratio_score, score_records
from danraku.training.tasks import shift_lesson, zone_lesson


@pytest.fixture(scope="module")
def examples():
    return written()


def test_slopes_flow_back_through_a_context_as_values_flow_forward():
    message = np.array([0, 0, 0, 1, 1, 2])
    context = Context(message, [*around(message), np.array([0, 0, 0, 3, 3, 5])], [changes(message)])
    random = np.random.default_rng(0)
    hidden, slope = (random.normal(size=(6, width)).astype(np.float32) for width in (3, 15))
    forward, backward = context.seen(context.stacked(hidden)), back_through(context, slope)
    assert np.vdot(forward, slope) == pytest.approx(np.vdot(hidden, backward), abs=1e-4)


def test_an_averaged_network_scores_the_mean_of_its_members(examples):
    recipe = dataclasses.replace(fitting.ZONES, epochs=1, batch=4, width=8, vector_size=4, table_bits=12)
    members = [fitting.fit_network(recipe, [(examples[:80], zone_lesson)], seed=seed) for seed in (1, 2)]
    rows = zone_lesson(examples[80:90]).rows
    mean = (members[0].scores(rows) + members[1].scores(rows)) / 2
    assert averaged(members, len(rows.bags)).scores(rows) == pytest.approx(mean, abs=0.1)


def test_a_model_fitted_from_nothing_learns_and_survives_saving(examples, tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "ZONES", dataclasses.replace(fitting.ZONES, epochs=3, batch=8, width=32))
    for members in ("_BREAK_MEMBERS", "_SHIFT_MEMBERS", "_KEY_MEMBERS"):
        monkeypatch.setattr(fitting, members, [dataclasses.replace(getattr(fitting, members)[0], epochs=1)] * 2)
    train, dev, test = ([each for each in examples if each.split == split] for split in ("train", "dev", "test"))
    model = fitting.fit_text_model(dev, train[::3], Wardrobe(train))
    model.save(tmp_path / "model.npz")
    records = records_of(test, Normalizer(model=model))
    assert score_records(test, records)["zone_accuracy"].value > 0.75
    assert records_of(test, Normalizer(model=tmp_path / "model.npz")) == records
    assert TextModel.load(tmp_path / "model.npz").version == model.version != TextModel.load().version


def test_dressing_keeps_the_content_and_its_breaks(examples):
    def content(example):
        lines = [line for line in marked_lines(example) if line.zone in CONTENT]
        return sum(line.joined is True for line in lines), any(line.is_key for line in lines), bool(lines)

    wardrobe, random = Wardrobe(examples), Random(0)
    dressed = [wardrobe.dress(example, random) for example in examples[::5]]
    assert list(map(content, dressed)) == list(map(content, examples[::5]))
    assert sum(new.message.body != old.message.body for new, old in zip(dressed, examples[::5], strict=True)) > 50


def graded_example():
    body = "It stops.\nThe log is empty.\n\nBy the way, who runs the wiki?\nIt is down.\n"
    label = {"message_id": "m", "zones": [(1, 5, "prose")], "breaks": {4: "keep"}, "shifts": {2: 1, 4: 9, 5: 2}}
    return Example(Message(body), label, "m")


def test_grades_and_verdicts_follow_their_lines_when_a_mail_is_split_further():
    def marks(example):
        return [line for line in marked_lines(example) if line.text]

    example = graded_example()
    split = [split_further(example, Random(seed)) for seed in range(20)]
    assert all(marks(each) == marks(example) for each in split)
    assert {each.message.body.count("\n\n") for each in split} == {1, 2, 3}


def test_a_graded_place_teaches_without_a_verdict():
    lessons = [shift_lesson([graded_example()], TextModel.load().zones, Random(seed)) for seed in range(20)]
    lesson = next(each for each in lessons if len(each.rows.measures) == 3)
    assert np.sign(lesson.gradient(np.zeros((3, 1), np.float32))).ravel().tolist() == [-1, 1, -1]


def test_paring_leaves_one_line_of_content_and_all_the_rest(examples):
    def lines(example, is_content):
        return [line.text for line in marked_lines(example) if line.text and (line.zone in CONTENT) == is_content]

    random = Random(0)
    pared = [(old, new) for old in examples if (new := pare(old, random)) is not old]
    assert len(pared) > 50
    assert all(len(lines(new, True)) == 1 and lines(new, False) == lines(old, False) for old, new in pared)


def test_written_mail_has_the_lines_that_its_purposes_name(examples):
    for example in examples:
        lines = list(marked_lines(example))
        assert all(lines[line - 1].zone in ("prose", "list") for line in example.label.get("purposes", ()))
    assert sum("purposes" in example.label for example in examples) > 2000


def test_every_formula_mail_is_read_with_its_content():
    assert all(any(line.zone in CONTENT for line in marked_lines(example)) for example in formulas())


def test_intervals_widen_when_errors_bunch_in_threads():
    spread, bunched = ratio_score([(8, 10)] * 19 + [(8, 10)]), ratio_score([(10, 10)] * 16 + [(0, 10)] * 4)
    assert spread.value == bunched.value == 0.8
    assert bunched.low < spread.low <= 0.8 <= spread.high < bunched.high


def test_calibration_error():
    assert calibration_error([0.75] * 4, [True, True, True, False]) == 0
    assert calibration_error([0.95] * 2, [True, False]) == pytest.approx(0.45)
