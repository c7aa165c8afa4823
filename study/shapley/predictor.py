"""The parts of a fitted model that an explanation needs."""

from dataclasses import dataclass
from typing import Any

from study.core.dataset import Array
from study.evaluation.preprocessing import Preprocessor
from study.learners.probabilities import own_probabilities
from study.learners.risks import RiskRule
from study.learners.search import respond


@dataclass(frozen=True)
class Predictor:
    """What both a saved model and the final fit of a run hold. `classes` is 0 in regression."""

    preprocessor: Preprocessor
    estimator: Any
    classes: int
    positive: int | None
    risks: RiskRule | None
    calibrator: Any
    unit: float

    @property
    def explained(self) -> list[int]:
        """The classes that get values: the positive one of two, or else all of them."""
        if self.classes == 2:
            return [1 if self.positive is None else self.positive]
        return list(range(self.classes or 1))

    def predictions(self, inputs: Array) -> Array:
        """Give what `predict` gives for the learner's inputs, as [row, output]."""
        if not self.classes:
            return self.unit * respond(self.estimator, inputs, "value", None)[:, None]
        if self.risks:
            return self.risks.probabilities(self.estimator, inputs)[:, self.explained]
        found = own_probabilities(self.estimator, self.calibrator, inputs, self.classes)
        return found[:, self.explained]

    @property
    def scale_of_predictions(self) -> str:
        """What `predictions` gives, in plain words."""
        scales = {0: "the predicted value", 2: "the predicted risk"}
        return scales.get(self.classes, "the predicted probability of the class")
