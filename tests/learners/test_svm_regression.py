from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import minmax_scale, scale
from sklearn.svm import SVR
from support import learner, record_of, trial_on

from study import StudyError
from study.data.packaged.catalog import load_packaged
from study.evaluation.treatments import make_split
from study.learners.registry import LEARNERS
from study.learners.svm.dual import regression
from study.learners.svm.estimators import SupportVectorRegressor
from study.learners.svm.sweep import Grid, solve_stored, stored_dual, sweep_svr
from study.running.fitting import make_problem

pytestmark = pytest.mark.kernels

COSTS, GAMMAS = LEARNERS["svm"].grid.values()
CAP = 10**7


@given(
    st.integers(2, 80),
    st.integers(1, 8),
    st.integers(1, 10),
    st.sampled_from([0.0, 0.1, 0.5, 5.0]),
    st.booleans(),
    st.integers(0, 10**6),
)
def test_the_dual_objective_is_libsvms(rows, costs, gammas, epsilon, repeated_rows, seed):
    rng = np.random.default_rng(seed)
    X = rng.integers(3, size=(rows, 2)) * 1.0 if repeated_rows else rng.normal(size=(rows, 3))
    y, cost, gamma = X[:, 0] + rng.normal(size=rows), COSTS[costs - 1], GAMMAS[gammas - 1]
    dual = stored_dual(regression(y), 1)
    grid = Grid(COSTS[:costs], GAMMAS[:gammas], [0.3, epsilon], 1e-7, CAP)
    _, capped = solve_stored(dual, X, X[:1], grid)
    model = SVR(C=cost, gamma=gamma, epsilon=epsilon, tol=1e-6).fit(X, y)
    ours, theirs = dual.weights[:rows], np.zeros(rows)
    theirs[model.support_] = model.dual_coef_[0]
    K = rbf_kernel(X, gamma=gamma)
    reached, reference = (y @ w - epsilon * abs(w).sum() - w @ K @ w / 2 for w in (ours, theirs))
    assert capped == 0
    assert abs(ours.sum()) < 1e-9 * cost * rows and abs(ours).max() <= cost
    assert reference * (1 - 1e-8) <= reached <= reference * (1 + 1e-3)


def test_predictions_over_a_grid_are_libsvms():
    data = load_packaged("diabetes")
    X, y = minmax_scale(data.X), scale(data.y)
    axes = COSTS[:7], GAMMAS[3:], [0.0, 0.1, 0.5]
    ours, _ = sweep_svr(X[::3], y[::3], X[1::3], *axes, max_steps=CAP, tolerance=1e-6)
    for place in np.ndindex(ours.shape[:3]):
        cost, gamma, epsilon = (axis[i] for axis, i in zip(axes, place, strict=True))
        model = SVR(C=cost, gamma=gamma, epsilon=epsilon, tol=1e-6).fit(X[::3], y[::3])
        np.testing.assert_allclose(ours[place], model.predict(X[1::3]), atol=2e-3)


def test_the_engines_agree():
    fast, plain = (record_of("diabetes", "svm", engine=engine) for engine in ("fast", "sklearn"))
    assert (fast.engine, plain.engine) == ("fast", "sklearn")
    assert fast.surface["axes"]["epsilon"] == [0.1, 0.25, 0.5]
    np.testing.assert_allclose(fast.surface["scores"], plain.surface["scores"], rtol=1e-3)
    assert (fast.params, fast.test_score) == (plain.params, plain.test_score)


@pytest.mark.parametrize("unit", [1e-9, 7.3, 1e12])
def test_the_targets_unit_changes_nothing(unit):
    data, svm = load_packaged("diabetes"), learner("svm")
    trial = trial_on(data)
    problem = make_problem(trial, data, svm, make_split(data, trial))
    problems = problem, replace(problem, y=(problem.y + 1000) * unit)
    plain, other = (svm.tune(p) for p in problems)
    assert other.params == plain.params
    assert other.cv_score / unit == pytest.approx(plain.cv_score, rel=1e-9)
    X = problem.training().X
    first, second = (svm.fitter(p)(plain.params, p.training(), 0).predict(X) for p in problems)
    np.testing.assert_allclose(second / unit - 1000, first, rtol=1e-9)


@pytest.mark.parametrize("max_libsvm_rows", [0, 100])
def test_a_constant_target_is_predicted(max_libsvm_rows):
    model = SupportVectorRegressor(max_libsvm_rows=max_libsvm_rows).fit(np.eye(5), np.full(5, 3.0))
    assert model.predict(np.eye(5)).tolist() == [3.0] * 5


def test_a_study_sets_the_epsilons():
    grid = {"cost": [1], "gamma": [0.5]}
    listed = learner("svm", grid=grid | {"epsilon": [0.3, 0]})
    assert record_of("diabetes", listed).surface["axes"]["epsilon"] == [0, 0.3]
    assert "epsilon" not in record_of("sonar", listed).params
    fixed = learner("svm", grid=grid, params={"epsilon": 0.2})
    assert record_of("diabetes", fixed).params["epsilon"] == 0.2
    with pytest.raises(StudyError, match="epsilon takes numbers from 0 up"):
        learner("svm", grid={"epsilon": [-1]})
