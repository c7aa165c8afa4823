"""A fit on all training rows: the model that `fit` saves, and whose coefficients a report shows."""

from study.core.dataset import Dataset
from study.core.plain_data import plain
from study.core.trial import Record, Trial
from study.evaluation.treatments import Split, split_of
from study.learners.learner import Learner, spelt_out
from study.learners.linear.coefficients import Term, is_linear, linear_terms
from study.running.fitting import Fitted, tune_and_fit


def final_split(dataset: Dataset, trial: Trial) -> Split:
    """Make the split that trains on every row outside the test file, and tests on none."""
    rows = dataset.outside_test_file
    return split_of(dataset, trial, rows, rows[:0])


def terms_of(fitted: Fitted, dataset: Dataset) -> list[Term]:
    """The coefficients of a linear model. Empty for any other."""
    if not is_linear(fitted.learner.settings, fitted.learner.is_users):
        return []
    preprocessor = fitted.training.preprocessor
    return linear_terms(
        fitted.model, preprocessor, dataset, fitted.problem.target_scale, fitted.risks
    )


def final_record(trial: Trial, dataset: Dataset, learner: Learner) -> Record:
    """Tune and fit on all training rows, and record the hyperparameters and coefficients."""
    fitted = tune_and_fit(trial, dataset, learner, final_split(dataset, trial))
    details = {"terms": [list(term) for term in terms_of(fitted, dataset)]}
    return Record(trial.key, 0, params=plain(spelt_out(fitted.tuned.params)), details=details)
