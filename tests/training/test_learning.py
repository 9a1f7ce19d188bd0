import dataclasses
from random import Random

import numpy as np
import pytest

from danraku.filters.pipeline import Normalizer
from danraku.filters.record import CONTENT
from danraku.models.network import GroupMean, Pick
from danraku.models.text_model import TextModel
from danraku.training import fitting
from danraku.training.corpus import records_of, written
from danraku.training.dressing import Wardrobe
from danraku.training.labels import marked_lines
from danraku.training.scoring import calibration_error, ratio_score, score_records


@pytest.fixture(scope="module")
def examples():
    return written()


@pytest.mark.parametrize("source", [[-1, 0, 1, 2, 3, 4], [2, 3, 4, 5, 6, 7], [0, 0, 0, 3, 3, 5], None])
def test_a_views_transpose_is_its_adjoint(source):
    group = np.array([0, 0, 0, 1, 1, 2])
    view = GroupMean(group) if source is None else Pick(group, np.array(source))
    left, right = np.random.default_rng(0).normal(size=(2, 6, 3)).astype(np.float32)
    assert np.vdot(view(left), right) == pytest.approx(np.vdot(left, view.transposed(right)), abs=1e-5)


def test_a_model_fitted_from_nothing_learns_and_survives_saving(examples, tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "ZONES", dataclasses.replace(fitting.ZONES, epochs=3, batch=8, width=32))
    train, dev, test = ([each for each in examples if each.split == split] for split in ("train", "dev", "test"))
    model = fitting.fit_text_model(train[::3], dev, Wardrobe(train))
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


def test_intervals_widen_when_errors_bunch_in_threads():
    spread, bunched = ratio_score([(8, 10)] * 19 + [(8, 10)]), ratio_score([(10, 10)] * 16 + [(0, 10)] * 4)
    assert spread.value == bunched.value == 0.8
    assert bunched.low < spread.low <= 0.8 <= spread.high < bunched.high


def test_calibration_error():
    assert calibration_error([0.75] * 4, [True, True, True, False]) == 0
    assert calibration_error([0.95] * 2, [True, False]) == pytest.approx(0.45)
