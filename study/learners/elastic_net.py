"""The elastic net, with a penalty that means the same on any table."""

from typing import Any, Self

import numpy as np
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import ElasticNet, LogisticRegression
from sklearn.preprocessing import StandardScaler
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted, validate_data

from study.core.dataset import Array
from study.learners.either_task import EitherTask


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
            linear = ElasticNet(self.alpha, l1_ratio=self.l1_ratio, tol=1e-3)
            self.model_ = TransformedTargetRegressor(linear, transformer=StandardScaler())
        else:
            self.classes_ = np.unique(y)
            self.model_ = LogisticRegression(
                C=1 / (self.alpha * len(y)),
                l1_ratio=self.l1_ratio,
                solver="saga",
                tol=1e-3,
                max_iter=300,
                random_state=self.random_state,
            )
            if self.model_.get_params().get("penalty") == "l2":  # before scikit-learn 1.8
                self.model_.set_params(penalty="elasticnet")
        self.model_.fit(X, y, sample_weight=sample_weight)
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
