import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVC
from support import learner, record_of

from study.data.packaged.catalog import load_packaged
from study.learners.registry import LEARNERS
from study.learners.svm.dual import two_classes
from study.learners.svm.sweep import Grid, solve_stored, stored_dual, sweep_svm

pytestmark = pytest.mark.kernels

COSTS, GAMMAS = LEARNERS["svm"].grid.values()
CAP = 10**7


@given(
    st.integers(2, 120),
    st.integers(1, 11),
    st.integers(1, 10),
    st.booleans(),
    st.integers(0, 10**6),
)
def test_the_dual_objective_is_libsvms(rows, costs, gammas, repeated_rows, seed):
    rng = np.random.default_rng(seed)
    X = rng.integers(3, size=(rows, 2)) * 1.0 if repeated_rows else rng.normal(size=(rows, 3))
    signs = np.append([1.0, -1.0], rng.choice([1.0, -1.0], rows - 2))
    cost, gamma = COSTS[costs - 1], GAMMAS[gammas - 1]
    dual = stored_dual(two_classes(signs, np.ones(rows)), 1)
    _, capped = solve_stored(dual, X, X[:1], Grid(COSTS[:costs], GAMMAS[:gammas], [0], 1e-7, CAP))
    model = SVC(C=cost, gamma=gamma, tol=1e-6).fit(X, signs)
    ours, theirs = dual.weights[:rows], np.zeros(rows)
    theirs[model.support_] = model.dual_coef_[0]
    K = rbf_kernel(X, gamma=gamma)
    reached, reference = (signs @ w - w @ K @ w / 2 for w in (ours, theirs))
    assert capped == 0
    assert abs(ours.sum()) < 1e-9 * cost * rows
    assert np.all((ours * signs >= 0) & (ours * signs <= cost))
    # LIBSVM rounds its kernel to single precision, so it can fall short of us.
    assert reference * (1 - 1e-8) <= reached <= reference * (1 + 2e-3)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["sonar", "haberman", "glass", "wine"])
@pytest.mark.parametrize("scale", [False, True])
def test_predictions_over_the_whole_grid_are_libsvms(name, scale):
    data = load_packaged(name)
    X = minmax_scale(data.X) if scale else data.X
    training, scored = (X[::2], data.y[::2]), X[1::2]
    labels, _, _ = sweep_svm(*training, scored, COSTS, GAMMAS, max_steps=CAP)
    expected = [[SVC(C=c, gamma=g).fit(*training).predict(scored) for g in GAMMAS] for c in COSTS]
    assert np.mean(labels == np.array(expected)) > 0.995


def test_decision_values_under_class_weights_and_an_uneven_grid():
    data = load_packaged("heart-statlog")
    X, weights, gammas = minmax_scale(data.X), np.array([0.6, 2.5]), [0.1, 0.4, 0.5]
    options = {"max_steps": CAP, "row_weights": weights[data.y], "tolerance": 1e-6}
    _, decisions, _ = sweep_svm(X, data.y, X + 0.05, [0.3, 7.0], gammas, **options)
    for g, gamma in enumerate(gammas):
        model = SVC(C=7, gamma=gamma, tol=1e-6, class_weight=dict(enumerate(weights))).fit(
            X, data.y
        )
        np.testing.assert_allclose(decisions[1, g], model.decision_function(X + 0.05), atol=1e-3)


def test_a_class_absent_from_training_gets_no_votes():
    X, y = np.array([[0.0], [0.1], [5], [5.1]]), np.array([1, 1, 3, 3])
    labels, _, _ = sweep_svm(X, y, X, [8.0], [0.5], max_steps=CAP)
    assert labels[0, 0].tolist() == [1, 1, 3, 3]


@pytest.mark.parametrize("engine", ["fast", "sklearn"])
def test_hits_of_the_cap_are_recorded(engine):
    capped = learner("svm", params={"max_iter": 2}, grid={"cost": [8.0], "gamma": [0.5]})
    details = record_of("sonar", capped, engine=engine).details
    assert (details["capped_in_search"], details["capped_in_refit"]) == (3, 1)


def test_nan_is_refused():
    with pytest.raises(ValueError, match="finite"):
        sweep_svm(np.array([[0], [np.nan]]), np.arange(2), np.eye(1), [1], [1], max_steps=9)
