"""A learner's held-out predictions on all splits, and the sums that influences are made of."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from study.core.dataset import Array
from study.stats.influence import Influence


def ratio(top: Array | float, bottom: Array) -> Array:
    """Divide, with zero where the denominator is zero."""
    return np.divide(top, bottom, out=np.zeros(bottom.shape), where=bottom != 0)


@dataclass(frozen=True)
class Predictions:
    """One learner's held-out predictions, from which a metric computes the rows' influences.

    The splits are laid end to end, so each array has one entry for each prediction.
    """

    split: Array  # rising, from 0
    rows: Array
    truth: Array
    responses: Array  # what the metric takes. Probabilities are [prediction, class].
    classes: int
    positive: int | None
    weights: Array | None = None  # of each prediction's row, if rows count unequally

    @property
    def splits(self) -> int:
        return int(self.split[-1]) + 1

    def total(self, values: Array) -> Array:
        """Sum the values within each split."""
        return np.bincount(self.split, values)

    def count(self, labels: Array, which: Array | None = None) -> Array:
        """Count the labels, or sum `which` by label, as [split, class]."""
        cells = self.split * self.classes + labels
        return np.bincount(cells, which, self.splits * self.classes).reshape(self.splits, -1)

    @cached_property
    def row_weights(self) -> Array:
        """The rows' weights, which are all 1 where none were given."""
        return np.ones(len(self.split)) if self.weights is None else self.weights

    @cached_property
    def row_shares(self) -> Array:
        """Each row's share of its split's weight."""
        return self.row_weights / self.total(self.row_weights)[self.split]

    @cached_property
    def class_sizes(self) -> Array:
        """The total weight of each row's class in its split: without weights, its rows."""
        return self.count(self.truth, self.weights)[self.split, self.truth]

    @cached_property
    def balanced_weights(self) -> Array:
        """Row weights under which every class of a split counts the same."""
        present = np.count_nonzero(self.count(self.truth), axis=1)
        return self.row_weights / (present[self.split] * self.class_sizes)

    def influence(self, scores: Array, values: Array, weights: Array) -> Influence:
        """Pack the splits' scores, and the rows' influences and weights, as an `Influence`."""
        return Influence(scores, self.split, self.rows, values, weights)

    def weighted_mean(self, values: Array, weights: Array) -> Influence:
        """The influence on a score that is the mean of these values in each split."""
        scores = self.total(values * weights)
        return self.influence(scores, (values - scores.mean()) * weights, weights)

    def pooled_ratio(self, top: Array, bottom: Array, counts: Array) -> Influence:
        """The influence on sum(top) / sum(bottom) over all splits, by the delta method.

        A small split's own ratio can be wild or undefined, so its score here is the overall ratio
        plus what its rows add to that. `counts` marks the predictions that take part.
        """
        top, bottom, counts = (part * self.row_weights for part in (top, bottom, counts))
        overall = top.sum() / bottom.sum()
        values = (top - overall * bottom) * self.splits / bottom.sum()
        weights = counts * self.splits / counts.sum()
        return self.influence(overall + self.total(values), values, weights)
