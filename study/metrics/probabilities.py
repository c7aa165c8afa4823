"""Log-loss and the Brier score. Both are proper scoring rules: true probabilities score best."""

from collections.abc import Callable
from typing import Any

import numpy as np

from study.core.dataset import CLASSIFICATION, Array
from study.metrics.metric import Metric
from study.stats.weighted import weighted_mean

LEAST = float(np.finfo(float).eps)  # as in scikit-learn


def _log_losses(truth: Array, probabilities: Array) -> Array:
    return -np.log(np.maximum(probabilities[..., truth, np.arange(len(truth))], LEAST))


def _squared_errors(truth: Array, probabilities: Array) -> Array:
    """Each row's Brier score: of one class out of two, and else summed over all classes."""
    classes = probabilities.shape[-2]
    squares = ((probabilities - (np.arange(classes)[:, None] == truth)) ** 2).sum(axis=-2)
    return squares / (2 if classes == 2 else 1)


def _mean_of(losses: Callable[[Array, Array], Array], name: str, label: str, **more: Any) -> Metric:
    """Make a metric that is the mean of a loss for each row."""
    return Metric(
        name,
        label,
        response="probabilities",
        tasks=CLASSIFICATION,
        score=lambda truth, stated, _, weights: weighted_mean(losses(truth, stated), weights),
        influence=lambda p: p.weighted_mean(losses(p.truth, p.responses.T), p.row_shares),
        baseline="class-share",
        **more,
    )


METRICS = (
    _mean_of(_log_losses, "log-loss", "log-loss", range=(0, np.inf)),
    _mean_of(
        _squared_errors,
        "brier",
        "Brier score",
        range=(0, 2),
        range_for_two_classes=(0, 1),
        reported_for=CLASSIFICATION,
        meaning="The Brier score is the mean squared error of the probabilities, so lower is "
        "better.",
    ),
)
