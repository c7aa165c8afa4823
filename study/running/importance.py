"""Permutation importance: how much the held-out score worsens when one column is shuffled."""

import numpy as np

from study.core.dataset import Array
from study.running.fitting import Fitted

MOST_COLUMNS = 200  # of a table that gets it at all
MOST_ROWS = 500  # of a test set that are used


def stratified_sample(truth: Array, rng: np.random.Generator, most: int = MOST_ROWS) -> Array:
    """Pick at most `most` rows, stratified so that a rare class keeps its share."""
    if len(truth) <= most:
        return np.arange(len(truth))
    order = np.lexsort((rng.random(len(truth)), truth))
    return order[np.linspace(0, len(truth) - 1, most).astype(int)]


def permutation_importance(fitted: Fitted, X: Array, truth: Array, seed: int) -> list[float]:
    """Shuffle each column once, and return how much the score worsens. Nothing is refitted."""
    problem, rng = fitted.problem, np.random.default_rng(seed)
    if X.shape[1] > MOST_COLUMNS or len(X) < 2:
        return []
    used = stratified_sample(truth, rng)
    X, truth = X[used], truth[used]
    shuffled = np.array([rng.permutation(column) for column in X.T])
    # Only rows that a shuffle changes are asked about again. With few levels, most stay the same.
    columns, rows = np.nonzero(~((shuffled == X.T) | (np.isnan(shuffled) & np.isnan(X.T))))
    changed = X[rows]
    changed[np.arange(len(rows)), columns] = shuffled[columns, rows]
    answers = fitted.respond(np.vstack([X, changed]), problem.metric.response)
    asked = np.tile(np.arange(len(X)), (X.shape[1] + 1, 1))  # the last stays whole
    asked[columns, rows] = len(X) + np.arange(len(rows))
    responses = np.moveaxis(answers[..., asked], -2, 0)
    scores = problem.metric.compute(truth, responses, problem.positive)
    losses = scores if problem.metric.lower_is_better else -scores
    return [float(f"{rise:.6g}") for rise in losses[:-1] - losses[-1]]
