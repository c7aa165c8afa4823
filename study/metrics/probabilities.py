"""Metrics of class probabilities."""

import numpy as np

from study.core.dataset import CLASSIFICATION
from study.metrics.metric import Metric
from study.metrics.predictions import Predictions
from study.stats.influence import Influence


def _brier_influence(p: Predictions) -> Influence:
    """The squared error of the probabilities: of one class out of two, and else summed over all."""
    squares = ((p.responses - np.eye(p.classes)[p.truth]) ** 2).sum(axis=1)
    return p.weighted_mean(squares / (2 if p.classes == 2 else 1), p.equal_weights)


METRICS = (
    Metric(
        "brier",
        "Brier score",
        response="probabilities",
        tasks=CLASSIFICATION,
        range=(0, 2),
        range_for_two_classes=(0, 1),
        influence=_brier_influence,
        reported_for=CLASSIFICATION,
        meaning="The Brier score is the mean squared error of the probabilities (summed over the "
        "classes if there are more than two), so lower is better.",
    ),
)
