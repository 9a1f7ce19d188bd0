import subprocess
import sys

import numpy as np
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_limits

from danraku.models.trees import Trees
from danraku.models.weights import load_arrays, save_arrays
from danraku.training.trees import export_trees, fit_trees


@pytest.fixture(autouse=True)
def one_thread():
    with threadpool_limits(1):
        yield


def sample(classes, missing=0.0, count=600):
    random = np.random.default_rng(classes)
    rows = random.normal(size=(count, 6)).astype(np.float32)
    labels = (np.abs(rows[:, 0] * rows[:, 1] + rows[:, 2]) * 2).astype(int) % classes
    rows[random.random(rows.shape) < missing] = np.nan
    return rows, labels


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("missing", [0.0, 0.2])
def test_predicts_as_scikit_learn_does(classes, missing):
    model = HistGradientBoostingClassifier(max_iter=15).fit(*sample(classes, missing))
    unseen, _ = sample(classes, 0.1, 3000)
    unseen[0], unseen[1] = np.inf, -np.inf
    np.testing.assert_allclose(export_trees(model).probabilities(unseen), model.predict_proba(unseen), atol=1e-6)


def test_neighbouring_float32_values_stay_apart():
    low = np.nextafter(np.float32(1), np.float32(2))
    rows = np.repeat([[low], [np.nextafter(low, np.float32(2))]], 50, axis=0)
    labels = np.repeat([0, 1], 50)
    assert (fit_trees(rows, labels, max_iter=5).probabilities(rows).argmax(axis=1) == labels).all()


def test_same_result_alone_in_a_batch_and_after_saving(tmp_path):
    rows, labels = sample(3)
    trees = fit_trees(rows, labels, max_iter=10)
    save_arrays(tmp_path / "model.npz", trees.to_arrays("act_"))
    loaded = Trees.from_arrays(load_arrays(tmp_path / "model.npz"), "act_")
    alone = np.vstack([loaded.probabilities([row]) for row in rows[:20]])
    np.testing.assert_allclose(alone, trees.probabilities(rows)[:20], atol=1e-12)
    assert loaded.probabilities([]).shape == (0, 3)


def test_trees_without_a_split_give_the_prior():
    trees = fit_trees(np.zeros((40, 2)), [0] * 30 + [1] * 10, max_iter=3)
    np.testing.assert_allclose(trees.probabilities([[5, 5]]), [[0.75, 0.25]], atol=1e-6)


def test_narrow_rows_and_categorical_features_are_refused():
    rows, labels = sample(2)
    with pytest.raises(ValueError, match="rows of 2 features"):
        fit_trees(rows, labels, max_iter=3).scores(rows[:, :2])
    with pytest.raises(ValueError, match="categorical"):
        fit_trees(labels[:, None], labels, max_iter=1, categorical_features=[0])


def test_prediction_and_tokeniser_import_nothing_heavy():
    code = "import sys, danraku.models.trees, danraku.models.tokenizer; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"sklearn", "scipy", "fugashi", "janome"} & set(modules)
