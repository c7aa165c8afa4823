"""How often the event came at each risk, as a smooth curve with a band."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit, stdtrit

from study.analysis.validation.predicted import Predicted
from study.core.dataset import Array
from study.stats.calibration import is_uncertain, logistic_fit, spline_basis
from study.stats.cluster_interval import FEWEST_CLUSTERS
from study.stats.fixed_intervals import CONFIDENCE

# The knots' quantiles, by the fewest clusters that the rarer class needs for them.
KNOTS = {500: (0.05, 0.275, 0.5, 0.725, 0.95), 100: (0.05, 0.35, 0.65, 0.95), 0: (0.1, 0.5, 0.9)}
DRAWN, POINTS = (0.01, 0.99), 100  # beyond these quantiles, few rows hold the curve


@dataclass(frozen=True)
class SmoothCurve:
    """A smooth calibration curve: the event rate at each risk, with a pointwise 95% band."""

    risks: Array
    observed: Array
    low: Array
    high: Array


def smooth_curve(rows: Predicted) -> SmoothCurve | None:
    """Fit the outcome on a spline of logit(risk), by logistic regression. None if none fits."""
    rows = rows.only(is_uncertain(rows.risks))
    if (rarer := min(rows.clusters_by_class)) < FEWEST_CLUSTERS:
        return None
    logits = logit(rows.risks)
    shares = next(shares for fewest, shares in KNOTS.items() if rarer >= fewest)
    knots = np.unique(np.quantile(logits, shares))
    if len(knots) < 3 or not (fit := logistic_fit(spline_basis(logits, knots), rows.events)):
        return None
    first, last = np.quantile(rows.risks, DRAWN)
    risks = np.linspace(first, last, POINTS)
    basis = spline_basis(logit(risks), knots)
    by_cluster = np.array([np.bincount(rows.clusters, column) for column in fit.influence.T])
    errors = np.sqrt(((basis @ (by_cluster @ by_cluster.T)) * basis).sum(axis=1).clip(0))
    centre, half_width = basis @ fit.coefficients, errors * stdtrit(rarer - 1, (1 + CONFIDENCE) / 2)
    return SmoothCurve(risks, expit(centre), expit(centre - half_width), expit(centre + half_width))
