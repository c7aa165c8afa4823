"""Probability calibration (Platt scaling), for many hyperparameter candidates at once.

Probabilities are softmax(slope * logits + offsets), with one offset a class. For two classes that
is Platt's (1999) method. One logistic regression a candidate would take far longer than the search.
"""

from dataclasses import dataclass

import numpy as np

from study.core.dataset import Array
from study.stats.convergence import warn_unconverged

# Scores that are no log-odds may need any slope, but a huge one would magnify a solver's rounding.
SLOPE_SD_OF_SCORES = 30
LEAST_SLOPE = 1e-3  # for logits of spread 1. On noise it must not turn the ranking round.
# A class's logit is an outlier if it lies this far below its row's highest, and also so many
# times as far as it does in nine rows of ten.
OUTLYING_GAP, OUTLYING_RATIO = 20.0, 3.0
MOST_STEPS, MOST_HALVINGS, LONGEST_STEP = 100, 50, 3.0
TOLERANCE = 1e-7  # the log-loss a row that one more Newton step may still promise
CELLS_AT_ONCE = 100_000  # few enough to stay in the processor's cache


def softmax(logits: Array) -> Array:
    """Turn logits of shape [..., class, row] into probabilities."""
    weights = np.exp(logits - logits.max(axis=-2, keepdims=True))
    return weights / weights.sum(axis=-2, keepdims=True)


def logistic(log_odds: Array) -> tuple[Array, Array]:
    """Give the probabilities, and log(1 + odds), of which the log-loss is made."""
    lesser = np.exp(-np.abs(log_odds))
    total = 1 + lesser
    return np.maximum(lesser, log_odds > 0) / total, np.log(total) + np.maximum(log_odds, 0)


def recalibration(
    logits: Array, truth: Array, are_log_odds: bool, weights: Array | None = None
) -> tuple[Array, Array]:
    """Fit slopes[candidate] and offsets[candidate, class] to logits[candidate, class, row].

    A slope from few rows is noisy, so that of log-odds has a prior of 1 ± 1. The prior widens for
    log-odds that hardly vary, since a strong penalty shrinks those of a good model too.

    Against the prior, a row of weight 1 counts as one row.
    """
    counts = np.bincount(truth, weights, logits.shape[1])
    # The targets fall just short of 1, so that the slope stays finite where classes part. Platt
    # allows for one wrong row a class. Half a row, as in Jeffreys's prior, leaves risks less timid.
    smoothing = 0.5 / (counts[truth] + 1)
    targets = np.where(
        np.arange(len(counts))[:, None] == truth, 1 - smoothing, smoothing / (len(counts) - 1)
    )
    targets = targets if weights is None else targets * weights
    each = max(CELLS_AT_ONCE // targets.size, 1)
    parts = [
        _fit(logits[start : start + each].astype(float), targets, weights, are_log_odds)
        for start in range(0, len(logits), each)
    ]
    slopes, offsets = map(np.concatenate, zip(*parts, strict=True))
    return slopes, offsets


def without_outliers(logits: Array) -> Array:
    """Clip extreme logits[candidate, class, row], and shift each row's highest to 0.

    Boosting can give a rare class 1e50 on a few rows, which alone would decide the slope.
    """
    gaps = logits.max(axis=1, keepdims=True) - logits
    if gaps.max() > OUTLYING_GAP:
        usual = np.quantile(gaps, 0.9, axis=(1, 2), keepdims=True)
        gaps = np.minimum(gaps, np.maximum(OUTLYING_GAP, OUTLYING_RATIO * usual))
    return -gaps


def _fit(
    logits: Array, targets: Array, weights: Array | None, are_log_odds: bool
) -> tuple[Array, Array]:
    """Fit one batch of candidates. The solver works on logits of mean 0 and spread 1."""
    logits = without_outliers(logits)
    means = logits.mean(axis=2)
    z = logits - means[..., None]
    z -= z.mean(axis=1, keepdims=True)
    spread = np.maximum(np.sqrt((z**2).mean(axis=(1, 2))), 1e-9)
    z /= spread[:, None, None]
    prior_sd = np.maximum(spread, 1) if are_log_odds else SLOPE_SD_OF_SCORES * spread
    least = LEAST_SLOPE * np.minimum(spread, 1)
    kind = _TwoClasses if len(targets) == 2 else _Objective
    fit = _minimise(kind(z, targets, weights, spread, prior_sd**-2), least)
    slopes = fit[:, 0] / spread
    offsets = fit[:, 1:] - slopes[:, None] * means
    return slopes, offsets - offsets.mean(axis=1, keepdims=True)


@dataclass(frozen=True)
class _Objective:
    """Each candidate's summed log-loss, plus a normal prior on its slope.

    A fit is [candidate, 1 + class]: the slope, and then the offsets.
    """

    z: Array
    targets: Array  # times the rows' weights
    weights: Array | None
    prior_mean: Array
    prior_precision: Array

    def only(self, candidates: Array) -> "_Objective":
        """The objective of the candidates in this mask."""
        if candidates.all():
            return self
        prior = self.prior_mean[candidates], self.prior_precision[candidates]
        return type(self)(self.z[candidates], self.targets, self.weights, *prior)

    def _weighted(self, by_row: Array) -> Array:
        return by_row if self.weights is None else by_row * self.weights

    def at(self, fit: Array) -> tuple[Array, Array]:
        """The objective's values at this fit, and the probabilities."""
        losses, probabilities = self._losses(fit)
        return losses + self.prior_precision * (fit[:, 0] - self.prior_mean) ** 2 / 2, probabilities

    def derivatives(self, fit: Array, probabilities: Array) -> tuple[Array, Array]:
        """The gradient and the Hessian."""
        gradient, hessian = self._derivatives_of_losses(probabilities)
        gradient[:, 0] += self.prior_precision * (fit[:, 0] - self.prior_mean)
        hessian[:, 0, 0] += self.prior_precision
        return gradient, hessian + 1e-6 * np.eye(fit.shape[1])  # only offsets' differences matter

    def _losses(self, fit: Array) -> tuple[Array, Array]:
        logits = fit[:, :1, None] * self.z + fit[:, 1:, None]
        logits -= logits.max(axis=1, keepdims=True)
        powers = np.exp(logits)
        totals = powers.sum(axis=1)
        losses = self._weighted(np.log(totals)).sum(axis=1)
        losses -= logits.reshape(len(fit), -1) @ self.targets.ravel()
        return losses, powers / totals[:, None]

    def _derivatives_of_losses(self, probabilities: Array) -> tuple[Array, Array]:
        z, size = self.z, 1 + len(self.targets)
        expected = self._weighted(probabilities)
        errors = expected - self.targets
        apart = z - (probabilities * z).sum(axis=1, keepdims=True)
        gradient = np.column_stack([np.einsum("ckr,ckr->c", errors, z), errors.sum(axis=2)])
        weighted = expected * apart
        hessian = np.empty((len(z), size, size))
        hessian[:, 0, 0] = np.einsum("ckr,ckr->c", weighted, apart)
        hessian[:, 0, 1:] = hessian[:, 1:, 0] = weighted.sum(axis=2)
        hessian[:, 1:, 1:] = expected.sum(axis=2)[..., None] * np.eye(size - 1)
        hessian[:, 1:, 1:] -= expected @ probabilities.transpose(0, 2, 1)
        return gradient, hessian


class _TwoClasses(_Objective):
    """The same objective from the second class alone, since the first one's logits mirror it."""

    # From a fit to the slope and the offset of the second class's log-odds.
    TO_LOG_ODDS = np.array([[2.0, 0.0], [0.0, -1.0], [0.0, 1.0]])

    def _losses(self, fit: Array) -> tuple[Array, Array]:
        slopes, offsets = (fit @ self.TO_LOG_ODDS).T[..., None]
        log_odds = slopes * self.z[:, 1] + offsets
        risks, log_totals = logistic(log_odds)
        return self._weighted(log_totals).sum(axis=1) - np.vecdot(log_odds, self.targets[1]), risks

    def _derivatives_of_losses(self, probabilities: Array) -> tuple[Array, Array]:
        z, expected = self.z[:, 1], self._weighted(probabilities)
        errors, spread = expected - self.targets[1], expected * (1 - probabilities)
        across = (along := spread * z).sum(axis=1)
        gradient = np.column_stack([np.vecdot(errors, z), errors.sum(axis=1)])
        hessian = np.array([[np.vecdot(along, z), across], [across, spread.sum(axis=1)]]).T
        return gradient @ self.TO_LOG_ODDS.T, self.TO_LOG_ODDS @ hessian @ self.TO_LOG_ODDS.T


def _minimise(objective: _Objective, least: Array) -> Array:
    """Minimise by Newton's method with a line search. No slope falls below its `least`."""
    rows = objective.targets.shape[1]
    start = np.log(objective.targets.mean(axis=1))
    best = np.column_stack([least, np.tile(start, (len(least), 1))])
    active = np.arange(len(best))
    values, probabilities = objective.at(best)
    for _ in range(MOST_STEPS):
        gradient, hessian = objective.derivatives(best[active], probabilities)
        step = _newton_step(gradient, hessian, is_at_least=best[active, 0] <= least[active])
        goes_on = -(gradient * step).sum(axis=1) / 2 > TOLERANCE * rows
        if not goes_on.any():
            return best
        active, objective = active[goes_on], objective.only(goes_on)
        best[active], values, probabilities = _line_search(
            objective, best[active], step[goes_on], values[goes_on], least[active]
        )
    warn_unconverged("The calibration of probabilities")
    return best


def _newton_step(gradient: Array, hessian: Array, is_at_least: Array) -> Array:
    """Newton's step. Where the slope is at its least and would fall, only the offsets move."""
    step = -np.linalg.solve(hessian, gradient[..., None])[..., 0]
    if (is_held := is_at_least & (step[:, 0] < 0)).any():
        of_offsets = hessian[is_held, 1:, 1:], gradient[is_held, 1:, None]
        step[is_held, 0], step[is_held, 1:] = 0, -np.linalg.solve(*of_offsets)[..., 0]
    return step


def _line_search(
    objective: _Objective, fit: Array, step: Array, before: Array, least: Array
) -> tuple[Array, Array, Array]:
    """Halves each step until it lowers the objective. Gives the fit, and `objective.at` there."""
    lengths = np.minimum((LONGEST_STEP + fit[:, 0]) / np.abs(step).max(axis=1), 1)
    room = fit[:, 0] - least
    np.divide(room, -step[:, 0], out=lengths, where=lengths * -step[:, 0] > room)
    moved = fit + lengths[:, None] * step
    moved[:, 0] = np.where(moved[:, 0] < least * (1 + 1e-9), least, moved[:, 0])  # rounding
    values, probabilities = objective.at(moved)
    for _ in range(MOST_HALVINGS):
        if not (is_worse := values > before).any():
            break
        moved[is_worse] = (fit[is_worse] + moved[is_worse]) / 2
        values[is_worse], probabilities[is_worse] = objective.only(is_worse).at(moved[is_worse])
    return moved, values, probabilities
