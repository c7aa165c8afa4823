"""All that a learner may see while it is tuned. No test row is in it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from study.data.dataset import Array
from study.tuning.metrics import Metric
from study.tuning.preprocessing import Encoding, Preprocessor, fit_preprocessor
from study.tuning.remedies import Remedy, balanced_weights


@dataclass(frozen=True)
class Training:
    """Rows ready to fit on, and the way to bring others into the same form."""

    X: Array
    y: Array
    class_weights: Array | None
    preprocessor: Preprocessor
    encoding: Encoding

    def transform(self, X: Array) -> Array:
        return self.preprocessor.encode(self.preprocessor.clean(X), self.encoding)


@dataclass(frozen=True)
class Problem:
    X: Array
    y: Array
    folds: Array
    categorical: Array
    classes: int  # 0 in regression
    positive: int | None
    grouped: bool
    preprocessing: str
    clip_sd: float | None
    encoding: Encoding
    remedy: Remedy
    metric: Metric
    engine: str
    seed: int

    def training(self, without_fold: int = -1) -> Training:
        rows = self.folds != without_fold
        fitted = fit_preprocessor(self.X[rows], self.categorical, self.preprocessing, self.clip_sd)
        X, y = self.remedy.resample(
            fitted.clean(self.X[rows]), self.y[rows], self.categorical, self.seed + without_fold + 1
        )
        weights = balanced_weights(y, self.classes) if self.remedy.weighs_classes else None
        return Training(fitted.encode(X, self.encoding), y, weights, fitted, self.encoding)

    def each_fold(self) -> Iterator[tuple[Training, Array, int]]:
        """The training rows, the rows to score, and a seed."""
        for fold in np.unique(self.folds).tolist():
            training = self.training(fold)
            yield training, training.transform(self.X[self.folds == fold]), self.seed + fold + 1

    def cv_scores(self, responses: Sequence[Array]) -> Array:
        """From each fold's responses, as [..., row]."""
        truths = [self.y[self.folds == fold] for fold in np.unique(self.folds)]
        return self.metric.over_folds(truths, responses, self.positive)

    @property
    def out_of_bag_is_valid(self) -> bool:
        """Not where a row's copies or the rest of its group can be in the bag."""
        return not (self.remedy.adds_rows or self.grouped)
