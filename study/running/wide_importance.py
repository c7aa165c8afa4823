"""Permutation importance on a wide table, where shuffling every column would take too long.

A column that the model does not use has an importance of exactly 0. If it uses too many to
shuffle them all, the most promising are chosen from the model and its training rows. The held-out
rows, which then measure them, have no say in that.
"""

from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np

from study.core.dataset import Array, Dataset
from study.evaluation.steps import MIXED
from study.evaluation.treatments import Split
from study.learners.used_columns import coefficient_sizes, used_columns
from study.running.fitting import Fitted
from study.running.importance import (
    MOST_COLUMNS,
    MOST_SCREENED_ROWS,
    binned,
    explained,
    rises_in_loss,
    shuffled_column,
    stratified_sample,
)
from study.stats.weighted import weights_of

CHOSEN_COLUMNS = 20  # that are shuffled, of a model that uses more than MOST_COLUMNS
MOST_CELLS = 10_000_000  # that are predicted in one batch


def wide_importance(fitted: Fitted, dataset: Dataset, split: Split, seed: int) -> dict[str, Any]:
    """For a record: the measured `columns`, their `rises` in loss, and how many are `used`."""
    if len(dataset.columns) <= MOST_COLUMNS or len(split.test) < 2:
        return {}
    rng, preprocessor = np.random.default_rng(seed), fitted.training.preprocessor
    rows = split.test[stratified_sample(dataset.y[split.test], rng)]
    X, weights = dataset.X[rows], weights_of(dataset.weights, rows)
    sources, is_mixed = preprocessor.sources_, MIXED in preprocessor.sources_
    cells = len(rows) * (X.shape[1] if is_mixed else len(sources))
    columns = used = used_columns(preprocessor, fitted.model)
    if len(used) > MOST_COLUMNS:
        promise = _promise(fitted, dataset, split, rng)[used]
        columns = np.sort(used[np.argsort(-promise, kind="stable")[:CHOSEN_COLUMNS]])
    shuffled = X.copy()
    for column in columns:
        shuffled[:, column] = shuffled_column(X[:, column], weights, rng)
    if is_mixed:
        sources = np.arange(X.shape[1])
    else:  # each column is prepared by itself, so the rows need not be prepared for each shuffle
        X, shuffled = preprocessor.transform(X), preprocessor.transform(shuffled)
        fitted = _without_preprocessing(fitted)
    answers, at_once = [], max(1, MOST_CELLS // cells)
    for start in range(0, len(columns) + 1, at_once):
        batch = np.append(columns, MIXED)[start : start + at_once]  # the last copy stays whole
        copies = np.tile(X, (len(batch), 1, 1))
        for own, column in zip(copies, batch, strict=True):
            own[:, sources == column] = shuffled[:, sources == column]
        found = fitted.respond(copies.reshape(-1, X.shape[1]), fitted.problem.metric.response)
        answers += np.split(found, len(batch), axis=-1)
    rises = rises_in_loss(fitted, dataset.y[rows], np.array(answers), weights)
    return {"wide_importance": {"columns": columns.tolist(), "rises": rises, "used": len(used)}}


def _without_preprocessing(fitted: Fitted) -> Fitted:
    """The same model, for rows that are prepared already."""
    _ = fitted.risks, fitted.calibrator  # the copy must not work them out without its steps
    bare, preprocessor = copy(fitted), copy(fitted.training.preprocessor)
    preprocessor.steps_ = []
    vars(bare)["training"] = replace(fitted.training, preprocessor=preprocessor)
    if hasattr(fitted.model, "for_wide_rows"):
        vars(bare)["model"] = fitted.model.for_wide_rows()
    return bare


def _promise(fitted: Fitted, dataset: Dataset, split: Split, rng: np.random.Generator) -> Array:
    """For each column, a number that rises with how much the model seems to rely on it."""
    sources, sizes = fitted.training.preprocessor.sources_, coefficient_sizes(fitted.model)
    if sizes is not None:
        sizes = sizes * fitted.training.X.std(axis=0)
    else:
        sizes = getattr(fitted.model, "feature_importances_", None)
    if sizes is not None and MIXED not in sources:
        return np.bincount(sources, sizes, len(dataset.columns))
    rows = stratified_sample(split.y, rng, MOST_SCREENED_ROWS)
    return _association(split.X[rows], split.y[rows], dataset)


def _association(X: Array, y: Array, dataset: Dataset) -> Array:
    """The share of the target's variance that each column explains alone.

    A number counts with its trend, its bend and its missing cells, and a category with its levels.
    """
    target = np.eye(len(dataset.classes))[y] if dataset.classes else y[:, None]
    target, is_missing, categorical = target - target.mean(axis=0), np.isnan(X), dataset.categorical

    def explained_by(columns: Array) -> Array:
        squares = np.einsum("ij,ij->j", columns, columns) - columns.sum(axis=0) ** 2 / len(X)
        total = squares * (target**2).sum()
        return ((target.T @ columns) ** 2).sum(axis=0) / np.where(total > 0, total, np.inf)

    means = np.nansum(X, axis=0) / np.maximum(len(X) - is_missing.sum(axis=0), 1)
    centred = np.where(is_missing, 0, X - means)
    found = explained_by(centred) + explained_by(centred**2) + explained_by(is_missing * 1.0)
    if categorical.any():
        found[categorical] = explained(target, binned(X[:, categorical], categorical[categorical]))
    return found
