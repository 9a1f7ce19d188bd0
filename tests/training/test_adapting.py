import dataclasses
from random import Random

import numpy as np
import pytest

from danraku.errors import DataError
from danraku.filters.pipeline import Normalizer
from danraku.filters.record import zones_by_line
from danraku.models.network import Network
from danraku.models.text_model import TextModel
from danraku.training import adapting
from danraku.training.corpus import records_of, written
from danraku.training.layout_habits import with_layout_habits
from danraku.training.scoring import score_records


def test_a_worse_network_is_thrown_away(monkeypatch):
    def ruined(model, part, *_):
        arrays = getattr(model, part).arrays
        return dataclasses.replace(model, **{part: Network(arrays | {"sharpness": np.float32([-1, -1])})})

    monkeypatch.setattr(adapting, "_tuned", ruined)
    result = adapting.adapt(TextModel.load(), written()[:150])
    assert result.adopted == {"zones": False, "breaks": False, "key": False}
    assert result.new["break_accuracy"].value < result.old["break_accuracy"].value
    assert result.model.version == TextModel.load().version


def test_too_few_labels_are_refused():
    with pytest.raises(DataError, match="at least 8"):
        adapting.adapt(TextModel.load(), written()[:5])


def test_corrections_of_random_slips_do_not_pass_for_a_habit():
    examples, random = [each for each in written() if len(each.label["breaks"]) > 3][:120], Random(0)
    for example, record in zip(examples, records_of(examples), strict=True):
        slip = random.choice(record["breaks"])
        example.label = {"message_id": "", "breaks": {slip["line"]: "keep" if slip["joined"] else "join"}}
    result = adapting.adapt(TextModel.load(), examples)
    assert result.old["break_accuracy"].value == 0
    assert result.adopted == {"breaks": False}


def test_a_habit_of_layout_is_learnt_and_survives_more_training(tmp_path):
    def after_code(example):
        zones = zones_by_line(example.label["zones"])
        above = dict(zip(list(zones)[1:], zones.values(), strict=False))
        return {line: "keep" for line in example.label["breaks"] if (above[line], zones[line]) == ("code", "prose")}

    def share_kept(model):
        return score_records(test, records_of(test, Normalizer(model=model)))["break_accuracy"].value

    examples = [
        dataclasses.replace(each, label={"message_id": "", "breaks": habit})
        for each in written()
        if (habit := after_code(each))
    ]
    learn, test = examples[::2], examples[1::2]
    shipped = TextModel.load()
    dataclasses.replace(shipped, breaks=with_layout_habits(shipped, learn)).save(tmp_path / "model.npz")
    model = TextModel.load(tmp_path / "model.npz")
    assert share_kept(shipped) < 0.3
    assert share_kept(model) > 0.7
    assert share_kept(adapting.adapt(model, learn[:30]).model) > 0.7
    assert share_kept(adapting.adapt(shipped, learn[:40]).model) > 0.5


def test_labels_that_agree_with_the_model_show_no_habit():
    assert with_layout_habits(TextModel.load(), written()[:300]) is None
