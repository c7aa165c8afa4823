"""Chooses the scale on which a learner has exact Shapley values.

Shapley values are linear in the model. So they carry over from a learner's own outputs to any
scale that is a weighted sum of those, plus a constant.
"""

from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression

from study.core.dataset import Array
from study.learners.user.wrapper import OwnEstimator
from study.shapley.converters import ExactModel, exact_model
from study.shapley.predictor import Predictor


@dataclass(frozen=True)
class OwnScale:
    """A model on the scale `model.outputs(inputs) @ weights + offsets`."""

    model: ExactModel
    weights: Array  # [the model's output, output]
    offsets: Array | float
    scale: str

    def outputs(self, inputs: Array) -> Array:
        """Give the outputs on this scale, as [row, output]."""
        return self.model.outputs(inputs).reshape(len(inputs), -1) @ self.weights + self.offsets

    def values(self, rows: Array, background: Array, players: Array) -> Array:
        """Give the exact values, as [row, player, output]."""
        wanted = np.flatnonzero(self.weights.any(axis=1))
        if not len(wanted):
            return np.zeros((len(rows), players.max() + 1, self.weights.shape[1]))
        return self.model.terms.values(rows, background, players, wanted) @ self.weights[wanted]


def own_scale(predictor: Predictor) -> OwnScale | None:
    """Give the learner's own scale, or None if it has no exact values on any."""
    estimator, classes = predictor.estimator, predictor.classes
    is_wrapped = isinstance(estimator, OwnEstimator) and estimator.layout is None
    if not (model := exact_model(estimator.model if is_wrapped else estimator)):
        return None
    if not classes:
        return OwnScale(model, np.array([[predictor.unit]]), 0.0, predictor.scale_of_predictions)
    # From the classes in the model's order to ours. It may not have seen them all.
    to_classes = np.zeros((len(estimator.classes_), classes))
    places = estimator._columns() if is_wrapped else np.arange(len(to_classes))
    to_classes[places, np.asarray(estimator.classes_, int)] = 1
    if model.scale:
        return OwnScale(model, to_classes[:, predictor.explained], 0.0, model.scale)
    return _log_odds(predictor, model, to_classes) if len(to_classes) == classes else None


def _log_odds(predictor: Predictor, model: ExactModel, to_classes: Array) -> OwnScale | None:
    """Follow decision values through the calibration that `predict` applies to them."""
    classes, risks = predictor.classes, predictor.risks
    slope, offsets = model.log_odds_per_decision, np.zeros(classes)
    if risks:
        slope, offsets = risks.slope * (slope if risks.source == "own" else 1), risks.offsets
    elif predictor.calibrator is not None:
        if classes > 2 or not isinstance(predictor.calibrator[-1], LogisticRegression):
            return None
        # It is given each decision with both signs.
        at_zero, at_one = predictor.calibrator.decision_function([[0.0, 0.0], [-1.0, 1.0]])
        slope, offsets = at_one - at_zero, np.array([0, at_zero])
    if classes == 2:  # the one decision is for the model's second class
        contrast = 2 * np.eye(2)[:, predictor.explained] - 1
        weights, scale = to_classes[1:] @ contrast, "the log-odds of the risk"
    else:  # the mean over the classes is taken off, since it moves no probability
        contrast = np.eye(classes) - 1 / classes
        weights, scale = to_classes @ contrast, "the centred log-probability of the class"
    return OwnScale(model, slope * weights, offsets @ contrast, scale)
