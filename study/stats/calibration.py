"""Measuring calibration: the slope, intercept and spline of outcomes regressed on predictions.

Each fit comes with each row's influence on the coefficients, from which standard errors follow.
Weights are sampling weights: a row counts by its weight, and is still one observation.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit, logit

from study.core.dataset import Array
from study.stats.weighted import weights_of

MOST_STEPS, LAST_STEP = 60, 1e-9
WORST_CONDITION = 1e12


@dataclass(frozen=True)
class Fit:
    """A regression's coefficients, and each row's influence on them."""

    coefficients: Array
    influence: Array  # [row, coefficient]: about how far each falls if the row is left out


def _with_influence(
    coefficients: Array, design: Array, residuals: Array, variances: Array, weights: Array
) -> Fit | None:
    """Add each row's approximate leave-one-out effect to the coefficients."""
    residuals, variances = residuals * weights, variances * weights
    pull = design @ np.linalg.inv((design.T * variances) @ design)
    one_minus_leverage = 1 - variances * (pull * design).sum(axis=1)
    if one_minus_leverage.min() < 1e-8:  # one row alone decides a coefficient
        return None
    influence = pull * (residuals / one_minus_leverage)[:, None]
    return Fit(coefficients, influence - np.outer(weights, influence.sum(axis=0) / weights.sum()))


def logistic_fit(
    design: Array, events: Array, offset: Array | float = 0.0, weights: Array | None = None
) -> Fit | None:
    """Fit an unpenalised logistic regression. None if no finite fit is best.

    It uses Newton's method, since scikit-learn's logistic regression takes no offset.
    """
    if events.all() or not events.any():
        return None
    weights = np.ones(len(events)) if weights is None else weights
    signs, coefficients = np.where(events, 1, -1), np.zeros(design.shape[1])

    def likelihood(at: Array) -> float:
        return float((weights * log_expit(signs * (design @ at + offset))).sum())

    reached = likelihood(coefficients)
    for _ in range(MOST_STEPS):
        linear = signs * (design @ coefficients + offset)
        misses = expit(-linear)
        residuals, variances = signs * misses, expit(linear) * misses
        information = (design.T * (variances * weights)) @ design
        if not np.linalg.cond(information) < WORST_CONDITION:
            return None
        step = np.linalg.solve(information, design.T @ (residuals * weights))
        if np.abs(step).max() < LAST_STEP * (1 + np.abs(coefficients).max()):
            return _with_influence(coefficients + step, design, residuals, variances, weights)
        floor = reached * (1 + 1e-12)
        while (reached := likelihood(coefficients + step)) < floor:
            step /= 2
        coefficients = coefficients + step
    return None


def is_uncertain(risks: Array) -> Array:
    """Mask the risks that lie strictly between 0 and 1.

    A risk of exactly 0 or 1 has no logit, and any stand-in for it would decide the fit.
    """
    return (risks > 0) & (risks < 1)


def _on_all_rows(fit: Fit | None, used: Array) -> Fit | None:
    if fit is None:
        return None
    influence = np.zeros((len(used), len(fit.coefficients)))
    influence[used] = fit.influence
    return Fit(fit.coefficients, influence)


def calibration_slope(events: Array, risks: Array, weights: Array | None = None) -> Fit | None:
    """Regress the events on logit(risk). The last coefficient is the calibration slope."""
    used = is_uncertain(risks)
    logits = logit(risks[used])
    if not len(logits) or np.ptp(logits) < 1e-9:
        return None
    design = np.column_stack([np.ones(len(logits)), logits - logits.mean()])
    return _on_all_rows(logistic_fit(design, events[used], weights=weights_of(weights, used)), used)


def calibration_intercept(events: Array, risks: Array, weights: Array | None = None) -> Fit | None:
    """Fit calibration-in-the-large: an intercept, with logit(risk) as an offset."""
    used = is_uncertain(risks)
    design = np.ones((used.sum(), 1))
    fit = logistic_fit(design, events[used], logit(risks[used]), weights_of(weights, used))
    return _on_all_rows(fit, used)


def straight_line(observed: Array, predicted: Array, weights: Array | None = None) -> Fit | None:
    """Fit the least-squares intercept and slope of the observed values on the predicted."""
    centre, spread = predicted.mean(), predicted.std()
    if spread <= 1e-12 * abs(centre):
        return None
    design = np.column_stack([np.ones(len(predicted)), (predicted - centre) / spread])
    weights = np.ones(len(observed)) if weights is None else weights
    roots = np.sqrt(weights)
    best = np.linalg.lstsq(design * roots[:, None], observed * roots)[0]
    fit = _with_influence(best, design, observed - design @ best, np.ones(len(observed)), weights)
    unscaled = np.array([[1, 0], [-centre / spread, 1 / spread]])
    return fit and Fit(fit.coefficients @ unscaled, fit.influence @ unscaled)


def spline_basis(values: Array, knots: Array) -> Array:
    """Return the design matrix of a constant and a restricted cubic spline.

    Such a spline is straight beyond the outer knots.
    """
    values, knots = (values - knots[0]) / np.ptp(knots), (knots - knots[0]) / np.ptp(knots)
    cubes = np.maximum(values[:, None] - knots, 0) ** 3
    bends = (cubes[:, :-1] - cubes[:, -1:]) / (1 - knots[:-1])
    return np.column_stack([np.ones(len(values)), values, bends[:, :-1] - bends[:, -1:]])
