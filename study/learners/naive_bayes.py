"""Gaussian naive Bayes that copes with one-hot columns."""

from typing import Any

import numpy as np
from sklearn.naive_bayes import GaussianNB

VARIANCE_FLOOR = 0.01


class FlooredGaussianNB(GaussianNB):
    """A class's variance in a column is at least 1% of that column's whole variance.

    Otherwise a class that never shows some rare level has a near-infinite density there, and wins
    every row.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "FlooredGaussianNB":
        super().fit(X, y, sample_weight)
        shares = self.class_count_ / self.class_count_.sum()
        whole = shares @ (self.var_ + (self.theta_ - shares @ self.theta_) ** 2)
        self.var_: Any = np.maximum(self.var_, VARIANCE_FLOOR * whole)
        return self
