"""Each iterative solver of ours reaches a library's optimum, or says that it did not."""

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import expit, log_softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from study.learners.linear import logistic_path
from study.learners.linear.elastic_net import ElasticNetModel
from study.learners.svm.dual import two_classes
from study.learners.svm.sweep import Grid, solve_stored, stored_dual
from study.learners.svm.working_sets import solve_once
from study.stats import leaderboard, recalibration
from study.stats.calibration import logistic_fit

pytestmark = pytest.mark.filterwarnings("error:.*did not converge\\.$")

SEEDS = st.integers(0, 10**6)
CLASSES = st.sampled_from([2, 2, 3, 12])
RARITIES = st.sampled_from([1.0, 0.3, 0.02])  # of each class against the one before
SEPARATIONS = st.sampled_from([0.0, 1.0, 4.0, 12.0])  # in standard deviations
SCALES = st.sampled_from([1e-6, 1.0, 1e6])


def awkward_rows(seed, classes, rarity, separation, rows=150):
    """One column for each class. The first two classes are present, and others may be absent."""
    rng = np.random.default_rng(seed)
    shares = rarity ** np.arange(classes)
    y = np.append([0, 1, 0, 1], rng.choice(classes, rows - 4, p=shares / shares.sum()))
    return rng.normal(size=(rows, classes)) + separation * np.eye(classes)[y], y


@pytest.mark.slow
@settings(max_examples=150)
@given(SEEDS, CLASSES, RARITIES, SEPARATIONS, SCALES, st.booleans())
def test_calibration_reaches_scipys_optimum(seed, classes, rarity, separation, scale, log_odds):
    X, y = awkward_rows(seed, classes, rarity, separation)
    (scores,) = recalibration.without_outliers(scale * X.T[None])
    smoothing = 0.5 / (np.bincount(y)[y] + 1)
    targets = np.where(np.eye(classes)[:, y], 1 - smoothing, smoothing / (classes - 1))
    centred = scores - scores.mean(axis=1, keepdims=True)
    centred -= centred.mean(axis=0)
    spread = centred.std()
    sd = max(1, 1 / spread) if log_odds else 30

    def objective(slope, logits):
        return ((slope - 1) / sd) ** 2 / 2 - (targets * log_softmax(logits, axis=0)).sum()

    best = minimize(
        lambda fit: objective(fit[0] / spread, fit[0] * centred / spread + fit[1:, None]),
        np.ones(classes + 1),
        bounds=[(1e-3 * min(spread, 1), None), *[(None, None)] * classes],
    )
    (slope,), (offsets,) = recalibration.recalibration(scale * X.T[None], y, log_odds)
    assert objective(slope, slope * scores + offsets[:, None]) <= best.fun + 1e-3


def test_a_few_wild_scores_do_not_decide_the_calibration():
    X, y = awkward_rows(0, 3, 0.5, 2.0, rows=1000)
    wild = X.copy()
    wild[:3, 2] = -1e50, 1e50, -1e9
    slopes, _ = recalibration.recalibration(np.stack([X.T, wild.T]), y, are_log_odds=True)
    assert slopes[0] == pytest.approx(2, rel=0.15)  # the true slope is the separation
    assert slopes[1] == pytest.approx(slopes[0], rel=0.25)


def penalised_loss(X, y, weights, intercepts, l1, l2):
    logits = X @ weights.T + intercepts
    logits = np.column_stack([0 * logits, logits]) if logits.shape[1] == 1 else logits
    losses = -log_softmax(logits, axis=1)[np.arange(len(y)), np.unique_inverse(y)[1]]
    return losses.mean() + l1 * np.abs(weights).sum() + l2 / 2 * (weights**2).sum()


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")  # scikit-learn's, where it falls short of us
@settings(max_examples=80)
@given(SEEDS, CLASSES, RARITIES, SEPARATIONS, SCALES, st.sampled_from([1.0, 1e-2, 1e-6]))
def test_the_logistic_path_reaches_scikit_learns_optimum(
    seed, classes, rarity, separation, scale, l2
):
    X, y = awkward_rows(seed, classes, rarity, separation)
    theirs = LogisticRegression(C=1 / (l2 * len(y)), solver="newton-cg", tol=1e-10).fit(X, y)
    # The same problem in another unit.
    ((weights, intercepts),) = logistic_path.LogisticPath(scale * X, y).along([(0, l2 * scale**2)])
    best = penalised_loss(X, y, theirs.coef_, theirs.intercept_, 0, l2)
    assert penalised_loss(X, y, scale * weights, intercepts, 0, l2) <= best * (1 + 1e-3)


@pytest.mark.slow
@pytest.mark.kernels
@settings(max_examples=30)
@given(SEEDS, CLASSES, RARITIES, SEPARATIONS, st.sampled_from([0.1, 1e-3, 1e-5]))
def test_the_elastic_net_reaches_scipys_optimum(seed, classes, rarity, separation, alpha):
    X, y = awkward_rows(seed, min(classes, 5), rarity, separation)
    ours = ElasticNetModel(False, alpha, l1_ratio=0.95).fit(X, y).model_
    l1, l2, size = 0.95 * alpha, 0.05 * alpha, ours.coef_.size

    def objective(fit):  # each weight is the difference of two numbers from 0 up
        weights = (fit[:size] - fit[size : 2 * size]).reshape(ours.coef_.shape)
        return penalised_loss(X, y, weights, fit[2 * size :], 0, l2) + l1 * fit[: 2 * size].sum()

    bounds = [(0, None)] * 2 * size + [(None, None)] * len(ours.intercept_)
    best = minimize(objective, np.zeros(len(bounds)), bounds=bounds, options={"ftol": 1e-12})
    assert penalised_loss(X, y, ours.coef_, ours.intercept_, l1, l2) <= best.fun * (1 + 5e-3)


@pytest.mark.kernels
@given(SEEDS, RARITIES, SEPARATIONS, SCALES, st.sampled_from([2.0**-5, 8.0, 2.0**11]))
def test_both_svm_solvers_reach_libsvms_optimum(seed, rarity, separation, scale, cost):
    X, y = awkward_rows(seed, 2, rarity, separation, rows=80)
    X, signs, cap = scale * X, 2.0 * y - 1, 10**7
    goal, model = two_classes(signs, np.ones(80)), SVC(C=cost, gamma=0.5, tol=1e-6).fit(X, y)
    theirs, kernel = np.zeros(80), rbf_kernel(X - X.mean(axis=0), gamma=0.5)
    theirs[model.support_] = model.dual_coef_[0]
    dual = stored_dual(goal, 1)
    _, capped = solve_stored(dual, X, X[:1], Grid([cost], [0.5], [0], 1e-3, cap))
    by_sets, steps = solve_once(goal, X, cost, 0.5, 0.0, cap)
    best, *ours = (
        signs @ w - w @ kernel @ w / 2 for w in (theirs, dual.weights[:80], by_sets.weights[:80])
    )
    assert not capped and steps < cap and min(ours) >= best * (1 - 2e-3)


@pytest.mark.filterwarnings("ignore")  # statsmodels', on rows that are nearly separable
@given(SEEDS, RARITIES, SEPARATIONS, st.sampled_from([1e-3, 1.0, 1e3]))
def test_the_calibration_line_is_statsmodels_or_none_is_finite(seed, rarity, separation, scale):
    X, y = awkward_rows(seed, 2, rarity, separation)
    score = X[:, 1] - X[:, 1].mean()
    fit = logistic_fit(sm.add_constant(scale * score), y == 1)
    if score[y == 1].min() > score[y == 0].max():
        assert fit is None
    else:
        theirs = sm.Logit(y, sm.add_constant(score)).fit(disp=False, maxiter=200).params
        np.testing.assert_allclose(fit.coefficients * [1, scale], theirs, rtol=1e-5, atol=1e-7)


@given(SEEDS, st.integers(1, 60), st.integers(2, 14), st.sampled_from([0, 0.5, 2, 100]))
def test_elo_ratings_reach_scipys_optimum(seed, datasets, learners, gap):
    losses = np.random.default_rng(seed).normal(size=(datasets, learners))
    losses = (losses + gap * np.arange(learners)).round()  # with ties
    wins = (np.sign(losses[:, None] - losses[:, :, None]) / 2 + 0.5).sum(axis=0)

    def objective(strengths):
        return -(wins * np.log(expit(strengths[:, None] - strengths) + 1e-300)).sum()

    ours = leaderboard.elo(losses, anchor=0) / leaderboard.POINTS
    assert objective(ours) <= minimize(objective, np.zeros(learners)).fun + 1e-2


@pytest.mark.parametrize(
    ("module", "solve"),
    [
        (recalibration, lambda X, y: recalibration.recalibration(X.T[None], y, True)),
        (logistic_path, lambda X, y: list(logistic_path.LogisticPath(X, y).along([(0, 1e-3)]))),
    ],
)
def test_a_solver_that_runs_out_of_steps_says_so(module, solve, monkeypatch):
    monkeypatch.setattr(module, "MOST_STEPS", 1)
    with pytest.warns(ConvergenceWarning, match="did not converge"):
        solve(*awkward_rows(0, 3, 0.3, 4.0))
