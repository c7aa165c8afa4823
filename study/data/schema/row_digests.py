"""Short digests by which a model knows its training rows again."""

from hashlib import blake2b
from typing import Any

import numpy as np
import pandas as pd

from study.core.dataset import Array, Dataset


def row_digests(X: Array) -> Array:
    """Hash each row's attributes, in single precision, which survives saving a file again."""
    cells = np.ascontiguousarray(np.where(np.isnan(X), np.inf, X), "<f4") + np.float32(0)
    digests = b"".join(blake2b(row.tobytes(), digest_size=8).digest() for row in cells)
    return np.frombuffer(digests, "<i8").astype(np.int64)


def seen_rows(dataset: Dataset) -> dict[str, Any]:
    """The training rows' digests, and how many of those rows have a twin in another unit."""
    rows = np.arange(len(dataset.y))
    rows = rows if dataset.is_test is None else rows[~dataset.is_test]
    digests = row_digests(dataset.X[rows])
    units = pd.Series(rows if dataset.groups is None else dataset.groups[rows])
    twins = units.groupby(digests).transform("nunique") > 1
    return {"digests": np.sort(digests), "twins": int(twins.sum())}
