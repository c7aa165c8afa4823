"""From leanings to probabilities that mean what they say, for many candidates at once.

Probabilities are softmax(slope * leanings + offsets), with one offset a class. For two classes that
is Platt's (1999) method. One logistic regression a candidate would take far longer than the search.
"""

import numpy as np

from study.core.dataset import Array

SLOPE_SD = 0.5  # around 1, where the leanings are log-odds already
# Other scores may need any slope, but a huge one would magnify a solver's rounding.
SLOPE_SD_OF_SCORES = 30
LEAST_SLOPE = 1e-3  # for leanings of spread 1. On noise it must not turn the ranking round.
MOST_STEPS, LONGEST_STEP, TOLERANCE = 40, 3.0, 1e-4
CELLS_AT_ONCE = 500_000


def softmax(logits: Array) -> Array:
    """Of [..., class, row]."""
    weights = np.exp(logits - logits.max(axis=-2, keepdims=True))
    return weights / weights.sum(axis=-2, keepdims=True)


def recalibration(leanings: Array, truth: Array, are_log_odds: bool) -> tuple[Array, Array]:
    """Slopes as [candidate] and offsets as [candidate, class], from [candidate, class, row].

    Log-odds keep a slope near 1 unless the rows clearly ask for another, since a slope from few
    rows is noisy.
    """
    counts = np.bincount(truth, minlength=leanings.shape[1])
    # Platt's targets fall just short of 1, so that the slope stays finite where classes part.
    doubt = 1 / (counts[truth] + 2)
    targets = np.where(
        np.arange(len(counts))[:, None] == truth, 1 - doubt, doubt / (len(counts) - 1)
    )
    each = max(CELLS_AT_ONCE // targets.size, 1)
    parts = [
        _fit(leanings[start : start + each].astype(float), targets, are_log_odds)
        for start in range(0, len(leanings), each)
    ]
    slopes, offsets = map(np.concatenate, zip(*parts, strict=True))
    return slopes, offsets


def _fit(leanings: Array, targets: Array, are_log_odds: bool) -> tuple[Array, Array]:
    """By Newton's method, on leanings of mean 0 and spread 1."""
    means = leanings.mean(axis=2)
    z = leanings - means[..., None]
    z -= z.mean(axis=1, keepdims=True)
    spread = np.maximum(np.sqrt((z**2).mean(axis=(1, 2))), 1e-9)
    z /= spread[:, None, None]
    precision = ((SLOPE_SD if are_log_odds else SLOPE_SD_OF_SCORES) * spread) ** -2
    least = LEAST_SLOPE * np.minimum(spread, 1)
    fit = np.column_stack([least, np.tile(np.log(targets.mean(axis=1)), (len(z), 1))])
    active = np.arange(len(z))
    for _ in range(MOST_STEPS):
        gradient, curvature = _derivatives(z[active], targets, fit[active])
        gradient[:, 0] += precision[active] * (fit[active, 0] - spread[active])
        curvature[:, 0, 0] += precision[active]
        is_held = (fit[active, 0] <= least[active]) & (gradient[:, 0] > 0)
        gradient[is_held, 0] = curvature[is_held, 0, 1:] = curvature[is_held, 1:, 0] = 0
        step = np.linalg.solve(curvature, gradient[..., None])[..., 0]
        length = np.abs(step).max(axis=1)
        fit[active] -= step / np.maximum(length / LONGEST_STEP, 1)[:, None]
        fit[:, 0] = np.maximum(fit[:, 0], least)
        if not len(active := active[length > TOLERANCE]):
            break
    slopes = fit[:, 0] / spread
    return slopes, fit[:, 1:] - slopes[:, None] * means


def _derivatives(z: Array, targets: Array, fit: Array) -> tuple[Array, Array]:
    """Of the log-loss, in the slope and then the offsets."""
    chances = softmax(fit[:, :1, None] * z + fit[:, 1:, None])
    errors, apart = chances - targets, z - (chances * z).sum(axis=1, keepdims=True)
    gradient = np.column_stack([np.einsum("ckr,ckr->c", errors, z), errors.sum(axis=2)])
    weighted, size = chances * apart, fit.shape[1]
    curvature = np.empty((len(z), size, size))
    curvature[:, 0, 0] = np.einsum("ckr,ckr->c", weighted, apart)
    curvature[:, 0, 1:] = curvature[:, 1:, 0] = weighted.sum(axis=2)
    curvature[:, 1:, 1:] = chances.sum(axis=2)[..., None] * np.eye(size - 1)
    curvature[:, 1:, 1:] -= chances @ chances.transpose(0, 2, 1)
    return gradient, curvature + 1e-6 * np.eye(size)  # offsets matter only against each other
