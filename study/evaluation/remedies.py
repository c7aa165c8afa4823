"""Remedies for class imbalance and outliers: class weights, resampling, SMOTE, dropping rows.

A remedy is part of the model. To avoid leakage, it sees the training rows of one fold and nothing
else.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from study.core.dataset import Array
from study.core.errors import StudyError

SMOTE_NEIGHBOURS = 5
OUTLIER_SHARE = 0.05


def _unchanged(X: Array, y: Array, categorical: Array, seed: int) -> tuple[Array, Array]:
    return X, y


def _undersample(X: Array, y: Array, categorical: Array, seed: int) -> tuple[Array, Array]:
    from imblearn.under_sampling import RandomUnderSampler

    return RandomUnderSampler(random_state=seed).fit_resample(X, y)


def _oversample(X: Array, y: Array, categorical: Array, seed: int) -> tuple[Array, Array]:
    from imblearn.over_sampling import RandomOverSampler

    return RandomOverSampler(random_state=seed).fit_resample(X, y)


def check_smote(y: Array) -> None:
    """Refuse labels among which a class has too few rows for SMOTE's neighbours."""
    fewest = np.unique(y, return_counts=True)[1].min()
    if fewest <= SMOTE_NEIGHBOURS:
        raise StudyError(
            f"SMOTE needs {SMOTE_NEIGHBOURS + 1} rows of each class in every training fold, "
            f"and one has {fewest}. Use the oversample remedy instead."
        )


def _smote(X: Array, y: Array, categorical: Array, seed: int) -> tuple[Array, Array]:
    """Apply SMOTE before one-hot encoding, so categories are a neighbour's and not in between."""
    from imblearn.over_sampling import SMOTE, SMOTEN, SMOTENC

    check_smote(y)
    options = {"k_neighbors": SMOTE_NEIGHBOURS, "random_state": seed}
    if categorical.all():
        return SMOTEN(**options).fit_resample(X, y)
    if categorical.any():
        return SMOTENC(np.flatnonzero(categorical).tolist(), **options).fit_resample(X, y)
    return SMOTE(**options).fit_resample(X, y)


def _drop_outliers(X: Array, y: Array, categorical: Array, seed: int) -> tuple[Array, Array]:
    from sklearn.ensemble import IsolationForest

    kept = IsolationForest(contamination=OUTLIER_SHARE, random_state=seed).fit_predict(X) == 1
    kept |= ~np.isin(y, y[kept])  # never a whole class
    return X[kept], y[kept]


@dataclass(frozen=True)
class Remedy:
    """A way to resample or reweight the training rows before a fit."""

    label: str
    resample: Callable[[Array, Array, Array, int], tuple[Array, Array]] = _unchanged
    weighs_classes: bool = False
    adds_rows: bool = False  # copies of a row land in the bag, so out-of-bag scores are void
    needs_every_cell: bool = False
    seconds: float = 0.0  # roughly, for one fold

    @property
    def changes_rows(self) -> bool:
        """Whether it adds or deletes training rows, which could then not keep their weights."""
        return self.resample is not _unchanged


REMEDIES = {
    "none": Remedy("no remedy"),
    "class-weights": Remedy("class weights", weighs_classes=True),
    "undersample": Remedy("undersampling", _undersample),
    "oversample": Remedy("oversampling", _oversample, adds_rows=True),
    "smote": Remedy("SMOTE", _smote, adds_rows=True, needs_every_cell=True, seconds=0.02),
    "drop-outliers": Remedy("outliers dropped", _drop_outliers, needs_every_cell=True, seconds=0.2),
}


def balanced_weights(y: Array, weights: Array | None = None) -> Array:
    """A weight for each row, such that all classes present weigh the same."""
    counts = np.bincount(y, weights)
    balanced = len(y) / (np.count_nonzero(counts) * counts[y])
    return balanced if weights is None else balanced * weights
