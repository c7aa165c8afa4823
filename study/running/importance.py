"""Permutation importance: how much the held-out score worsens when one column is shuffled."""

import numpy as np

from study.core.dataset import Array
from study.running.fitting import Fitted

MOST_COLUMNS = 200  # of a table that gets it at all
MOST_ROWS = 500  # of a test set that are used


def permutation_importance(fitted: Fitted, X: Array, truth: Array, seed: int) -> list[float]:
    """One shuffle of each of the dataset's columns. The model is fitted already, and stays so."""
    problem, rng = fitted.problem, np.random.default_rng(seed)
    if X.shape[1] > MOST_COLUMNS or len(X) < 2:
        return []
    if len(X) > MOST_ROWS:
        # Within each class, so that a rare one keeps its rows.
        order = np.lexsort((rng.random(len(X)), truth))
        rows = order[np.linspace(0, len(X) - 1, MOST_ROWS).astype(int)]
        X, truth = X[rows], truth[rows]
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
