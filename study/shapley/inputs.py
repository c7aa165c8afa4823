"""Splits the preprocessing where it first mixes columns.

Before that point every input comes from one column of the table. Rows can therefore be prepared
once, and a column changes hands by swapping all of its inputs together.
"""

import numpy as np

from study.core.dataset import Array
from study.evaluation.preprocessing import Preprocessor
from study.evaluation.steps import MIXED, Step


def apply_steps(steps: list[Step], X: Array) -> Array:
    """Send rows through these fitted steps."""
    for step in steps:
        X = step.transform(X)
    return X


class Inputs:
    """The columns as they are after the steps that keep them apart, and the steps that remain."""

    def __init__(self, preprocessor: Preprocessor) -> None:
        steps = preprocessor.steps_
        mixing = (place for place, step in enumerate(steps) if MIXED in step.sources_)
        apart = next(mixing, len(steps))
        self._first_steps, self.mixing_steps = steps[:apart], steps[apart:]
        sources = np.arange(len(preprocessor.categorical))
        for step in self._first_steps:
            sources = sources[step.sources_] if len(sources) else sources  # a constant has none
        # The table's columns that are used, and for each input its column's place among those.
        self.columns, self.players = np.unique(sources, return_inverse=True)

    def of(self, X: Array) -> Array:
        """Give the inputs of coded rows."""
        return np.ascontiguousarray(apply_steps(self._first_steps, np.array(X, float)), float)
