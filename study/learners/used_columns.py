"""Which of a dataset's columns a fitted model uses, and the same model without the others."""

from copy import deepcopy
from typing import Any

import numpy as np

from study.core.dataset import Array
from study.evaluation.fewer_columns import cut_down, pad
from study.evaluation.preprocessing import Preprocessor
from study.evaluation.steps import MIXED, UsersStep
from study.learners.linear.elastic_net import ElasticNetModel


def _linear_part(net: ElasticNetModel) -> Any:
    return net.model_.regressor_ if net.regression else net.model_


def coefficient_sizes(estimator: Any) -> Array | None:
    """For each input of an elastic net, its largest coefficient in size. None for other models."""
    if not isinstance(estimator, ElasticNetModel):
        return None
    return np.abs(np.atleast_2d(_linear_part(estimator).coef_)).max(axis=0)


def used_columns(preprocessor: Preprocessor, estimator: Any) -> Array:
    """The places of the columns that can change a prediction, rising.

    A column is left out if it was not selected, or if an elastic net gives it no weight.
    """
    offered, sources = np.arange(len(preprocessor.categorical)), preprocessor.sources_
    if preprocessor.kept is not None:
        offered = np.asarray(preprocessor.kept)
    if (sizes := coefficient_sizes(estimator)) is not None:
        sources = sources[sizes > 0]
    return offered if MIXED in sources else np.intersect1d(offered, sources)


def on_columns(
    preprocessor: Preprocessor, estimator: Any, columns: Array
) -> tuple[Preprocessor, Any]:
    """A preprocessor and an estimator that predict the same from the `used_columns` alone."""
    small, places, constants = cut_down(preprocessor, columns)
    users_steps = [step for step in preprocessor.steps_ if isinstance(step, UsersStep)]
    if isinstance(estimator, ElasticNetModel) and not users_steps:
        estimator, inputs = deepcopy(estimator), places if len(places) else [0]
        linear = _linear_part(estimator)
        linear.coef_ = linear.coef_[..., inputs]
        estimator.n_features_in_ = linear.n_features_in_ = len(inputs)
        # scikit-learn takes no rows without columns, so one constant stays if all others go.
        places, constants = np.arange(len(places)), np.zeros(len(inputs))
    pad(small, places, constants)
    small.steps_ += users_steps
    return small, estimator
