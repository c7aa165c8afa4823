"""Elo ratings and improvability, from losses[dataset, learner].

The formulas are TabArena's, which applies them to each split and not to a dataset's mean. The
intervals are our own.
"""

import numpy as np
from scipy.special import expit

from study.core.dataset import Array
from study.stats.ranking import ranks_of

ANCHOR_RATING = 1000
POINTS = 400 / np.log(10)  # for one unit of log-odds: 400 points are odds of ten to one
RIDGE = 1e-6 / np.log(10) ** 2  # keeps a learner that always wins, or never does, finite
RESAMPLES = 1000
MOST_STEPS, LONGEST_STEP = 2000, 2.0  # many learners in one strict order need hundreds of steps
TOLERANCE = 1e-4  # in log-odds, so a fiftieth of a point


def elo(losses: Array, anchor: int) -> Array:
    """Return Elo ratings: a Bradley-Terry fit to the wins and losses, with a tie as half each."""
    return _ratings(_wins(losses).sum(axis=0)[None], len(losses), anchor)[0]


def elo_intervals(losses: Array, anchor: int) -> Array:
    """Bootstrap the datasets for 95% intervals of the gap to the anchor, as [end, learner]."""
    drawn = np.random.default_rng(0).integers(len(losses), size=(RESAMPLES, len(losses)))
    ratings = _ratings(_wins(losses)[drawn].sum(axis=1), len(losses), anchor)
    return np.quantile(ratings, [0.025, 0.975], axis=0)


def improvability(losses: Array) -> Array:
    """The mean share of a learner's loss that each dataset's best learner would spare."""
    spared = losses - losses.min(axis=1, keepdims=True)
    return (spared / np.where(losses > 0, losses, 1)).mean(axis=0)


def _wins(losses: Array) -> Array:
    return losses.shape[1] - ranks_of(losses)


def _ratings(wins: Array, datasets: int, anchor: int) -> Array:
    """Fit ratings to wins[sample, learner] by Newton's method. All pairs meet on each dataset."""
    strengths, eye = np.zeros(wins.shape), np.eye(wins.shape[1])
    for _ in range(MOST_STEPS):
        probabilities = expit(strengths[:, :, None] - strengths[:, None, :]) * (1 - eye)
        gradient = wins - datasets * probabilities.sum(axis=2) - RIDGE * strengths
        spread = datasets * probabilities * (1 - probabilities)
        hessian = eye * (spread.sum(axis=2, keepdims=True) + RIDGE) - spread
        step = np.linalg.solve(hessian, gradient[..., None])[..., 0]
        longest = np.abs(step).max(axis=1, keepdims=True)
        strengths += step / np.maximum(longest / LONGEST_STEP, 1)
        if longest.max() < TOLERANCE:
            return ANCHOR_RATING + POINTS * (strengths - strengths[:, [anchor]])
    raise ArithmeticError(f"The Elo ratings did not converge in {MOST_STEPS} steps.")
