"""A confusion matrix in which each row of the data counts once, however often it was scored."""

from collections.abc import Sequence

import numpy as np

from study.core.dataset import Array
from study.core.trial import Record


def confusion(records: Sequence[Record], classes: int, row_weights: Array | None = None) -> Array:
    """Return the confusion matrix in whole numbers, as [true class, predicted class].

    A row that was scored four times gives a quarter to each of its predictions. A vote among them
    would show an ensemble of the splits' models, which is better than any one of them.

    With the dataset's `row_weights`, each cell is a share of the tested rows' total weight.
    """
    truth = np.concatenate([record.truth for record in records]).astype(int)
    predicted = np.concatenate([record.predictions for record in records]).astype(int)
    if all(record.rows for record in records):
        rows = np.concatenate([record.rows for record in records])
        weights = (1 if row_weights is None else row_weights[rows]) / np.bincount(rows)[rows]
    else:  # the rows are unknown, so show the average split
        weights = np.full(len(truth), 1 / len(records))
    shares = np.zeros((classes, classes))
    np.add.at(shares, (truth, predicted), weights)
    if row_weights is not None:
        return shares / shares.sum()
    return np.array([_rounded(row) for row in shares.round(9)])


def _rounded(shares: Array) -> Array:
    """Round to whole numbers with the same sum: the largest remainders go up."""
    counts = np.floor(shares).astype(int)
    spare = round(shares.sum()) - counts.sum()
    counts[np.argsort(counts - shares, kind="stable")[:spare]] += 1
    return counts
