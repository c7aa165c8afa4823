"""What the estimators of LightGBM, XGBoost and CatBoost share."""

from typing import Any

import numpy as np
from sklearn.utils.multiclass import check_classification_targets

from study.core.dataset import Array
from study.learners.either_task import EitherTask


class BoostedTrees(EitherTask):
    """The base of an estimator that a boosting package fits. It takes missing cells."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def coded_target(self, y: Array) -> Array:
        """Number the classes from 0, or standardise a quantity, and note how to undo that."""
        if self.regression:  # the packages hold the target in single precision
            self.centre_, self.unit_ = float(y.mean()), float(y.std() or 1)
            return (y - self.centre_) / self.unit_
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        return codes

    def answers(self, raw: Array) -> Array:
        """Turn raw scores into classes, or into values in the target's unit."""
        if self.regression:
            return self.centre_ + self.unit_ * raw
        return self.classes_[raw.argmax(axis=1) if raw.ndim > 1 else (raw > 0).astype(int)]
