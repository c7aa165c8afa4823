"""A trial's table without the columns that it withholds."""

from dataclasses import replace

import numpy as np

from study.core.dataset import Dataset
from study.core.trial import Trial
from study.evaluation.treatments import Split
from study.learners.learner import Learner


def without_withheld(
    trial: Trial, dataset: Dataset, learner: Learner, split: Split
) -> tuple[Dataset, Split]:
    """`split` was drawn from the whole table, so its rows and folds are those of the other trials.

    A user's estimator may select columns by name or place, so for it they stay, as constants.
    So they do for the user's steps, which may be set to keep a number of columns.
    """
    if not trial.withheld:
        return dataset, split
    is_kept = ~np.isin(np.arange(len(dataset.columns)), trial.withheld)
    if learner.is_users or learner.steps:
        whole, training = (np.where(is_kept, X, 0.0) for X in (dataset.X, split.X))
        return replace(dataset, X=whole), replace(split, X=training)
    whole, training = (X.compress(is_kept, axis=1) for X in (dataset.X, split.X))
    columns = tuple(column for column, kept in zip(dataset.columns, is_kept, strict=True) if kept)
    return replace(dataset, X=whole, columns=columns), replace(split, X=training)
