"""LightGBM, as an estimator for both tasks."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from study.core.dataset import Array
from study.learners.boosting.estimators import load_lightgbm
from study.learners.either_task import EitherTask
from study.learners.problem import Training

BINNING = {"feature_pre_filter": False, "max_bin": 63, "num_threads": 1, "verbose": -1}


class LightGBM(EitherTask):
    """LightGBM on one thread, with its own splits of categories."""

    # For a model that was saved without these settings.
    colsample_bynode, extra_trees, reg_lambda = 1.0, False, 0.0

    def __init__(
        self,
        regression: bool,
        n_estimators: int = 100,
        learning_rate: float = 0.1,
        num_leaves: int = 31,
        min_child_samples: int = 20,
        colsample_bynode: float = 1.0,
        extra_trees: bool = False,
        reg_lambda: float = 0.0,
        categorical: Sequence[int] = (),
        random_state: Any = None,
    ) -> None:
        self.regression = regression
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.num_leaves = num_leaves
        self.min_child_samples = min_child_samples
        self.colsample_bynode = colsample_bynode
        self.extra_trees = extra_trees
        self.reg_lambda = reg_lambda
        self.categorical = categorical
        self.random_state = random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, X: Array, y: Array, sample_weight: Array | None = None) -> Self:
        rows = self.binned(X, y, sample_weight)
        self.booster_ = load_lightgbm().train(self.settings(), rows, self.n_estimators)
        return self

    def binned(self, X: Array, y: Array, sample_weight: Array | None) -> Any:
        """The first half of `fit`: LightGBM's own form of the rows, which suits any settings."""
        X, y = validate_data(self, X, y, ensure_all_finite=False, y_numeric=self.regression)
        if sample_weight is not None:
            sample_weight = _check_sample_weight(sample_weight, X, dtype=np.float64)
        if self.regression:  # LightGBM holds the target in single precision
            self.centre_, self.unit_ = float(y.mean()), float(y.std() or 1)
            y = (y - self.centre_) / self.unit_
        else:
            check_classification_targets(y)
            self.classes_, y = np.unique(y, return_inverse=True)
        return load_lightgbm().Dataset(
            X, y, weight=sample_weight, categorical_feature=list(self.categorical), params=BINNING
        )

    def settings(self) -> dict[str, Any]:
        """In LightGBM's terms, once the rows are binned."""
        classes = len(getattr(self, "classes_", ()))
        objective = "regression" if self.regression else "multiclass" if classes > 2 else "binary"
        return BINNING | {
            "objective": objective,
            "num_class": classes if classes > 2 else 1,
            "learning_rate": self.learning_rate,
            "num_leaves": self.num_leaves,
            "min_data_in_leaf": self.min_child_samples,
            "min_data_per_group": self.min_child_samples,
            "feature_fraction_bynode": self.colsample_bynode,
            "extra_trees": self.extra_trees,
            "lambda_l2": self.reg_lambda,
            "seed": self.random_state or 0,
            "force_col_wise": True,
        }

    def _checked(self, X: Array) -> Array:
        check_is_fitted(self)
        return validate_data(self, X, ensure_all_finite=False, reset=False)

    def answers(self, raw: Array) -> Array:
        if self.regression:
            return self.centre_ + self.unit_ * raw
        return self.classes_[raw.argmax(axis=1) if raw.ndim > 1 else (raw > 0).astype(int)]

    def predict(self, X: Array) -> Array:
        X = self._checked(X)
        return self.answers(self.booster_.predict(X, raw_score=True, num_threads=1))

    @available_if(lambda self: not self.regression)
    def decision_function(self, X: Array) -> Array:
        X = self._checked(X)
        return self.booster_.predict(X, raw_score=True, num_threads=1)

    @available_if(lambda self: not self.regression)
    def predict_proba(self, X: Array) -> Array:
        X = self._checked(X)
        probabilities = self.booster_.predict(X, num_threads=1)
        return (
            probabilities
            if probabilities.ndim > 1
            else np.column_stack([1 - probabilities, probabilities])
        )


def build_lightgbm(regression: bool, **params: Any) -> LightGBM:
    load_lightgbm()  # so that it fails before the run, not in every trial
    return LightGBM(regression).set_params(**params)


def adapt_lightgbm(model: LightGBM, training: Training, engine: str) -> LightGBM:
    return model.set_params(categorical=np.flatnonzero(training.categorical).tolist())
