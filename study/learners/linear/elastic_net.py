"""The elastic net, with a penalty that means the same on any table."""

from typing import Any, Self

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import ElasticNet, LogisticRegression
from sklearn.preprocessing import StandardScaler
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from study.core.dataset import Array
from study.learners.either_task import EitherTask
from study.learners.linear.logistic_path import LogisticPath

APPROACH = 2.0 ** np.arange(8, -1, -1)  # a weak penalty is reached sooner by way of these multiples


def penalties(alpha: float, l1_ratio: float) -> tuple[float, float]:
    """Split the strength `alpha` into that of the L1 penalty and that of the L2 penalty."""
    return alpha * l1_ratio, alpha * (1 - l1_ratio)


class ElasticNetModel(EitherTask):
    """A linear or logistic model under a mix of L1 and L2 penalties.

    `alpha` weighs the penalty against the mean loss. A quantity is standardised first.
    """

    def __init__(
        self, regression: bool, alpha: float = 0.01, l1_ratio: float = 0.5, random_state: Any = None
    ) -> None:
        self.regression = regression
        self.alpha = alpha
        self.l1_ratio = l1_ratio
        self.random_state = random_state

    def fit(self, X: Array, y: Array, sample_weight: Array | None = None) -> Self:
        X, y = validate_data(self, X, y, y_numeric=self.regression)
        if self.regression:
            linear = ElasticNet(self.alpha, l1_ratio=self.l1_ratio, precompute=len(X) > X.shape[1])
            self.model_ = TransformedTargetRegressor(linear, transformer=StandardScaler())
            self.model_.fit(X, y, sample_weight=sample_weight)
            return self
        check_classification_targets(y)
        weights = _check_sample_weight(sample_weight, X, dtype=np.float64)
        path = LogisticPath(X, y, weights / weights.mean())
        alphas = self.alpha * APPROACH
        *_, (coefficients, intercepts) = path.along([penalties(a, self.l1_ratio) for a in alphas])
        self.model_ = LogisticRegression()  # only predicts: its own solver for this is far slower
        self.model_.coef_, self.model_.intercept_ = coefficients, intercepts
        self.model_.classes_ = self.classes_ = path.classes
        self.model_.n_features_in_ = X.shape[1]
        return self

    def predict(self, X: Array) -> Array:
        check_is_fitted(self)
        return self.model_.predict(X)

    @available_if(lambda self: not self.regression)
    def decision_function(self, X: Array) -> Array:
        check_is_fitted(self)
        return self.model_.decision_function(X)

    @available_if(lambda self: not self.regression)
    def predict_proba(self, X: Array) -> Array:
        check_is_fitted(self)
        return self.model_.predict_proba(X)
