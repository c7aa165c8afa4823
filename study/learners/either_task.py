"""Two ways for one learner to serve both classification and regression."""

from collections.abc import Callable
from typing import Any

from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import ClassifierTags, RegressorTags


class EitherTask(BaseEstimator):
    """The base of an estimator whose parameter `regression` says which kind it is."""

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


def build_by_task(classifier: Any, regressor: Any = None) -> Callable[..., Any]:
    """Give a learner's `build` function, from its estimator class for each task."""

    def build(regression: bool, **params: Any) -> Any:
        return (regressor if regression else classifier)().set_params(**params)

    return build
