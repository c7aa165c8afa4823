"""The base of an estimator that is a classifier or a regressor, as it is told."""

from typing import Any

from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import ClassifierTags, RegressorTags


class EitherTask(BaseEstimator):
    """Does what scikit-learn's two mixins do, by the parameter `regression`."""

    regression: bool

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        if self.regression:
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        else:
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        return tags

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """R² in regression, and else accuracy."""
        mixin = RegressorMixin if self.regression else ClassifierMixin
        return mixin.score(self, X, y, sample_weight)
