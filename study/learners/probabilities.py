"""Probabilities without recalibration: a classifier's own, or else by Platt's method.

Studies use them, and so do models that were saved without a `RiskRule`.
"""

from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from study.core.dataset import Array
from study.learners.problem import Problem
from study.learners.risks import for_every_class
from study.learners.row_weights import weight_arguments
from study.learners.search import Fit, Params


def has_probabilities(model: Any) -> bool:
    """Tell whether an estimator has `predict_proba`."""
    return hasattr(model, "predict_proba")


def _decision_values(model: Any, X: Array, classes: int) -> Array:
    """What a model without probabilities tells: its decision values, or else its labels."""
    if not hasattr(model, "decision_function"):
        return np.eye(classes)[np.asarray(model.predict(X), int).ravel()]
    decisions = np.asarray(model.decision_function(X), float)
    if decisions.size == len(X):
        decisions = np.column_stack([-decisions.ravel(), decisions.ravel()])
    return for_every_class(model, decisions, classes, absent=-1.0)


def calibrate(problem: Problem, fit: Fit, params: Params) -> Any:
    """Fit Platt's (1999) logistic model of the class on the winner's out-of-fold decisions."""
    parts = [
        _decision_values(fit(params, training, seed), scored, problem.classes)
        for training, scored, seed in problem.each_fold()
    ]
    truth = np.concatenate(problem.truths)
    # The slight penalty keeps it finite where the decision values part the classes.
    logistic = LogisticRegression(C=10, max_iter=1000) if np.ptp(truth) else DummyClassifier()
    pipeline = make_pipeline(StandardScaler(), logistic)
    weights = weight_arguments(pipeline, problem.scored_weights)
    return pipeline.fit(np.vstack(parts), truth, **weights)


def own_probabilities(model: Any, calibrator: Any, X: Array, classes: int) -> Array:
    """Give the model's probabilities as [row, class], through the calibrator if there is one."""
    if calibrator is not None:
        model, X = calibrator, _decision_values(model, X, classes)
    return for_every_class(model, np.asarray(model.predict_proba(X)), classes, absent=0.0)
