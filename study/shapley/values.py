"""Gives each row's interventional Shapley values: exact where the model allows, else sampled."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from study.core.dataset import Array
from study.shapley.inputs import Inputs, apply_steps
from study.shapley.predictor import Predictor
from study.shapley.sampling import Sampler
from study.shapley.scales import own_scale

__all__ = ["Explainer", "Predictor", "ShapleyValues"]

CELLS_AT_ONCE, MOST_ROWS_AT_ONCE = 2**21, 1024


@dataclass(frozen=True)
class ShapleyValues:
    """Regression and two classes have one output. With more classes there is one for each."""

    values: Array  # [row, column of the coded table, output]
    base: Array  # [output]: the mean over the background
    output: Array  # [row, output], which the base and a row's values add up to
    errors: Array | None  # the standard errors of sampled values, or None where they are exact
    scale: str  # in plain words, such as "the log-odds of the risk"


class Explainer:
    """Prepares once for a background, and then explains batches of coded rows.

    `seed` and `effort` matter only for sampled values. `effort` scales the number of orders.
    """

    def __init__(
        self, predictor: Predictor, background: Array, seed: int = 0, effort: float = 1.0
    ) -> None:
        if not len(background):
            raise ValueError("Shapley values need at least one background row.")
        self._predictor, self._inputs = predictor, Inputs(predictor.preprocessor)
        self._own = own_scale(predictor)
        self.scale = self._own.scale if self._own else predictor.scale_of_predictions
        has_exact_method = self._own is not None and not self._inputs.mixing_steps
        self.is_exact = has_exact_method or not len(self._inputs.columns)
        self._background = self._inputs.of(background)
        self._base = self._outputs(self._background).mean(axis=0)
        self._seed, self._effort = seed, effort

    @cached_property
    def _sampler(self) -> Sampler:
        players = self._inputs.players
        return Sampler(self._outputs, self._background, players, self._seed, self._effort)

    def _batches(self, rows: int, width: int) -> list[slice]:
        step = int(np.clip(CELLS_AT_ONCE // max(width, 1), 1, MOST_ROWS_AT_ONCE))
        return [slice(first, first + step) for first in range(0, rows, step)]

    def _outputs(self, inputs: Array) -> Array:
        parts = (inputs[batch] for batch in self._batches(*inputs.shape))
        mixed = (apply_steps(self._inputs.mixing_steps, part) for part in parts)
        function = self._own.outputs if self._own else self._predictor.predictions
        return np.concatenate([function(part) for part in mixed])

    def outputs(self, X: Array) -> Array:
        """Give the model's output for coded rows on the values' scale, as [row, output]."""
        found = np.empty((len(X), len(self._base)))
        for batch in self._batches(len(X), max(X.shape[1], len(self._inputs.players))):
            found[batch] = self._outputs(self._inputs.of(X[batch]))
        return found

    def explain(self, X: Array) -> ShapleyValues:
        """Give the values of coded rows. A column that the model does not use gets 0."""
        output, used = self.outputs(X), self._inputs.columns
        values = np.zeros((*X.shape, len(self._base)))
        errors = None if self.is_exact else np.zeros(values.shape)
        width = max(X.shape[1], len(self._inputs.players)) * len(self._base)
        for batch in self._batches(len(X), width) if len(used) else []:
            rows = self._inputs.of(X[batch])
            if errors is not None:
                found = self._sampler.estimate(rows, output[batch])
                values[batch, used], errors[batch, used] = found
            elif self._own:
                values[batch, used] = self._own.values(rows, self._background, self._inputs.players)
        return ShapleyValues(values, self._base, output, errors, self.scale)
