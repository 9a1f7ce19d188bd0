from random import Random

import numpy as np
import pytest

from danraku.models.connectivity.features import SETS
from danraku.models.connectivity.linear import LinearModel, hash_of
from danraku.models.tokenizer import get_tokenizer
from danraku.training import connectivity
from danraku.training.connectivity.experiments import EXPERIMENTS, FOLDS, CrossValidation, Outcome, Trial
from danraku.training.connectivity.learners import fit_model
from danraku.training.connectivity.samples import Sample, question_samples
from tests.connectivity.mails import gap_of, thread_of


def samples_of_threads(count):
    return question_samples([each for number in range(count) for each in thread_of(number)], get_tokenizer())


def test_samples_know_their_label_the_key_sentence_and_what_replies_quote():
    samples = samples_of_threads(1)
    assert [(each.joined, each.beside_key) for each in samples] == [(False, True), (True, True), (False, False)]
    assert [each.gap.at for each in samples] == [1, 2, 3]
    assert samples[0].gap.quoted == {1}


def test_a_question_with_no_reply_is_left_out():
    assert question_samples(thread_of(0)[:1], get_tokenizer()) == []


def test_outcome_gives_the_figures_of_the_papers_table_1():
    outcome = Outcome.of(*np.repeat([[False, False, True, True], [False, True, False, True]], [526, 31, 771, 395], 1))
    assert outcome == Outcome(526, 31, 771, 395)
    assert [round(each, 3) for each in (outcome.precision, outcome.recall, outcome.f1)] == [0.927, 0.339, 0.496]


def test_folds_never_part_a_mail():
    validation = CrossValidation(samples_of_threads(20), jobs=1)
    assert np.ptp(validation.fold.reshape(20, 3), axis=1).max() == 0
    assert np.bincount(validation.fold).tolist() == [6] * FOLDS


@pytest.mark.parametrize("learner", ["svm", "mem"])
def test_each_experiment_tests_its_own_breaks(learner):
    validation = CrossValidation(samples_of_threads(20), jobs=1)
    outcomes = [validation.outcome(Trial(each, learner, SETS["s14"])) for each in EXPERIMENTS]
    assert outcomes == [Outcome(20, 0, 0, 20), Outcome(20, 0, 0, 20), Outcome(40, 0, 0, 20)]


def test_what_only_a_mail_itself_tells_is_not_learnt_for_it():
    random = Random(0)
    secrets = [(f"{number} 番", random.random() < 0.5) for number in range(100)]
    samples = [Sample(gap_of("a", text), joined, True, text) for text, joined in secrets for _ in range(5)]
    validation = CrossValidation(samples + samples_of_threads(1), jobs=1)
    assert validation.outcome(Trial("2", "svm", ("s8",))).accuracy < 0.7


@pytest.mark.parametrize("learner", ["svm", "mem"])
def test_probabilities_are_calibrated_and_rare_words_leave_no_trace(learner):
    shares = {"apple": 8, "pear": 3}
    samples = [
        Sample(gap_of("a", word), number % 10 < share, False, str(number // 10))
        for word, share in shares.items()
        for number in range(300)
    ]
    model = fit_model(learner, [*samples, *[Sample(gap_of("a", "yamada"), True, False, "0")] * 5], ("s8",), cost=1)
    assert [model.probability(gap_of("a", word)) for word in shares] == pytest.approx([0.8, 0.3], abs=0.03)
    assert set(model.weights) == {hash_of(("word", word)) for word in shares}


def test_build_learns_nothing_from_the_test_split(tmp_path, monkeypatch):
    monkeypatch.setattr(connectivity, "shipped_path", lambda learner: tmp_path / f"{learner}.npz")

    def built(flip):
        examples = [each for n in range(40) for each in thread_of(n, flipped=thread_of(n)[0].split == flip)]
        monkeypatch.setattr(connectivity, "archive", lambda corpus, name: examples)
        connectivity.build(tmp_path)
        return [LinearModel.load(tmp_path / f"{learner}.npz") for learner in ("svm", "mem")]

    assert "test" in {thread_of(number)[0].split for number in range(40)}
    assert built(flip=None) == built(flip="test") != built(flip="dev")
