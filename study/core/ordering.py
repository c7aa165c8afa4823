"""Ranks rows by several columns, and looks at no more of them than it takes to tell rows apart."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

LONG, JUDGED = 5000, 1000  # values


def codes(values: pd.Series | NDArray[Any]) -> NDArray[Any]:
    """Encode values as integers that rise with the value. A missing cell gets the last."""
    cells = np.asarray(values)
    if cells.dtype == object and pd.api.types.infer_dtype(cells) == "floating":
        cells = cells.astype(float)
    # Hashing is quicker than sorting where values repeat.
    if cells.dtype == object or (len(cells) > LONG and len(pd.unique(cells[:JUDGED])) < JUDGED):
        return pd.factorize(cells, sort=True, use_na_sentinel=False)[0]
    return np.unique(cells, return_inverse=True)[1]


def row_ranks(columns: Iterable[NDArray[Any]], rows: int) -> NDArray[Any]:
    """Integers that rise with the first column, then the second, and so on. Equal rows tie."""
    ranks = np.zeros(rows, np.int64)
    for column in columns:
        own = codes(column)
        if int(ranks.max(initial=0)) * rows >= 2**62:
            ranks = codes(ranks)
        ranks = ranks * (own.max(initial=0) + 1) + own
        if ranks.max(initial=0) + 1 >= rows and are_distinct(ranks):
            break
    return ranks


def are_distinct(values: NDArray[Any]) -> bool:
    """Whether no number comes twice."""
    ordered = np.sort(values)
    return not (ordered[1:] == ordered[:-1]).any()


def sorted_order(columns: Iterable[NDArray[Any]], rows: int) -> NDArray[Any]:
    """The order that sorts rows by the first column, then the second, and so on. It is stable."""
    return stable_order(row_ranks(columns, rows))


def stable_order(values: NDArray[Any]) -> NDArray[Any]:
    """A stable `argsort` of numbers without NaN. Where none tie, any sort is, and far quicker."""
    return np.argsort(values, stable=not are_distinct(values))
