"""The blend: its weights, its kernel ridge member, and its life from a comparison to a file."""

from itertools import product
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.gaussian_process.kernels import Matern
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import log_loss
from support import compared

import study
from study.learners.blending.kernel_ridge import LearnedKernelRidge
from study.learners.blending.weights import best_weights
from study.running import fitting

SIMPLEX = [
    (a / 50, b / 50, 1 - (a + b) / 50) for a, b in product(range(1, 49), repeat=2) if a + b < 50
]


def test_weights_for_classes_agree_with_brute_force():
    rng = np.random.default_rng(0)
    truth, rows = rng.integers(3, size=300), rng.uniform(0.5, 1.5, 300)
    odds = np.exp(rng.normal(size=(3, 3, 300)) + np.multiply.outer([2, 1.5, 0], np.eye(3)[truth].T))
    answers = odds / odds.sum(axis=1, keepdims=True)

    def loss(w):
        return -rows @ np.log(np.tensordot(w, answers, 1)[truth, range(300)]) - np.log(w).sum()

    assert best_weights(answers, truth, rows) == pytest.approx(min(SIMPLEX, key=loss), abs=0.02)


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_weights_for_independent_errors_go_by_their_precision(unit):
    errors = unit * np.random.default_rng(0).normal(size=(3, 20_000)) * np.array([[1], [2], [3]])
    precisions = np.array([1, 1 / 4, 1 / 9])
    found = best_weights(errors, np.zeros(20_000), np.ones(20_000))
    assert found == pytest.approx(precisions / precisions.sum(), abs=0.01)


def test_a_perfect_member_gets_nearly_all_the_weight_and_equal_ones_share_it():
    truth = np.arange(100.0)
    assert best_weights(np.array([truth, truth + 1]), truth, np.ones(100))[0] > 0.99
    assert best_weights(np.array([truth, truth]), truth, np.ones(100)) == pytest.approx(0.5)


def test_kernel_ridge_is_scikit_learns_and_stretches_the_column_that_matters():
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(100, 4)), rng.uniform(0.5, 1.5, 100)
    y = np.sin(2 * X[:, 2])
    ours = LearnedKernelRidge(True, ridge=0.01, rounds=2).fit(X, y, weights)
    assert ours.stretch_[2] > 3 * np.delete(ours.stretch_, 2).max()
    kernel, mean = Matern(1 / ours.stretch_, nu=0.5), np.average(y, weights=weights)
    theirs = KernelRidge(0.01, kernel="precomputed").fit(kernel(X), y - mean, weights)
    assert ours.predict(X / 2) == pytest.approx(mean + theirs.predict(kernel(X / 2, X)), abs=1e-5)


def table(task):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(90, 4)).round(2), columns=list("abcd"))
    score = 2 * frame.a + frame.b + rng.normal(0, 0.5, 90)
    frame.loc[::9, "c"] = np.nan
    y = {"regression": 1e-4 * score, "binary": score > 0, "multiclass": pd.qcut(score, 3).cat.codes}
    return frame.assign(kind=rng.choice(list("xyz"), 90), y=y[task])


def small(frame, **keys):
    with patch("study.running.one_trial.held_out_shapley", return_value={}):
        return compared(frame, target="y", resampling="holdout", **keys)


@pytest.mark.slow
def test_a_member_that_is_in_the_run_is_computed_once_and_scores_as_alone(tmp_path):
    with patch.object(fitting, "_tune_and_fit", wraps=fitting._tune_and_fit) as spy:
        both = small(table("binary"), learners=["blend", "rf", "svm"], out=tmp_path)
    names = [call.args[1].name for call in spy.call_args_list]
    assert len(names) == len(set(names)) == 7
    alone = small(table("binary"), learners=["rf", "svm"])
    own = both.predictions.query("learner != 'blend'").reset_index(drop=True)
    pd.testing.assert_frame_equal(own, alone.predictions)
    assert both.tables["blend-weights"].iloc[:, -3].sum() == pytest.approx(1, abs=0.01)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "keys"),
    [
        ("binary", {"select": 2, "weight": "w"}),
        ("multiclass", {"calibration": "none", "steps": PCA(5)}),
        ("regression", {"task": "regression"}),
    ],
)
def test_a_blend_learns_and_its_file_loads_without_trust(task, keys, tmp_path):
    frame = table(task)
    frame = frame.assign(w=1.0 + np.arange(90) % 3) if "weight" in keys else frame
    model = study.fit(small(frame, learners="blend", **keys), output=tmp_path / "m.skops")
    loaded, rows = study.load_model(tmp_path / "m.skops"), frame[model.feature_names_in_]
    assert np.array_equal(loaded.predict(rows), model.predict(rows))
    assert loaded.score(rows, frame.y) > 0.7
    if "select" in keys:
        assert list(rows) == ["a", "b"] and log_loss(frame.y, loaded.predict_proba(rows)) < 0.4
        found = study.explain(loaded, rows[:10], verbose=False)
        assert (found.values.sum(axis=1) + found.base).tolist() == pytest.approx(list(found.output))
