"""The calibration slope as a metric: whether predicted risks are too extreme or too modest."""

import numpy as np

from study.metrics.metric import Metric
from study.metrics.predictions import Predictions
from study.stats.calibration import calibration_slope
from study.stats.influence import Influence


def _slope_influence(p: Predictions) -> Influence | None:
    """The calibration slope of all splits pooled: a small split's own can be wild or infinite."""
    risks = p.responses[:, p.positive]
    # A constant guess differs between splits, and a slope through those guesses means nothing.
    if (risks == risks[np.searchsorted(p.split, p.split)]).all():
        return None
    if (fit := calibration_slope(p.truth == p.positive, risks, p.weights)) is None:
        return None
    values = fit.influence[:, -1] * p.splits
    weights = p.row_weights * p.splits / p.row_weights.sum()
    return p.influence(fit.coefficients[-1] + p.total(values), values, weights)


METRICS = (
    Metric(
        "calibration-slope",
        "calibration slope",
        response="probabilities",
        tasks=("binary",),
        range=(-np.inf, np.inf),
        decimals=2,
        influence=_slope_influence,
        reported_for=("binary",),
        meaning="The calibration slope should be 1: below that the risks are too extreme, and "
        "above it too modest. It pools all splits, and leaves out risks of exactly 0 or 1.",
        is_by_class=True,
    ),
)
