"""The fitted blend: a weighted mean of its members' probabilities or values."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.utils.metaestimators import available_if

from study.core.dataset import Array
from study.evaluation.preprocessing import Preprocessor
from study.learners.either_task import EitherTask
from study.learners.risks import RiskRule
from study.learners.search import respond

LEAST_PROBABILITY = 1e-12


@dataclass(frozen=True)
class Member:
    """One fitted learner of a blend, with its own preprocessing and calibration."""

    preprocessor: Preprocessor
    estimator: Any
    risks: RiskRule | None  # None in regression
    weight: float

    def answers(self, X: Array) -> Array:
        """Its probabilities as [row, class], or its values."""
        # Always numbers, since LightGBM would open text as a path.
        rows = np.asarray(self.preprocessor.transform(X), float)
        if self.risks:
            return self.risks.probabilities(self.estimator, rows)
        return respond(self.estimator, rows, "value", None)


class Blend(EitherTask):
    """Holds members that are fitted already, as scikit-learn's FrozenEstimator does."""

    def __init__(self, regression: bool, members: Sequence[Member] = ()) -> None:
        self.regression = regression
        self.members = members

    def fit(self, X: Array, y: Array, sample_weight: Array | None = None) -> Self:
        """Only notes the classes. The members have had these rows and their weights."""
        if risks := self.members[0].risks:
            self.classes_ = np.arange(len(risks.offsets))
        return self

    def _mean(self, X: Array) -> Array:
        return np.sum([member.weight * member.answers(X) for member in self.members], axis=0)

    def predict(self, X: Array) -> Array:
        return self._mean(X) if self.regression else self._mean(X).argmax(axis=1)

    @available_if(lambda self: not self.regression)
    def predict_proba(self, X: Array) -> Array:
        return self._mean(X)

    @available_if(lambda self: not self.regression)
    def decision_function(self, X: Array) -> Array:
        """The log of each class's probability, or with two classes the log-odds of the second."""
        logs = np.log(self._mean(X) + LEAST_PROBABILITY)
        return logs[:, 1] - logs[:, 0] if len(self.classes_) == 2 else logs
