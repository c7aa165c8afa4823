"""A user's own splits, from a splitter, a list of rows or a column, checked and kept as data."""

import warnings
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from study.core.checks import Check
from study.core.checks.grouping import ORDER_CODES
from study.core.dataset import Array, Dataset, UsersSplits
from study.core.errors import StudyError
from study.core.option_names import option
from study.core.plain_data import described

MOST_SPLITS, MOST_CELLS = 1000, 20_000_000  # the second is of splits times rows
NEVER_TESTED = ("train", "training", "-1")  # values of a column of folds
# Where neighbours are alike, at most this share of the test rows may lie beside a training row.
MOST_BESIDE_TRAINING = 0.1


def with_column_of_folds(dataset: Dataset, folds: pd.Series) -> Dataset:
    """The dataset with one split for each value of the column, which is in the dataset's order."""
    values = folds.to_numpy()
    tested = pd.Series(
        [v for v in pd.unique(values) if v.lower() not in NEVER_TESTED], dtype=object
    )
    in_file = np.argsort(dataset.source_rows)
    pairs = (
        (in_file[values[in_file] != value], in_file[values[in_file] == value])
        for value in tested[np.argsort(sorted_as_by_user(tested))]
    )
    return _with_splits(dataset, f"of the column {folds.name!r}", pairs)


def sorted_as_by_user(texts: pd.Series) -> Array:
    """Each value's rank: by number if all are numbers, and else as text."""
    numbers = pd.to_numeric(texts, errors="coerce")
    is_numeric = numbers.notna().all() and numbers.nunique() == texts.nunique()
    return np.unique_inverse((numbers if is_numeric else texts).to_numpy())[1]


def with_splitter(dataset: Dataset, given: Any, table: pd.DataFrame, seed: int) -> Dataset:
    """The dataset with the splits of a scikit-learn splitter, or of a list of (train, test) rows.

    `table` holds the dataset's attributes as the user has them. A splitter sees the rows that are
    used, in the user's order. A list counts all the rows of the user's table, from 0.
    """
    if dataset.splits or dataset.is_test is not None:
        raise StudyError(
            f"{dataset.name} has its splits already. Leave out {option('resampling')}."
        )
    if dataset.comes_from_counts:
        raise StudyError(
            f"In {dataset.name}, each row stands for several, so a splitter or a list of rows does "
            f"not fit it. Give the folds as a column, with {option('split_by')}."
        )
    if isinstance(given, type):
        raise StudyError(f"resampling is a class. Pass an object: {given.__name__}().")
    if hasattr(given, "split") and not hasattr(given, "test_fold"):
        rows, source = np.argsort(dataset.source_rows), f"of {described(given)}"
        pairs = _drawn_by(given, dataset, table.iloc[rows], rows, seed)
    else:  # PredefinedSplit, too, is tied to the places of all rows
        rows = np.full(len(dataset.y) + sum(dataset.left_out_rows.values()), -1)
        rows[dataset.source_rows - 1] = np.arange(len(dataset.y))
        pairs, source = given.split() if hasattr(given, "split") else given, "that were given"
    return _with_splits(dataset, source, (_as_rows(pair, rows) for pair in pairs))


def _drawn_by(
    splitter: Any, dataset: Dataset, X: pd.DataFrame, rows: Array, seed: int
) -> list[Any]:
    """The splits that a scikit-learn splitter makes of these rows."""
    if getattr(splitter, "random_state", 0) is None:  # else no call could reuse another's trials
        splitter = copy(splitter)
        splitter.random_state = seed
    y = np.array(dataset.labels or dataset.classes)[dataset.y] if dataset.classes else dataset.y
    groups = dataset.groups if dataset.named_groups is None else dataset.named_groups
    try:
        with warnings.catch_warnings(action="ignore"):  # such as that it has no use for groups
            X, groups = X.reset_index(drop=True), None if groups is None else groups[rows]
            return list(islice(splitter.split(X, y[rows], groups), _most_splits(dataset) + 1))
    except Exception as error:  # a user's splitter can raise anything
        needs_groups = groups is None and "groups" in str(error)
        raise StudyError(
            f"{described(splitter)} cannot split {dataset.name}: {' '.join(str(error).split())}"
            + f" Name their column with {option('group')}." * needs_groups
        ) from error


def _as_rows(pair: Any, rows: Array) -> tuple[Array, Array]:
    """Convert one of the user's (train, test) pairs to the dataset's row numbers.

    `rows` gives the dataset's row at each of the user's places, or -1 if that is left out.
    """
    try:
        train, test = sides = [np.asarray(side) for side in pair]
    except (TypeError, ValueError):
        raise StudyError("resampling takes a splitter, or a list of (train, test) pairs.") from None
    for side in sides:
        is_mask = side.dtype == bool and side.shape == rows.shape
        is_list = side.dtype.kind in "iu" and side.ndim == 1
        if side.size and not (is_mask or (is_list and 0 <= side.min() <= side.max() < len(rows))):
            raise StudyError(
                f"resampling: each side of a split is a list of row numbers from 0 to "
                f"{len(rows) - 1}, or a mask of all {len(rows)} rows."
            )
    train, test = (rows[side] if side.size else rows[:0] for side in (train, test))
    return train[train >= 0], test[test >= 0]


def _most_splits(dataset: Dataset) -> int:
    return min(MOST_SPLITS, MOST_CELLS // len(dataset.y))


def _with_splits(dataset: Dataset, source: str, pairs: Iterable[tuple[Array, Array]]) -> Dataset:
    """The dataset with these splits. Raises if there are none, too many, or a faulty one."""
    most, subject = _most_splits(dataset), f"{dataset.name}: of the splits {source}"
    kept = tuple(islice(pairs, most + 1))
    if not 0 < len(kept) <= most:
        found = f"over {most:,}, which is the limit" if kept else "none"
        raise StudyError(f"{subject}, there are {found}.")
    for number, pair in enumerate(kept, start=1):
        if fault := next(_faults(dataset, *pair), None):
            raise StudyError(f"{subject}, number {number} {fault}")
    if dataset.time is not None:
        others = [check for check in dataset.checks if check.code not in ORDER_CODES]
        dataset = replace(dataset, checks=(*others, Check("order-under-given-splits")))
    return replace(dataset, splits=UsersSplits(source, kept))


def _faults(dataset: Dataset, train: Array, test: Array) -> Iterator[str]:
    """Why a split would give scores that are too good, or none."""
    if not (len(train) and len(test)):
        yield f"has no {'test' if len(train) else 'training'} rows."
    if both := len(np.intersect1d(train, test)):
        yield f"has {both:,} row(s) on both sides, so learners would be tested on what they saw."
    if any(len(np.unique(side)) < len(side) for side in (train, test)):
        yield "names a row twice, as a bootstrap does. Its copies would meet in the tuning folds."
    if_meant = f", or pass {option('independent_rows', True)} if that is what you mean."
    if (groups := dataset.groups) is not None and (
        both := len(np.intersect1d(groups[train], groups[test]))
    ):
        is_named = dataset.named_groups is not None
        yield (
            f"has {both:,} group(s) of rows that belong together on both sides, which would make "
            "the scores too good. Keep each group whole, as GroupKFold does"
            + ("." if is_named else if_meant)
        )
    if (time := dataset.time) is not None:
        beside = np.isin(time[test], np.add.outer(time[train], [-1, 0, 1]))
        steps = len(np.unique(time[test]))
        # One run of test rows has two ends, however short it is.
        if len(np.unique(time[test][beside])) > max(2, MOST_BESIDE_TRAINING * steps):
            yield (
                "has test rows scattered among its training rows, and rows that follow each other "
                "are alike, which would make the scores too good. Test runs of rows, as "
                f"TimeSeriesSplit does{if_meant}"
            )
