"""Row weights in fitting, tuning and calibration, against scikit-learn and repeated rows."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_curve
from sklearn.neighbors import NearestNeighbors
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR
from support import compared, cut_down, learner, trial_on

import study
from study.core.dataset import make_dataset
from study.core.roles.weights import SamplingWeights
from study.evaluation.remedies import balanced_weights
from study.evaluation.treatments import make_split
from study.learners.general.neighbours import NeighboursClassifier, NeighboursRegressor
from study.learners.registry import LEARNERS
from study.learners.risks import cut_for
from study.learners.svm.estimators import SupportVectorRegressor, standardised
from study.running.fitting import make_problem, tune_and_fit
from study.stats.recalibration import recalibration


def weighted_rows(regression=False, rows=120, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, 3))
    y = X[:, 0] + rng.normal(size=rows)
    return X, y if regression else (y > 0).astype(int), rng.lognormal(0, 0.8, rows)


def weighted_dataset(regression=False):
    X, y, weights = weighted_rows(regression)
    data = make_dataset("weighted", pd.DataFrame(X), pd.Series(y), regression=regression)
    own = weights[data.source_rows - 1] * np.where(data.y > 0, 1, 4)
    return replace(data, sampling=SamplingWeights("w", own / own.mean()))


def case_control(rows=600, seed=0):
    """Half cases, from a population in which 5% are."""
    rng = np.random.default_rng(seed)
    case = np.arange(rows) % 2
    table = pd.DataFrame({"marker": rng.normal(case), "other": rng.normal(size=rows)})
    return table.assign(w=np.where(case, 1.0, 19.0), case=case).sample(frac=1, random_state=0)


@pytest.mark.parametrize("are_log_odds", [True, False])
def test_calibration_with_whole_weights_is_that_of_repeated_rows(are_log_odds):
    rng = np.random.default_rng(0)
    truth, counts = rng.integers(3, size=90), rng.integers(1, 5, 90)
    logits = rng.normal(size=(2, 3, 90)) + 1.5 * (np.arange(3)[:, None] == truth)
    weighted = recalibration(logits, truth, are_log_odds, counts.astype(float))
    repeated = recalibration(logits.repeat(counts, axis=2), truth.repeat(counts), are_log_odds)
    for ours, expected in zip(weighted, repeated, strict=True):
        np.testing.assert_allclose(ours, expected, atol=5e-3)


@pytest.mark.parametrize("share", [0.5, 0.9, 0.97])
def test_a_target_sensitivity_or_specificity_is_met_by_weight(share):
    X, y, weights = weighted_rows()
    risks = 1 / (1 + np.exp(-X[:, 0]))
    false, true, cuts = roc_curve(y, risks, sample_weight=weights, drop_intermediate=False)
    assert cut_for(f"sensitivity={share}", risks, y == 1, weights) == cuts[true >= share][0]
    is_flagged = risks >= cut_for(f"specificity={share}", risks, y == 1, weights)
    found = np.average(is_flagged[y == 0], weights=weights[y == 0])
    assert found == pytest.approx(false[1 - false >= share][-1])


def test_class_weights_even_out_the_weighted_classes():
    _, y, weights = weighted_rows()
    np.testing.assert_allclose(np.bincount(y, balanced_weights(y, weights)), [60, 60])


@pytest.mark.parametrize("kind", [NeighboursClassifier, NeighboursRegressor])
def test_neighbours_count_by_their_weights(kind):
    X, y, weights = weighted_rows(regression=kind is NeighboursRegressor)
    distances, rows = NearestNeighbors(n_neighbors=7).fit(X).kneighbors(X + 0.1)
    model = kind(7, weights="distance").fit(X, y, weights)
    found = model.predict_proba(X + 0.1)[:, 1] if y.dtype == int else model.predict(X + 0.1)
    np.testing.assert_allclose(found, np.average(y[rows], 1, weights[rows] / distances))


@pytest.mark.slow
def test_our_solver_weighs_a_regression_as_libsvm_does():
    X, y, weights = weighted_rows(regression=True)
    ours = SupportVectorRegressor(2.0, 0.3, max_libsvm_rows=0).fit(X, y, weights)
    values, centre, unit = standardised(y)
    expected = centre + unit * SVR(C=2.0, gamma=0.3).fit(X, values, weights).predict(X)
    np.testing.assert_allclose(ours.predict(X), expected, atol=0.01)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "regression"),
    [(name, False) for name in ("svm", "logistic", "elastic-net", "knn")]
    + [(name, True) for name in ("svm", "elastic-net", "knn")],
)
def test_a_fast_search_under_weights_scores_as_fitting_every_candidate(name, regression):
    data, surfaces = weighted_dataset(regression), []
    grids = {"logistic": {"C": [0.01, 1.0]}, "elastic-net": {"alpha": [0.3, 0.01]}}
    model = learner(name, grid=grids[name]) if name in grids else learner(name)
    for engine in ("fast", "sklearn"):
        trial = trial_on(data, engine=engine, metric="rmse" if regression else "brier")
        problem = make_problem(trial, data, model, make_split(data, trial))
        surfaces.append(model.tune(problem).surface["scores"])
    np.testing.assert_allclose(*surfaces, atol=2e-3)
    unweighted = model.tune(replace(problem, weights=None)).surface["scores"]
    assert np.abs(np.subtract(unweighted, surfaces[0])).max() > 0.01


@pytest.mark.slow
@pytest.mark.parametrize("name", [n for n in LEARNERS if "binary" in LEARNERS[n].tasks])
def test_risks_from_a_case_control_sample_are_those_of_the_population(name):
    table = case_control()
    data = make_dataset("sample", table[["marker", "other"]], table["case"])
    data = replace(data, sampling=SamplingWeights("w", np.where(data.y, 0.1, 1.9)))
    trial = trial_on(data, calibration="out-of-fold", preprocessing="standardised")
    split = make_split(data, trial)
    fitted = tune_and_fit(trial, data, cut_down(name), split)
    risks = fitted.probabilities(data.X[split.test])[:, 1]
    assert np.average(risks, weights=data.weights[split.test]) == pytest.approx(0.05, abs=0.02)


@pytest.mark.slow
def test_a_users_pipeline_is_fitted_with_the_weights(here):
    table = case_control()
    pipeline = make_pipeline(StandardScaler(), LogisticRegression())
    result = compared(table, target="case", weight="w", learners={"mine": pipeline}, metric="auc")
    model = study.fit(result, verbose=False)
    X, weights = table[["marker", "other"]], table["w"] / table["w"].mean()
    pipeline.fit(X, table["case"], logisticregression__sample_weight=weights)
    np.testing.assert_allclose(model.predict_proba(X), pipeline.predict_proba(X), atol=1e-4)


@pytest.mark.slow
def test_an_estimator_that_takes_no_weights_is_told_apart_and_still_calibrated(here):
    table, learners = case_control(), {"lda": LinearDiscriminantAnalysis()}
    result = compared(table, target="case", weight="w", learners=learners, metric="auc")
    risks = study.fit(result, verbose=False).predict_proba(table[["marker", "other"]])[:, 1]
    assert np.average(risks, weights=table["w"]) == pytest.approx(0.05, abs=0.01)
    assert "learner-ignores-weights" in result.checks["code"].tolist()
