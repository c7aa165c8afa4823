"""Weighted metrics and influences, against scikit-learn, expanded rows and the jackknife."""

from functools import partial

import numpy as np
import pytest
from scipy.special import expit, logit, softmax
from sklearn import metrics as sk
from sklearn.linear_model import LinearRegression, LogisticRegression

from study.analysis import curves
from study.metrics.predictions import Predictions
from study.metrics.registry import METRICS, reported_metrics
from study.stats.calibration import calibration_intercept, calibration_slope, straight_line

ALL = METRICS | {
    metric.name: metric
    for task in ("binary", "multiclass", "regression")
    for metric in reported_metrics(task, METRICS["error"])
}


def slope(truth, probabilities, sample_weight):
    model = LogisticRegression(C=1e12, tol=1e-10, solver="newton-cholesky")
    return model.fit(logit(probabilities[:, 1:]), truth, sample_weight).coef_[0, 0]


ORACLES = {
    "error": sk.zero_one_loss,
    "balanced-accuracy": sk.balanced_accuracy_score,
    "macro-f1": partial(sk.f1_score, average="macro"),
    "auc": sk.roc_auc_score,
    "macro-auc": partial(sk.roc_auc_score, multi_class="ovr"),
    "average-precision": sk.average_precision_score,
    "recall": sk.recall_score,
    "sensitivity": sk.recall_score,
    "specificity": partial(sk.recall_score, pos_label=0),
    "ppv": sk.precision_score,
    "npv": partial(sk.precision_score, pos_label=0),
    "log-loss": sk.log_loss,
    "brier": lambda y, p, sample_weight: sk.brier_score_loss(
        y, p[:, 1], sample_weight=sample_weight
    ),
    "calibration-slope": slope,
    "rmse": sk.root_mean_squared_error,
    "mae": sk.mean_absolute_error,
    "sse": lambda y, v, sample_weight: sample_weight @ (y - v) ** 2,
    "r2": sk.r2_score,
    "pooled-r2": sk.r2_score,
}


def sample(name, rows=120):
    """The truth, responses with ties where they rank, and uneven weights."""
    rng, metric = np.random.default_rng(0), ALL[name]
    weights = rng.lognormal(0, 0.7, rows)
    if metric.response == "value":
        truth = rng.normal(size=rows)
        return truth, truth + rng.normal(0, 0.7, rows), weights
    classes = 3 if name.startswith("macro") else 2
    truth = rng.integers(classes, size=rows)
    stated = softmax(np.eye(classes)[truth] + rng.normal(size=(rows, classes)), axis=1)
    kinds = {"label": stated.argmax(1), "score": stated[:, 1].round(1), "probabilities": stated}
    return truth, kinds[metric.response], weights


def influence(name, truth, responses, weights, splits=1):
    rows, classes = np.arange(len(truth)), 0 if ALL[name].response == "value" else truth.max() + 1
    split = rows * splits // len(rows)
    return ALL[name].influence(Predictions(split, rows, truth, responses, classes, 1, weights))


@pytest.mark.parametrize("name", ALL)
def test_a_weighted_score_is_that_of_scikit_learn(name):
    truth, responses, weights = sample(name)
    expected = ORACLES[name](truth, responses, sample_weight=weights)
    assert influence(name, truth, responses, weights).scores[0] == pytest.approx(expected)


@pytest.mark.parametrize("name", METRICS)
def test_whole_weights_score_many_candidates_as_expanded_rows_do(name):
    truth, responses, weights = sample(name)
    counts, metric = np.ceil(weights).astype(int), METRICS[name]
    candidates = np.array([[responses.T, responses[::-1].T]] * 3)
    folds = np.array_split(np.arange(len(truth)), 3)
    expanded = [np.repeat(fold, counts[fold]) for fold in folds]
    found, expected = (
        metric.over_folds([truth[f] for f in rows], [candidates[..., f] for f in rows], 1, own)
        for rows, own in ((folds, [counts[f] / 1 for f in folds]), (expanded, None))
    )
    assert found.shape == (3, 2)
    assert found == pytest.approx(expected)


@pytest.mark.parametrize("name", ["error", "brier", "rmse", "mae"])
def test_the_best_guess_is_that_of_expanded_rows(name):
    truth, _, weights = sample(name)
    counts = np.ceil(weights).astype(int) + 3 * (truth > 0)
    counts[0] += 1 - counts.sum() % 2  # an odd number of rows has one median
    expected = METRICS[name].best_guess(np.repeat(truth, counts), 2)
    assert METRICS[name].best_guess(truth, 2, counts / 1000) == pytest.approx(expected)


@pytest.mark.parametrize("name", ALL)
def test_weights_of_one_change_no_influence(name):
    truth, responses, _ = sample(name)
    plain, weighted = (influence(name, truth, responses, w, 3) for w in (None, np.ones(120)))
    for part in ("scores", "values", "weights"):
        assert getattr(weighted, part) == pytest.approx(getattr(plain, part))


@pytest.mark.parametrize("name", ALL)
def test_weighted_influences_follow_the_jackknife(name):
    truth, responses, weights = sample(name)
    found = influence(name, truth, responses, weights)
    left_out = [
        influence(name, truth[kept], responses[kept], weights[kept]).scores[0]
        for kept in ~np.eye(len(truth), dtype=bool)
    ]
    falls, values = np.mean(left_out) - left_out, np.bincount(found.rows, found.values)
    if name == "average-precision":  # each class's number of rows is taken as given
        falls -= np.array([falls[truth == k].mean() for k in (0, 1)])[truth]
    # They differ by each row's leverage, and the heaviest row has a tenth of its class's weight.
    assert np.linalg.norm(values - falls) < 0.1 * np.linalg.norm(falls)


@pytest.mark.parametrize("name", ["error", "auc", "average-precision", "macro-auc", "rmse"])
def test_a_splits_weighted_influences_sum_to_its_distance_from_the_mean(name):
    found = influence(name, *sample(name), splits=4)
    distances = found.scores - found.scores.mean()
    assert np.bincount(found.splits, found.values) == pytest.approx(distances)
    assert np.bincount(found.splits, found.weights) == pytest.approx(1)


def test_weighted_calibration_fits_are_those_of_expanded_rows():
    events, stated, weights = sample("brier")
    counts, events, risks = np.ceil(weights).astype(int), events == 1, stated[:, 1]
    rows = np.repeat(np.arange(len(events)), counts)
    intercept = calibration_intercept(events, risks, counts / 7).coefficients[0]
    assert expit(logit(risks[rows]) + intercept).mean() == pytest.approx(events[rows].mean())
    expected = calibration_slope(events[rows], risks[rows]).coefficients[-1]
    assert calibration_slope(events, risks, counts / 7).coefficients[-1] == pytest.approx(expected)


def test_a_weighted_line_has_the_influences_of_refitting():
    observed, predicted, weights = sample("rmse", 30)

    def line(kept):
        model = LinearRegression().fit(predicted[kept, None], observed[kept], weights[kept])
        return np.array([model.intercept_, model.coef_[0]])

    fit, whole = straight_line(observed, predicted, weights), line(np.ones(30, bool))
    falls = whole - [line(kept) for kept in ~np.eye(30, dtype=bool)]
    assert fit.coefficients == pytest.approx(whole)
    assert fit.influence == pytest.approx(falls - np.outer(weights, falls.sum(0) / weights.sum()))


def test_weighted_decision_and_calibration_curves():
    events, stated, weights = sample("brier")
    counts, events, risks = np.ceil(weights).astype(int), events == 1, stated[:, 1]
    rows = np.repeat(np.arange(len(events)), counts)
    expected = curves.net_benefit(events[rows], risks[rows])
    assert curves.net_benefit(events, risks, counts / 7) == pytest.approx(expected)
    expected = curves.net_benefit_of_all(events[rows])
    assert curves.net_benefit_of_all(events, counts / 7) == pytest.approx(expected)
    quarters = np.split(np.argsort(risks), 4)
    expected = [[np.average(x[q], weights=weights[q]) for q in quarters] for x in (risks, events)]
    assert np.array(curves.binned(events, risks, 120, weights)) == pytest.approx(np.array(expected))
