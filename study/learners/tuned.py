"""Common learners whose grids mean the same on any table: elastic net, neighbours and LightGBM."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import ElasticNet, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import StandardScaler
from sklearn.utils.metaestimators import available_if

from study.learners.boosting import load_lightgbm
from study.learners.problem import Problem, Training
from study.learners.search import Axes, Fit, Tuned, grid_search
from study.model.dataset import Array


def _classifies(self: Any) -> bool:
    return not self.regression


class ElasticNetModel(BaseEstimator):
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
        return self.model_.predict(X)

    @available_if(_classifies)
    def predict_proba(self, X: Array) -> Array:
        return self.model_.predict_proba(X)


def build_neighbours(regression: bool, **params: Any) -> Any:
    return (KNeighborsRegressor if regression else KNeighborsClassifier)().set_params(**params)


def search_neighbours(problem: Problem, axes: Axes, fit: Fit) -> Tuned:
    """No more neighbours than the smallest fold has rows."""
    fewest = min(len(training.y) for training, _, _ in problem.each_fold())
    counts = list(dict.fromkeys(min(count, fewest) for count in axes["n_neighbors"]))
    return grid_search(problem, {**axes, "n_neighbors": counts}, fit)


class LightGBM(BaseEstimator):
    """LightGBM on one thread, with its own splits of categories, and staged predictions."""

    def __init__(
        self,
        regression: bool,
        n_estimators: int = 100,
        learning_rate: float = 0.1,
        num_leaves: int = 31,
        min_child_samples: int = 20,
        categorical: Sequence[int] = (),
        random_state: Any = None,
    ) -> None:
        self.regression = regression
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.num_leaves = num_leaves
        self.min_child_samples = min_child_samples
        self.categorical = categorical
        self.random_state = random_state

    def fit(self, X: Array, y: Array, sample_weight: Array | None = None) -> Self:
        settings = {
            "objective": "regression",
            "learning_rate": self.learning_rate,
            "num_leaves": self.num_leaves,
            "min_data_in_leaf": self.min_child_samples,
            "min_data_per_group": self.min_child_samples,
            "seed": self.random_state or 0,
            "num_threads": 1,
            "force_col_wise": True,
            "verbose": -1,
        }
        if self.regression:  # LightGBM holds the target in single precision
            self.centre_, self.unit_ = float(y.mean()), float(y.std() or 1)
            y = (y - self.centre_) / self.unit_
        else:
            self.classes_, y = np.unique(y, return_inverse=True)
            many = {"objective": "multiclass", "num_class": len(self.classes_)}
            settings |= many if len(self.classes_) > 2 else {"objective": "binary"}
        lightgbm = load_lightgbm()
        rows = lightgbm.Dataset(
            X, y, weight=sample_weight, categorical_feature=list(self.categorical)
        )
        self.booster_ = lightgbm.train(settings, rows, self.n_estimators)
        return self

    def _answers(self, raw: Array) -> Array:
        if self.regression:
            return self.centre_ + self.unit_ * raw
        return self.classes_[raw.argmax(axis=1) if raw.ndim > 1 else (raw > 0).astype(int)]

    def predict(self, X: Array) -> Array:
        return self._answers(self.booster_.predict(X, raw_score=True, num_threads=1))

    @available_if(_classifies)
    def predict_proba(self, X: Array) -> Array:
        chances = self.booster_.predict(X, num_threads=1)
        return chances if chances.ndim > 1 else np.column_stack([1 - chances, chances])

    def staged_decision_function(self, X: Array) -> Iterator[Array]:
        raw = np.zeros(())
        for done in range(self.booster_.current_iteration()):
            step = {"start_iteration": done, "num_iteration": 1}
            raw = raw + self.booster_.predict(X, raw_score=True, num_threads=1, **step)
            yield raw

    def staged_predict(self, X: Array) -> Iterator[Array]:
        return map(self._answers, self.staged_decision_function(X))


def build_lightgbm(regression: bool, **params: Any) -> LightGBM:
    load_lightgbm()  # so that it fails before the run, not in every trial
    return LightGBM(regression).set_params(**params)


def adapt_lightgbm(model: LightGBM, training: Training, engine: str) -> LightGBM:
    return model.set_params(categorical=np.flatnonzero(training.categorical).tolist())
