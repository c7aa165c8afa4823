"""Tuning and fitting on all rows, by the same path as the trials that were scored."""

import warnings
from dataclasses import replace

import numpy as np

from study.core.dataset import Dataset
from study.core.trial import Trial
from study.data.schema.saved_schema import reading_for_model
from study.evaluation.treatments import split_of
from study.learners.learner import Learner
from study.learners.user.wrapper import own_labels
from study.models.trained_model import TrainedClassifier, TrainedModel, TrainedRegressor
from study.running.fitting import Fitted, tune_and_fit


def fit_on_all_rows(trial: Trial, dataset: Dataset, learner: Learner) -> Fitted:
    """`trial` is any of those that were scored, and gives the protocol and the seeds."""
    trial, rows = replace(trial, repeat=0, fold=0), np.arange(len(dataset.y))
    with warnings.catch_warnings(action="ignore"):  # the run has reported them
        fitted = tune_and_fit(trial, dataset, learner, split_of(dataset, trial, rows, rows[:0]))
        _ = fitted.calibrator
    return fitted


def as_model(fitted: Fitted, dataset: Dataset, card: str) -> TrainedModel:
    kind = TrainedClassifier if dataset.classes else TrainedRegressor
    return kind(
        reading_for_model(dataset),
        fitted.training.preprocessor,
        fitted.model,
        card,
        fitted.problem.unit,
        fitted.calibrator,
        tuple(own_labels(dataset)),
    )
