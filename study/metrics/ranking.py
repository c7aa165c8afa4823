"""AUC and average precision: how well a learner ranks the rows of a class above the others."""

from dataclasses import dataclass

import numpy as np

from study.core.dataset import Array
from study.metrics.metric import Metric
from study.metrics.predictions import Predictions, ratio
from study.stats.influence import Influence
from study.stats.paired_tests import ROUNDING
from study.stats.weighted import weighted_mean, weights_of


def _has_both_classes(truth: Array, positive: int | None) -> bool:
    return 0 < int(np.count_nonzero(truth == positive)) < len(truth)


def _weight_up_to(scores: Array, weights: Array, ranks: Array) -> Array:
    """For each of `ranks`, the total weight of that many rows with the lowest scores."""
    in_order = weights[np.argsort(scores, axis=-1)]
    totals = np.insert(in_order.cumsum(axis=-1), 0, 0, axis=-1)
    return np.take_along_axis(totals, ranks.astype(int), axis=-1)


def _auc(truth: Array, scores: Array, positive: int | None, weights: Array | None) -> Array:
    from scipy.stats import rankdata

    is_positive = truth == positive
    if weights is not None:
        ends = rankdata(scores, "min", axis=-1) - 1, rankdata(scores, "max", axis=-1)
        ranks = np.concatenate([end[..., is_positive] for end in ends], axis=-1)
        # The mean of the weight below and that not above counts each tie as half.
        beaten = _weight_up_to(scores, weights * ~is_positive, ranks) / weights[~is_positive].sum()
        return np.minimum(weighted_mean(beaten, np.tile(weights[is_positive], 2)), 1.0)
    hits, others = is_positive.sum(), (~is_positive).sum()
    rank_sum = rankdata(scores, axis=-1)[..., is_positive].sum(axis=-1)
    return (rank_sum - hits * (hits + 1) / 2) / (hits * others)


def _average_precision(
    truth: Array, scores: Array, positive: int | None, weights: Array | None
) -> Array:
    from scipy.stats import rankdata

    is_positive = truth == positive
    flagged = rankdata(-scores, method="max", axis=-1)[..., is_positive]
    if weights is not None:
        found = _weight_up_to(-scores, weights * is_positive, flagged)
        precision = ratio(found, _weight_up_to(-scores, weights, flagged))
        return weighted_mean(precision, weights[is_positive])
    return (rankdata(-scores[..., is_positive], method="max", axis=-1) / flagged).mean(axis=-1)


@dataclass(frozen=True)
class _Order:
    """The rows of each split in the order of their scores. Rows that tie share a level."""

    level: Array  # of each row, rising through the splits
    first: Array  # the lowest level of each row's split
    last: Array

    @staticmethod
    def of(p: Predictions) -> "_Order":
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


def _auc_influence(p: Predictions) -> Influence:
    """Each row's influence on the AUC, by DeLong, DeLong and Clarke-Pearson's method (1988).

    A row's placement is the share of the other class that it is ranked rightly against.
    """
    order, is_positive = _Order.of(p), p.truth == p.positive
    as_positive, as_negative = p.row_weights * is_positive, p.row_weights * ~is_positive
    negatives_below, negatives_level, _ = order.sums(as_negative)
    _, positives_level, positives_above = order.sums(as_positive)
    wins = np.where(
        is_positive, negatives_below + negatives_level / 2, positives_above + positives_level / 2
    )
    positives, negatives = p.total(as_positive), p.total(as_negative)
    placements = wins / np.where(is_positive, negatives[p.split], positives[p.split])
    scores = p.total(wins * as_positive) / (positives * negatives)
    # Sums of weights are rounded, and a perfect ranking must still score exactly 1.
    scores[scores > 1 - ROUNDING] = 1.0
    falls = ratio((placements - scores[p.split]) * p.row_weights, p.class_sizes - p.row_weights)
    return _from_jackknife(p, scores, falls)


def _average_precision_influence(p: Predictions) -> Influence:
    """Each row's influence on average precision, by the jackknife.

    Leaving a row out changes the precision at just those positives that it is not below.
    """
    if p.weights is not None:
        return _weighted_precision_influence(p, p.weights)
    order, is_positive = _Order.of(p), p.truth == p.positive
    found = np.add(*order.sums(is_positive)[1:])
    flagged = np.add(*order.sums(np.ones(len(found)))[1:])
    precision, positives = is_positive * found / flagged, p.total(is_positive)
    sums = p.total(precision)
    without_negative = is_positive * ratio(found, flagged - 1)
    without_positive = is_positive * ratio(found - 1, flagged - 1)
    change = np.where(
        is_positive,
        np.add(*order.sums(without_positive - precision)[:2]) - without_positive,
        np.add(*order.sums(without_negative - precision)[:2]),
    )
    scores = sums / positives
    left_out = ratio(sums[p.split] + change, positives[p.split] - is_positive)
    return _from_jackknife(p, scores, scores[p.split] - left_out)


def _weighted_precision_influence(p: Predictions, weights: Array) -> Influence:
    """The jackknife of average precision under weights, approximated so that one sort is enough.

    Without a row of weight w, a precision falls by w (is positive - precision) / (flagged - w).
    In that denominator, the typical weight of the other flagged rows stands in for w.
    """
    order, is_positive = _Order.of(p), p.truth == p.positive
    as_positive = weights * is_positive
    found, flagged, squares, rows = (
        np.add(*order.sums(part)[1:]) for part in (as_positive, weights, weights**2, weights > 0)
    )
    precision, others = ratio(found, flagged), (rows > 1) * (flagged - weights)
    typical = np.minimum(ratio(squares - weights**2, others), others).clip(0)
    pull = ratio(as_positive, flagged - typical)
    of_row, of_precision = (
        np.add(*order.sums(part)[:2]) - part for part in (pull, pull * precision)
    )
    lost = as_positive * precision + weights * (is_positive * of_row - of_precision)
    sums, positives = p.total(as_positive * precision), p.total(as_positive)
    scores = sums / positives
    falls = ratio(lost - as_positive * scores[p.split], positives[p.split] - as_positive)
    return _from_jackknife(p, scores, falls)


def _centred_by_class(p: Predictions, values: Array) -> Array:
    """Subtract each class's plain mean: a split fixes its rows of a class, but not their weight."""
    return values - ratio(p.count(p.truth, values), p.count(p.truth))[p.split, p.truth]


def _from_jackknife(p: Predictions, scores: Array, falls: Array) -> Influence:
    """Make influences from how far each split's score falls when each of its rows is left out.

    That sets a row against the others of its split. The distance of the split from the mean of all
    is then shared out by the rows' variances, which go with their squared weights. For a plain mean
    this is just `weighted_mean`. A split's only positive has no jackknife, and takes nearly all.
    """
    share = p.balanced_weights**2 / p.total(p.balanced_weights**2)[p.split]
    if p.weights is None:
        within = (1 - share) * _centred_by_class(p, falls)
    else:  # a class's share goes to its rows by their weights, as in a weighted mean
        share = p.count(p.truth, share)[p.split, p.truth] * p.weights / p.class_sizes
        within = _centred_by_class(p, (1 - share) * falls)
    values = within + share * (scores - scores.mean())[p.split]
    return p.influence(scores, values, p.balanced_weights)


def _macro_auc_influence(p: Predictions) -> Influence | None:
    """The mean over the classes of each one's AUC against the rest, in the splits that hold it."""
    parts, means, sizes = [], [], p.count(p.truth)
    for label in range(p.classes):
        is_usable = (sizes[:, label] > 0) & (sizes[:, label] < sizes.sum(axis=1))
        if (kept := is_usable[p.split]).any():
            splits, truth = (is_usable.cumsum() - 1)[p.split[kept]], p.truth[kept] == label
            risks, row_weights = p.responses[kept, label], weights_of(p.weights, kept)
            own = _auc_influence(
                Predictions(splits, p.rows[kept], truth.astype(int), risks, 2, 1, row_weights)
            )
            scale = p.splits / is_usable.sum()  # its splits stand in for those without the class
            parts.append((p.split[kept], own.rows, own.values * scale, own.weights * scale))
            means.append(own.scores.mean())
    if not parts:
        return None
    splits, rows, values, weights = map(np.concatenate, zip(*parts, strict=True))
    values, weights = values / len(parts), weights / len(parts)
    scores = np.mean(means) + np.bincount(splits, values, p.splits)
    return Influence(scores, splits, rows, values, weights)


METRICS = (
    Metric(
        "auc",
        "AUC",
        response="score",
        tasks=("binary",),
        lower_is_better=False,
        score=_auc,
        influence=_auc_influence,
        is_defined=_has_both_classes,
        reported_for=("binary",),
        meaning="AUC, the area under the ROC curve, is how often a positive row is ranked above a "
        "negative one.",
        is_by_class=True,
        ranks_rows=True,
    ),
    Metric(
        "macro-auc",
        "macro AUC",
        response="probabilities",
        tasks=("multiclass",),
        lower_is_better=False,
        influence=_macro_auc_influence,
        reported_for=("multiclass",),
        meaning="Macro AUC is the mean over the classes of each one's area under the ROC curve "
        "against the rest.",
        ranks_rows=True,
    ),
    Metric(
        "average-precision",
        "average precision",
        response="score",
        tasks=("binary",),
        lower_is_better=False,
        score=_average_precision,
        influence=_average_precision_influence,
        is_high_on_few_rows=True,
        is_defined=_has_both_classes,
        is_by_class=True,
        ranks_rows=True,
    ),
)
