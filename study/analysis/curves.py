"""The points of ROC, precision-recall and calibration curves, and of predicted against observed."""

from collections.abc import Callable, Sequence

import numpy as np

from study.core.dataset import Array, Dataset
from study.core.trial import Record

GRID = np.linspace(0, 1, 201)  # the false positive rates, or the recalls
FEWEST_BINS, MOST_BINS, ROWS_A_BIN = 3, 10, 25
Ranked = tuple[Array, Array]  # which rows are of the class, and their scores for it


def can_rank(records: Sequence[Record]) -> bool:
    return bool(records) and all(record.scores or record.probabilities for record in records)


def roc(records: Sequence[Record], dataset: Dataset) -> Array:
    """The true positive rate at each false positive rate of GRID."""
    return _averaged(_roc, records, dataset)


def precision_recall(records: Sequence[Record], dataset: Dataset) -> Array:
    """The precision at each recall of GRID."""
    return _averaged(_precision, records, dataset)


def _roc(is_positive: Array, scores: Array) -> Array:
    from sklearn.metrics import roc_curve

    false, true, _ = roc_curve(is_positive, scores)
    return np.interp(GRID, false, true)


def _precision(is_positive: Array, scores: Array) -> Array:
    """At the first threshold that reaches each recall, since a straight line would flatter."""
    from sklearn.metrics import precision_recall_curve

    precision, recall, _ = precision_recall_curve(is_positive, scores)
    precision, recall = precision[-2::-1], recall[-2::-1]
    return precision[np.searchsorted(recall, np.maximum(GRID - 1e-12, 1e-12))]


def _averaged(
    curve: Callable[[Array, Array], Array], records: Sequence[Record], dataset: Dataset
) -> Array:
    """Over the splits, whose models' scores cannot be pooled, and then over the classes."""
    means = []
    for splits in _by_class(records, dataset):
        curves = [curve(*split) for split in splits if split[0].any() and not split[0].all()]
        if curves:
            means.append(np.mean(curves, axis=0))
    return np.mean(means, axis=0) if means else np.full(len(GRID), np.nan)


def _by_class(records: Sequence[Record], dataset: Dataset) -> list[list[Ranked]]:
    if dataset.task == "binary":
        return [[(np.array(r.truth) == dataset.positive, np.array(r.scores)) for r in records]]
    splits = [(np.array(r.truth), np.array(r.probabilities)) for r in records]
    return [
        [(truth == label, chances[:, label]) for truth, chances in splits]
        for label in range(len(dataset.classes))
    ]


def calibration(records: Sequence[Record], dataset: Dataset) -> tuple[Array, Array]:
    """The mean probability and the share that came true, in bins of about equally many rows.

    Of two classes it is the positive one's probability, and of more the likeliest one's.
    """
    from sklearn.calibration import calibration_curve

    chances = np.vstack([record.probabilities for record in records])
    truth = np.concatenate([record.truth for record in records])
    label = chances.argmax(axis=1) if dataset.positive is None else dataset.positive
    stated = chances[np.arange(len(truth)), label].clip(0, 1)
    rows = len({row for record in records for row in record.rows})
    bins = min(max(rows // ROWS_A_BIN, FEWEST_BINS), MOST_BINS)
    came_true = (truth == label).astype(int)
    observed, predicted = calibration_curve(
        came_true, stated, pos_label=1, n_bins=bins, strategy="quantile"
    )
    return predicted, observed


def observed_and_predicted(records: Sequence[Record]) -> tuple[Array, Array]:
    """Each row once, with its first prediction. A mean over repeats would beat any one model."""
    first = np.unique(np.concatenate([record.rows for record in records]), return_index=True)[1]
    truth = np.concatenate([record.truth for record in records])
    return truth[first], np.concatenate([record.predictions for record in records])[first]
