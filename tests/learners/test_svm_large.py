"""The solver of large problems, with its limits lowered so that small ones take every path."""

import pickle
import tracemalloc
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import minmax_scale

from study.data.packaged.catalog import load_packaged
from study.learners.registry import LEARNERS
from study.learners.svm import kernel_rows, sweep, working_sets
from study.learners.svm.dual import regression, two_classes
from study.learners.svm.estimators import SupportVectorClassifier, SupportVectorRegressor
from study.learners.svm.kernel_rows import KernelRows, kernel_sums
from study.learners.tuner import Size

pytestmark = pytest.mark.kernels

CAP = 10**7


@given(st.integers(1, 70), st.integers(1, 9), st.floats(1e-6, 1e3), st.integers(0, 10**6))
def test_kernel_values_are_numpys(rows, attributes, gamma, seed):
    X = np.random.default_rng(seed).normal(size=(rows + 1, attributes))
    expected = np.exp(-gamma * ((X[1:] - X[0]) ** 2).sum(axis=1))
    values = kernel_sums(X[:1], np.ones(1), X[1:], gamma)
    np.testing.assert_allclose(values, expected, rtol=1e-13, atol=1e-30)


@pytest.mark.parametrize(
    ("attributes", "gamma", "room"), [(3, 1, 999), (20, 0.1, 999), (20, 0.1, 7), (8, 60, 999)]
)
def test_rows_are_the_same_computed_cached_or_sparse(monkeypatch, attributes, gamma, room):
    monkeypatch.setattr(kernel_rows, "CACHE_BYTES", room * 8 * 208)
    rng = np.random.default_rng(0)
    X = rng.normal(size=(201, attributes))
    rows, K = KernelRows(X, float(gamma)), rbf_kernel(X, gamma=gamma)
    for _ in range(3):
        some, weights = rng.choice(201, 29, replace=False), rng.normal(size=29)
        sums, part = np.zeros(208), np.zeros((29, 32))
        rows.add(some, weights, sums)
        rows.fill(some, part)
        np.testing.assert_allclose(sums[:201], weights @ K[some], atol=1e-10)
        np.testing.assert_allclose(part[:, :29], K[some][:, some], atol=1e-10)


@settings(max_examples=40)
@given(
    st.integers(2, 250),
    st.sampled_from([0.03, 2.0, 100.0]),
    st.sampled_from([0.01, 0.5, 8.0, 500.0]),
    st.sampled_from([None, 0.0, 0.2]),
    st.sampled_from([60, 1000]),
    st.booleans(),
    st.integers(0, 10**6),
)
def test_all_rows_meet_libsvms_criterion(rows, cost, gamma, epsilon, most_free, repeated, seed):
    rng = np.random.default_rng(seed)
    X = rng.integers(4, size=(rows, 3)) * 1.0 if repeated else rng.normal(size=(rows, 3))
    y = X[:, 0] + rng.normal(size=rows)
    signs, tube = np.where(y > np.median(y), 1.0, -1.0), epsilon or 0.0
    goal = two_classes(signs, rng.uniform(0.5, 2, rows)) if epsilon is None else regression(y)
    limits = {"NEWCOMERS": 16, "SMALL_NEWTON": 20, "ALL_FREE": most_free, "NEAR": 50}
    with patch.multiple(working_sets, **limits):
        solver, steps = working_sets.solve_once(goal, X, cost, gamma, tube, CAP)
    w = solver.weights
    gradient = goal.targets - rbf_kernel(X, gamma=gamma) @ w
    rising = (gradient - np.where(w >= 0, tube, -tube))[w < goal.most * cost]
    falling = (gradient + np.where(w <= 0, tube, -tube))[w > goal.least * cost]
    assert steps < CAP and abs(w.sum()) < 1e-8 * cost * rows
    assert np.all((goal.least * cost <= w) & (w <= goal.most * cost))
    assert rising.max() - falling.min() < 1.001e-3


def test_working_sets_give_the_stored_sweeps_answers(monkeypatch):
    data = load_packaged("vehicle")
    X = minmax_scale(data.X)
    work = X[::2], data.y[::2], X[1::2], [0.5, 8.0, 512.0], [0.125, 8.0]
    stored = sweep.sweep_svm(*work, max_steps=CAP, tolerance=1e-6)
    monkeypatch.setattr(sweep, "MAX_STORED_BYTES", 0)
    monkeypatch.setattr(working_sets, "NEWCOMERS", 32)
    by_sets = sweep.sweep_svm(*work, max_steps=CAP, tolerance=1e-6)
    assert np.mean(stored[0] == by_sets[0]) > 0.999
    np.testing.assert_allclose(stored[1], by_sets[1], atol=1e-3)
    assert sweep.sweep_svm(*work, max_steps=3)[2] == 6 * 6


@pytest.mark.parametrize("name", ["heart-statlog", "vehicle", "diabetes"])
def test_our_refit_predicts_as_libsvms_and_holds_only_arrays(name):
    data = load_packaged(name)
    X, kind = (
        minmax_scale(data.X),
        SupportVectorClassifier if data.classes else SupportVectorRegressor,
    )
    weights = {"sample_weight": 1.0 + data.y[::2]} if data.classes else {}
    ours, theirs = (
        kind(cost=32, gamma=0.5, max_libsvm_rows=rows).fit(X[::2], data.y[::2], **weights)
        for rows in (0, 5000)
    )
    assert all(isinstance(v, np.ndarray | int | float | None) for v in vars(ours).values())
    ours = pickle.loads(pickle.dumps(ours))
    assert np.mean(abs(ours.predict(X) - theirs.predict(X)) <= 0.01 * data.y.std()) > 0.995
    assert len(ours.support_) == pytest.approx(len(theirs.support_), abs=2)
    if data.classes == 2:
        np.testing.assert_allclose(
            ours.decision_function(X), theirs.decision_function(X), atol=0.01
        )


def test_twenty_thousand_rows_need_no_whole_matrix():
    X = np.random.default_rng(0).normal(size=(20_000, 2))
    y = (X[:, 0] > 0) * 1
    sweep.sweep_svm(X[:5000], y[:5000], X[:1], [8.0], [0.5], max_steps=CAP)  # compiles
    tracemalloc.start()
    labels, _, _ = sweep.sweep_svm(X, y, X[:500], [8.0], [0.5], max_steps=CAP)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 100e6 and np.mean(labels == y[:500]) > 0.99


@pytest.mark.parametrize("classes", [0, 2, 10])
def test_the_foretold_time_has_no_cliff_and_no_folds_means_the_refit(classes):
    def seconds(rows, folds):
        svm = LEARNERS["svm"]
        return svm.tuner.seconds(svm.space, Size(rows, 10, classes, folds, True, False))

    times = np.array([seconds(int(100 * 1.1**power), 10) for power in range(74)])
    assert np.all(times[1:] < 1.4 * times[:-1])
    assert 0 < seconds(80_000, 0) < seconds(80_000, 2) / 10
