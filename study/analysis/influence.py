"""How much each held-out row moves a score.

A row's influence is its part of the distance between its split's score and the mean score of all
splits. It is measured from the mean of all splits because a small split's own mean would swallow
much of the row's effect, and all of it where the split is one group or one block of time.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from study.core.dataset import Array, Dataset
from study.metrics.registry import Metric


@dataclass(frozen=True)
class HeldOut:
    """One split's scored row numbers, and the responses that the metric takes for them."""

    rows: Array
    responses: Array


@dataclass(frozen=True)
class Influence:
    """One learner's splits, laid end to end. All but `scores` have one entry a prediction."""

    scores: Array  # of each split
    splits: Array
    rows: Array
    values: Array  # the influence on its split's score
    weights: Array  # how much it counts in its split's score: 1 in all for a split


def is_defined(split: HeldOut, metric: Metric, dataset: Dataset) -> bool:
    """Whether the split has the rows that the metric needs."""
    if metric.tasks != ("binary",):
        return len(split.rows) > 0
    is_positive = dataset.y[split.rows] == dataset.positive
    return bool(is_positive.any() and (metric.response == "label" or not is_positive.all()))


def influence_of(splits: Sequence[HeldOut], metric: Metric, dataset: Dataset) -> Influence:
    """The metric must be defined on every split. No step takes longer than sorting the rows."""
    rows = np.concatenate([split.rows for split in splits])
    responses = np.concatenate([split.responses for split in splits])
    predictions = _Predictions(
        split=np.repeat(np.arange(len(splits)), [len(split.rows) for split in splits]),
        truth=dataset.y[rows],
        responses=responses.astype(int if metric.response == "label" else float),
        classes=len(dataset.classes),
        positive=dataset.positive,
    )
    scores, values, weights = _BY_METRIC[metric.name](predictions)
    return Influence(scores, predictions.split, rows, values, weights)


@dataclass(frozen=True)
class _Predictions:
    split: Array  # rising, from 0
    truth: Array
    responses: Array
    classes: int
    positive: int | None

    def total(self, values: Array) -> Array:
        """For each split."""
        return np.bincount(self.split, values)

    def count(self, labels: Array, which: Array | None = None) -> Array:
        """As [split, class]."""
        shape = self.split[-1] + 1, self.classes
        cells = self.split * self.classes + labels
        return np.bincount(cells, which, minlength=shape[0] * shape[1]).reshape(shape)

    @cached_property
    def equal_weights(self) -> Array:
        return 1 / np.bincount(self.split)[self.split]

    @cached_property
    def class_sizes(self) -> Array:
        """How many rows of each row's class its split has."""
        return self.count(self.truth)[self.split, self.truth]

    @cached_property
    def balanced_weights(self) -> Array:
        """Every class of a split counts the same."""
        present = np.count_nonzero(self.count(self.truth), axis=1)
        return 1 / (present[self.split] * self.class_sizes)


_Parts = tuple[Array, Array, Array]  # scores, values and weights, as in Influence


def _weighted_mean(p: _Predictions, values: Array, weights: Array) -> _Parts:
    scores = p.total(values * weights)
    return scores, (values - scores.mean()) * weights, weights


def _error(p: _Predictions) -> _Parts:
    return _weighted_mean(p, p.responses != p.truth, p.equal_weights)


def _recall(p: _Predictions) -> _Parts:
    return _weighted_mean(p, p.responses == p.truth, (p.truth == p.positive) / p.class_sizes)


def _mae(p: _Predictions) -> _Parts:
    return _weighted_mean(p, np.abs(p.responses - p.truth), p.equal_weights)


def _sse(p: _Predictions) -> _Parts:
    squares = (p.responses - p.truth) ** 2
    return p.total(squares), squares - squares.mean(), p.equal_weights


def _rmse(p: _Predictions) -> _Parts:
    """By a - b = (a² - b²) / (a + b), which holds however far an outlier moves a split."""
    squares = (p.responses - p.truth) ** 2
    scores = np.sqrt(p.total(squares * p.equal_weights))
    values = _ratio(squares - scores.mean() ** 2, scores[p.split] + scores.mean())
    return scores, values * p.equal_weights, p.equal_weights


def _balanced_accuracy(p: _Predictions) -> _Parts:
    """A row is set against its class's recall over all splits, so it may be alone in its own."""
    right, weights = p.responses == p.truth, p.balanced_weights
    recalls = _ratio(np.bincount(p.truth, right * weights), np.bincount(p.truth, weights))
    return p.total(right * weights), (right - recalls[p.truth]) * weights, weights


def _macro_f1(p: _Predictions) -> _Parts:
    """A class's F1 is its share of right mentions. A row mentions its true and predicted class."""
    right = p.responses == p.truth
    mentions = p.count(p.truth) + p.count(p.responses)
    weight = _ratio(1.0, mentions * np.count_nonzero(mentions, axis=1)[:, None])
    earned = 2 * p.count(p.truth, right) * weight
    f1 = _ratio(earned.sum(axis=0), (mentions * weight).sum(axis=0))
    as_true, as_predicted = ((right - f1[k]) * weight[p.split, k] for k in (p.truth, p.responses))
    return earned.sum(axis=1), as_true + as_predicted, p.balanced_weights


@dataclass(frozen=True)
class _Order:
    """Within each split, the rows by their scores. Rows that tie share a level."""

    level: Array  # of each row, rising through the splits
    first: Array  # the lowest level of each row's split
    last: Array

    @staticmethod
    def of(p: _Predictions) -> "_Order":
        rank = np.unique(p.responses, return_inverse=True)[1]
        level = np.unique(p.split * len(rank) + rank, return_inverse=True)[1]
        starts = np.flatnonzero(np.diff(p.split, prepend=-1))
        first, last = np.minimum.reduceat(level, starts), np.maximum.reduceat(level, starts)
        return _Order(level, first[p.split], last[p.split])

    def sums(self, values: Array) -> tuple[Array, Array, Array]:
        """For each row, the sums over the rows below it, level with it (itself too), and above."""
        before = np.append(0, np.bincount(self.level, values).cumsum())
        start, end = before[self.level], before[self.level + 1]
        return start - before[self.first], end - start, before[self.last + 1] - end


def _auc(p: _Predictions) -> _Parts:
    """A row's placement is the share of the other class that it is ranked rightly against
    (DeLong, DeLong and Clarke-Pearson, 1988)."""
    order, is_positive = _Order.of(p), p.truth == p.positive
    negatives_below, negatives_level, _ = order.sums(~is_positive)
    _, positives_level, positives_above = order.sums(is_positive)
    wins = np.where(
        is_positive, negatives_below + negatives_level / 2, positives_above + positives_level / 2
    )
    placements = wins / (np.bincount(p.split)[p.split] - p.class_sizes)
    positives = p.total(is_positive)
    scores = p.total(wins * is_positive) / (positives * p.total(~is_positive))
    return _from_jackknife(p, scores, _ratio(placements - scores[p.split], p.class_sizes - 1))


def _average_precision(p: _Predictions) -> _Parts:
    """Leaving a row out changes the precision at just those positives that it is not below."""
    order, is_positive = _Order.of(p), p.truth == p.positive
    found = np.add(*order.sums(is_positive)[1:])
    flagged = np.add(*order.sums(np.ones(len(found)))[1:])
    precision, positives = is_positive * found / flagged, p.total(is_positive)
    sums = p.total(precision)
    without_negative = is_positive * _ratio(found, flagged - 1)
    without_positive = is_positive * _ratio(found - 1, flagged - 1)
    change = np.where(
        is_positive,
        np.add(*order.sums(without_positive - precision)[:2]) - without_positive,
        np.add(*order.sums(without_negative - precision)[:2]),
    )
    scores = sums / positives
    left_out = _ratio(sums[p.split] + change, positives[p.split] - is_positive)
    return _from_jackknife(p, scores, scores[p.split] - left_out)


def _from_jackknife(p: _Predictions, scores: Array, falls: Array) -> _Parts:
    """From how far each split's score falls when each of its rows is left out.

    That sets a row against the others of its split. The distance of the split from the mean of all
    is then shared out by the rows' variances, which go with their squared weights. For a plain mean
    this is just `_weighted_mean`. A split's only positive has no jackknife, and takes nearly all.
    """
    falls = falls - _ratio(p.count(p.truth, falls), p.count(p.truth))[p.split, p.truth]
    share = p.balanced_weights**2 / p.total(p.balanced_weights**2)[p.split]
    values = (1 - share) * falls + share * (scores - scores.mean())[p.split]
    return scores, values, p.balanced_weights


def _ratio(top: Array | float, bottom: Array) -> Array:
    """Zero where the bottom is."""
    return np.divide(top, bottom, out=np.zeros(bottom.shape), where=bottom != 0)


_BY_METRIC: dict[str, Callable[[_Predictions], _Parts]] = {
    "error": _error,
    "balanced-accuracy": _balanced_accuracy,
    "macro-f1": _macro_f1,
    "auc": _auc,
    "average-precision": _average_precision,
    "recall": _recall,
    "rmse": _rmse,
    "mae": _mae,
    "sse": _sse,
}
