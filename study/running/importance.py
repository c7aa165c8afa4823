"""Permutation importance: how much the held-out score worsens when columns are shuffled.

A second test asks how far the score rests on one or two columns. A few suspects are picked from
the table alone, so every split and learner tries the same ones, and a wide table takes no more
predictions than a narrow one.
"""

from itertools import combinations
from typing import Any

import numpy as np
from scipy.stats import rankdata

from study.core.dataset import Array, Dataset
from study.learners.used_columns import used_columns
from study.running.fitting import Fitted
from study.stats.weighted import weights_of

MOST_COLUMNS = 200  # of a table whose every column is shuffled. See also `wide_importance`.
MOST_ROWS = 500  # of a test set that are used
SUSPECTS = 4
BINS = 8  # of a numeric column, at most
MOST_SCREENED_ROWS = 2000
STANDS_IN = 0.7  # the share of what a column tells of the target, which another must repeat
FEWEST_SHUFFLED_ROWS = 50  # a smaller test set is shuffled several times
# Each job brings its own copy of the dataset, so a worker knows it again by its content.
_SUSPECTS_OF: dict[tuple[str, tuple[bool, ...]], list[list[int]]] = {}


def stratified_sample(truth: Array, rng: np.random.Generator, most: int = MOST_ROWS) -> Array:
    """Pick at most `most` rows, stratified so that a rare class keeps its share."""
    if len(truth) <= most:
        return np.arange(len(truth))
    order = np.lexsort((rng.random(len(truth)), truth))
    return order[np.linspace(0, len(truth) - 1, most).astype(int)]


def permutation_importance(fitted: Fitted, dataset: Dataset, test: Array, seed: int) -> list[float]:
    """Shuffle each column once, and return how much the score worsens. Nothing is refitted."""
    problem, rng = fitted.problem, np.random.default_rng(seed)
    if len(dataset.columns) > MOST_COLUMNS or len(test) < 2:
        return []
    used = test[stratified_sample(dataset.y[test], rng)]
    X, truth, weights = dataset.X[used], dataset.y[used], weights_of(dataset.weights, used)
    shuffled = np.array([shuffled_column(column, weights, rng) for column in X.T])
    # Only rows that a shuffle changes are asked about again. With few levels, most stay the same.
    is_changed = ~((shuffled == X.T) | (np.isnan(shuffled) & np.isnan(X.T)))
    is_used = np.isin(range(X.shape[1]), used_columns(fitted.training.preprocessor, fitted.model))
    columns, rows = np.nonzero(is_changed & is_used[:, None])
    changed = X[rows]
    changed[np.arange(len(rows)), columns] = shuffled[columns, rows]
    answers = fitted.respond(np.vstack([X, changed]), problem.metric.response)
    asked = np.tile(np.arange(len(X)), (X.shape[1] + 1, 1))  # the last stays whole
    asked[columns, rows] = len(X) + np.arange(len(rows))
    return rises_in_loss(fitted, truth, np.moveaxis(answers[..., asked], -2, 0), weights)


def rises_in_loss(
    fitted: Fitted, truth: Array, responses: Array, weights: Array | None
) -> list[float]:
    """How much worse each set of responses scores than the last one."""
    problem = fitted.problem
    scores = problem.metric.compute(truth, responses, problem.positive, weights)
    losses = scores if problem.metric.lower_is_better else -scores
    return [float(f"{rise:.6g}") for rise in losses[:-1] - losses[-1]]


def shuffled_column(column: Array, weights: Array | None, rng: np.random.Generator) -> Array:
    """Under weights, values are drawn by weight, to be as common as in the population."""
    if weights is None:
        return rng.permutation(column)
    return rng.choice(column, len(column), p=weights / weights.sum())


def shuffled_scores(fitted: Fitted, dataset: Dataset, test: Array, seed: int) -> dict[str, Any]:
    """Score the test rows as they are, all shuffled, and with each suspect or pair shuffled.

    A suspect is a list of columns: one, and then those that can stand in for it. `without` is the
    score with the suspects shuffled, and `alone` with all other columns shuffled.
    """
    if len(test) < 2 or len(dataset.columns) < 2:
        return {}
    problem, rng = fitted.problem, np.random.default_rng(seed)
    test = test[stratified_sample(dataset.y[test], rng)]
    orders = [rng.permutation(len(test)) for _ in range(-(-FEWEST_SHUFFLED_ROWS // len(test)))]
    rows, donors = np.concatenate(orders), np.concatenate([np.roll(order, 1) for order in orders])
    X, truth = dataset.X[test], dataset.y[test]
    of_rows = weights_of(dataset.weights, test[rows])
    # A mixed row stands for every pair of the rows that its two parts stand for.
    of_pairs = None if dataset.weights is None else of_rows * dataset.weights[test[donors]]

    def score(responses: Array, whose: Array, weights: Array | None = of_pairs) -> float:
        found = problem.metric.compute(truth[whose], responses, problem.positive, weights)
        return float(f"{found:.6g}")

    content = dataset.fingerprint, tuple(column.is_text for column in dataset.columns)
    if content not in _SUSPECTS_OF:
        _SUSPECTS_OF[content] = suspect_columns(dataset)
    suspects = _SUSPECTS_OF[content]
    choices = [*combinations(suspects, 1), *combinations(suspects, 2)]
    mixed = np.tile(X[rows], (len(choices), 1, 1))
    for copy, chosen in zip(mixed, choices, strict=True):
        columns = np.concatenate(chosen)
        copy[:, columns] = X[np.ix_(donors, columns)]
    answers = fitted.respond(np.vstack([X[rows], *mixed]), problem.metric.response)
    if not np.isfinite(answers).all():
        return {}
    whole, *of_mixed = np.split(answers, len(choices) + 1, axis=-1)
    # A mixed row is one row with the suspects shuffled, and its donor with all the rest shuffled.
    tried = [
        {"suspects": list(chosen), "without": score(own, rows), "alone": score(own, donors)}
        for chosen, own in zip(choices, of_mixed, strict=True)
    ]
    return {"whole": score(whole, rows, of_rows), "nothing": score(whole, donors), "tried": tried}


def suspect_columns(dataset: Dataset) -> list[list[int]]:
    """Greedily pick the columns that best explain the target, each with its near duplicates."""
    rows = stratified_sample(dataset.y, np.random.default_rng(0), MOST_SCREENED_ROWS)
    y, bins = dataset.y[rows], binned(dataset.X[rows], dataset.categorical)
    bins[:, [column.is_text for column in dataset.columns]] = 0  # a bin a row would explain all
    rest = np.eye(len(dataset.classes))[y] if dataset.classes else rankdata(y)[:, None]
    is_free = np.ones(len(dataset.columns), bool)
    suspects: list[list[int]] = []
    while len(suspects) < SUSPECTS and is_free.any():
        best = int(np.where(is_free, explained(rest, bins), -np.inf).argmax())
        own = bins[:, best]
        means = np.array([np.bincount(own, part) for part in rest.T]).T
        effect = means[own] / np.bincount(own)[own, None]
        is_free[best] = False
        repeated = explained(effect, bins)
        stand_ins = np.flatnonzero(is_free & (repeated >= STANDS_IN))
        is_free[stand_ins] = False
        suspects.append([best, *stand_ins[np.argsort(-repeated[stand_ins])].tolist()])
        rest = rest - effect
    return suspects


def binned(X: Array, categorical: Array) -> Array:
    """Bin each column by its levels or its quantiles, from 1. Blank cells have the bin 0."""
    is_blank, count = np.isnan(X), int(np.clip(len(X) // 10, 2, BINS))
    ranks = rankdata(np.where(is_blank, np.inf, X), axis=0) - 0.5
    quantiles = ranks * count // np.maximum((~is_blank).sum(axis=0), 1)
    return np.where(is_blank, 0, 1 + np.where(categorical, X, quantiles)).astype(int)


def explained(values: Array, bins: Array) -> Array:
    """For each column of bins, the adjusted R² of predicting the values by their bin's mean."""
    (rows, columns), centred = bins.shape, values - values.mean(axis=0)
    widths = bins.max(axis=0) + 1
    owner = np.repeat(np.arange(columns), widths)
    cells = (bins + np.cumsum(widths) - widths).ravel()
    sizes = np.bincount(cells)
    squares = sum(np.bincount(cells, np.repeat(part, columns)) ** 2 for part in centred.T)
    between = np.bincount(owner, squares / np.maximum(sizes, 1))
    unexplained = 1 - between / max((centred**2).sum(), 1e-12)
    return 1 - unexplained * (rows - 1) / np.maximum(rows - np.bincount(owner, sizes > 0), 1)
