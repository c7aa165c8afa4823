"""Splits the preprocessing where it first mixes columns.

Before that point every input comes from one column of the table. Rows can therefore be prepared
once, and a column changes hands by swapping all of its inputs together.
"""

import numpy as np
from sklearn import preprocessing

from study.core.dataset import Array
from study.evaluation.preprocessing import Preprocessor
from study.evaluation.steps import MIXED, Step, UsersStep

# Having one output for each input is not enough: Normalizer divides each by the whole row's length.
COLUMN_BY_COLUMN = (
    preprocessing.Binarizer,
    preprocessing.MaxAbsScaler,
    preprocessing.MinMaxScaler,
    preprocessing.OrdinalEncoder,
    preprocessing.PowerTransformer,
    preprocessing.QuantileTransformer,
    preprocessing.RobustScaler,
    preprocessing.StandardScaler,
    preprocessing.TargetEncoder,
)


def _may_mix(step: Step) -> bool:
    if (step.sources_ == MIXED).any():
        return True
    if not isinstance(step, UsersStep):
        return False
    if type(step.transformer) in COLUMN_BY_COLUMN:
        return len(step.sources_) != step.transformer.n_features_in_
    return not hasattr(step.transformer, "get_support")


def apply_steps(steps: list[Step], X: Array) -> Array:
    """Send rows through these fitted steps."""
    for step in steps:
        X = step.transform(X)
    return X


class Inputs:
    """The columns as they are after the steps that keep them apart, and the steps that remain."""

    def __init__(self, preprocessor: Preprocessor) -> None:
        steps = preprocessor.steps_
        apart = next((place for place, step in enumerate(steps) if _may_mix(step)), len(steps))
        self._first_steps, self.mixing_steps = steps[:apart], steps[apart:]
        sources = np.arange(len(preprocessor.categorical))
        for step in self._first_steps:
            sources = sources[step.sources_] if len(sources) else sources  # a constant has none
        # The table's columns that are used, and for each input its column's place among those.
        self.columns, self.players = np.unique(sources, return_inverse=True)

    def of(self, X: Array) -> Array:
        """Give the inputs of coded rows."""
        return np.ascontiguousarray(apply_steps(self._first_steps, np.array(X, float)), float)
