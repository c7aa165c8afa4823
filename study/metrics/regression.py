"""Regression metrics: RMSE, MAE, the sum of squared errors and R²."""

from dataclasses import replace
from functools import partial

import numpy as np

from study.core.dataset import Array
from study.metrics.metric import Metric
from study.metrics.predictions import Predictions, ratio
from study.stats.influence import Influence
from study.stats.weighted import weighted_mean, weighted_sum


def _sse(truth: Array, values: Array, _: int | None, weights: Array | None) -> Array:
    return weighted_sum((values - truth) ** 2, weights)


def _sse_influence(p: Predictions) -> Influence:
    squares = (p.responses - p.truth) ** 2 * p.row_weights
    return p.influence(p.total(squares), squares - squares.mean(), p.row_shares)


def _rmse(truth: Array, values: Array, _: int | None, weights: Array | None) -> Array:
    return np.sqrt(weighted_mean((values - truth) ** 2, weights))


def _rmse_influence(p: Predictions) -> Influence:
    """Each row's influence on the RMSE.

    It uses a - b = (a² - b²) / (a + b), which holds however far an outlier moves a split.
    """
    squares = (p.responses - p.truth) ** 2
    scores = np.sqrt(p.total(squares * p.row_shares))
    values = ratio(squares - scores.mean() ** 2, scores[p.split] + scores.mean())
    return p.influence(scores, values * p.row_shares, p.row_shares)


def _mae(truth: Array, values: Array, _: int | None, weights: Array | None) -> Array:
    return weighted_mean(np.abs(values - truth), weights)


def _r2(truth: Array, values: Array, _: int | None, weights: Array | None) -> Array:
    spread = weighted_sum((truth - weighted_mean(truth, weights)) ** 2, weights)
    return 1 - _sse(truth, values, None, weights) / spread


def _r2_influence(p: Predictions) -> Influence:
    """Each row's influence on R²: it adds to its split's errors, and to the total variance."""
    squares = (p.responses - p.truth) ** 2 * p.row_weights
    spread = (p.truth - p.total(p.truth * p.row_shares)[p.split]) ** 2 * p.row_weights
    unexplained = p.total(squares) / p.total(spread)
    values = (unexplained.mean() * spread - squares) / p.total(spread)[p.split]
    return p.influence(1 - unexplained, values, p.row_shares)


def _pooled_r2_influence(p: Predictions) -> Influence | None:
    if not np.ptp(p.truth):
        return None
    squares = (p.responses - p.truth) ** 2
    spread = (p.truth - weighted_mean(p.truth, p.weights)) ** 2
    unexplained = p.pooled_ratio(squares, spread, counts=np.ones(len(squares)))
    return replace(unexplained, scores=1 - unexplained.scores, values=-unexplained.values)


_metric = partial(Metric, response="value", tasks=("regression",), baseline="mean")
_error = partial(_metric, unit="target", range=(0, np.inf), decimals=None)

METRICS = (
    _error(
        "rmse",
        "RMSE",
        score=_rmse,
        influence=_rmse_influence,
        reported_for=("regression",),
        needs_large_folds=True,
    ),
    _error(
        "mae",
        "MAE",
        score=_mae,
        influence=lambda p: p.weighted_mean(np.abs(p.responses - p.truth), p.row_shares),
        reported_for=("regression",),
        baseline="median",
    ),
    _error("sse", "SSE", score=_sse, influence=_sse_influence),
    _metric(
        "r2",
        "R²",
        lower_is_better=False,
        range=(-np.inf, 1),
        score=_r2,
        influence=_r2_influence,
        is_defined=lambda truth, _: bool(np.ptp(truth)),
        meaning="R² sets each split's errors against the spread of its own test rows.",
        needs_large_folds=True,
    ),
    _metric(
        "pooled-r2",
        "R²",
        lower_is_better=False,
        range=(-np.inf, 1),
        influence=_pooled_r2_influence,
        reported_for=("regression",),
        meaning="R² pools all splits, and sets the errors against the spread of the scored rows.",
    ),
)
