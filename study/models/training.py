"""Tuning and fitting on all rows, by the same path as the trials that were scored."""

import random
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from weakref import WeakKeyDictionary

import numpy as np

from study.core.dataset import Dataset
from study.core.errors import StudyError
from study.core.trial import Trial
from study.data.schema.saved_schema import (
    fuller_columns,
    reading_for_model,
    reading_for_small_model,
    with_columns,
)
from study.data.schema.texts import without_texts
from study.learners.learner import Learner
from study.learners.used_columns import on_columns, used_columns
from study.learners.user.wrapper import own_labels
from study.models.subjects_file import remember_subjects
from study.models.texts import columns_read_as_text, for_texts
from study.models.trained_model import TrainedClassifier, TrainedModel, TrainedRegressor
from study.running.fitting import Fitted, final_split, tune_and_fit
from study.running.one_trial import reason_for
from study.studies.plan import as_final

# For a model that is handed to `compare`. It is no attribute, since a file cannot hold a learner.
LEARNER_OF: WeakKeyDictionary[TrainedModel, Learner] = WeakKeyDictionary()


def fit_on_all_rows(trial: Trial, dataset: Dataset, learner: Learner) -> Fitted:
    """Tune and fit the learner on every row of the dataset.

    `trial` is any of those that were scored, and gives the protocol and the seeds.
    """
    trial = as_final(trial)
    split = final_split(dataset, trial)
    # The run has reported the warnings.
    with warnings.catch_warnings(action="ignore"), _keeping_random_state():
        try:
            fitted = tune_and_fit(trial, dataset, learner, split)
            _ = fitted.calibrator, fitted.risks
        except StudyError:
            raise
        except (Exception, SystemExit) as error:  # a user's code can raise anything
            raise StudyError(
                f"The learner {learner.name} failed on the {len(split.y):,} rows of {dataset.name} "
                f"({reason_for(error)}). Mend it and compare again, or fit another learner."
            ) from error
    return fitted


@contextmanager
def _keeping_random_state() -> Iterator[None]:
    """A fit seeds the global generators, and this one runs in the caller's process."""
    plain, numpys = random.getstate(), np.random.get_state(legacy=False)
    try:
        yield
    finally:
        random.setstate(plain)
        np.random.set_state(numpys)


def as_model(fitted: Fitted, dataset: Dataset, card: str) -> TrainedModel:
    """Wrap a fitted learner as a model that takes the user's own table, and can be saved.

    It asks only for the columns that it uses.
    """
    preprocessor, estimator = fitted.training.preprocessor, fitted.model
    used, texts = (
        used_columns(preprocessor, estimator),
        columns_read_as_text(preprocessor, estimator),
    )
    if texts:
        preprocessor, estimator = for_texts(preprocessor, estimator, {})
    unused = [c.name for place, c in enumerate(dataset.columns) if c.is_text and place not in used]
    dataset = without_texts(dataset, texts + unused)
    if len(used) < len(dataset.columns):
        preprocessor, estimator = on_columns(preprocessor, estimator, used)
        own = with_columns(dataset, used)
        fuller = with_columns(dataset, fuller_columns(dataset, used))
        reading = reading_for_small_model(own, fuller, dataset)
    else:
        own, fuller, reading = dataset, None, reading_for_model(dataset)
    kind = TrainedClassifier if dataset.classes else TrainedRegressor
    model = kind(
        reading | {"positive": dataset.positive},
        preprocessor,
        estimator,
        card,
        fitted.problem.target_scale,
        fitted.calibrator,
        tuple(own_labels(dataset)),
        fitted.risks,
    )
    remember_subjects(model, own, fuller)
    return model
