"""Metrics of predicted labels over all classes: error, balanced accuracy and macro F1."""

import numpy as np

from study.core.dataset import CLASSIFICATION, Array
from study.metrics.metric import Metric
from study.metrics.predictions import Predictions, ratio
from study.stats.influence import Influence
from study.stats.weighted import weighted_mean, weighted_sum, weights_of


def _error(truth: Array, labels: Array, _: int | None, weights: Array | None) -> Array:
    return weighted_mean(labels != truth, weights)


def _balanced_accuracy(truth: Array, labels: Array, _: int | None, weights: Array | None) -> Array:
    recalls = [
        weighted_mean(labels[..., truth == k] == k, weights_of(weights, truth == k))
        for k in np.unique(truth)
    ]
    return np.mean(recalls, axis=0)


def _balanced_accuracy_influence(p: Predictions) -> Influence:
    """Each row's influence on balanced accuracy.

    A row is set against its class's recall over all splits, so it may be alone in its own.
    """
    right, weights = p.responses == p.truth, p.balanced_weights
    recalls = ratio(np.bincount(p.truth, right * weights), np.bincount(p.truth, weights))
    return p.influence(p.total(right * weights), (right - recalls[p.truth]) * weights, weights)


def _macro_f1(truth: Array, labels: Array, _: int | None, weights: Array | None) -> Array:
    """The mean F1 of the classes that occur in the truth or the labels, as in scikit-learn."""
    classes = range(max(truth.max(), labels.max()) + 1)
    hits = np.array(
        [
            weighted_sum(labels[..., truth == k] == k, weights_of(weights, truth == k))
            for k in classes
        ]
    )
    sizes = np.array(
        [weighted_sum(labels == k, weights) + weighted_sum(truth == k, weights) for k in classes]
    )
    return ratio(2 * hits, sizes).sum(axis=0) / (sizes > 0).sum(axis=0)


def _macro_f1_influence(p: Predictions) -> Influence:
    """Each row's influence on macro F1.

    A class's F1 is its share of right mentions. A row mentions its true and predicted class.
    """
    right = p.responses == p.truth
    mentions = p.count(p.truth, p.weights) + p.count(p.responses, p.weights)
    weight = ratio(1.0, mentions * np.count_nonzero(mentions, axis=1)[:, None])
    earned = 2 * p.count(p.truth, right * p.row_weights) * weight
    f1 = ratio(earned.sum(axis=0), (mentions * weight).sum(axis=0))
    as_true, as_predicted = ((right - f1[k]) * weight[p.split, k] for k in (p.truth, p.responses))
    values = (as_true + as_predicted) * p.row_weights
    return p.influence(earned.sum(axis=1), values, p.balanced_weights)


METRICS = (
    Metric(
        "error",
        "error",
        response="label",
        tasks=CLASSIFICATION,
        unit="percent",
        decimals=2,
        score=_error,
        influence=lambda p: p.weighted_mean(p.responses != p.truth, p.row_shares),
        reported_for=CLASSIFICATION,
    ),
    Metric(
        "balanced-accuracy",
        "balanced accuracy",
        response="label",
        tasks=CLASSIFICATION,
        lower_is_better=False,
        score=_balanced_accuracy,
        influence=_balanced_accuracy_influence,
        reported_for=CLASSIFICATION,
        is_by_class=True,
    ),
    Metric(
        "macro-f1",
        "macro F1",
        response="label",
        tasks=CLASSIFICATION,
        lower_is_better=False,
        score=_macro_f1,
        influence=_macro_f1_influence,
        reported_for=("multiclass",),
        is_by_class=True,
        rewards_guessing=True,
    ),
)
