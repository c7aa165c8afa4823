"""Confidence intervals of a validation whose rows are weighted. A row is still one observation."""

import numpy as np

from study.core.dataset import Array
from study.data.new_rows.weighting import Weighting
from study.data.roles.weights import effective_rows
from study.stats.cluster_interval import FEWEST_CLUSTERS
from study.stats.influence import Influence
from study.stats.validation_intervals import (
    LINEAR,
    LOGIT,
    Interval,
    Scale,
    count_clusters,
    interval_from_influence,
    wilson,
)


def effective_clusters(weights: Array, clusters: Array) -> float:
    """How many clusters of equal weight would say as much as these."""
    return effective_rows(np.bincount(clusters, weights)) if weights.any() else 0.0


def weighted_interval(
    value: float,
    influence: Array,
    weighting: Weighting,
    clusters: Array,
    scale: Scale = LINEAR,
    shares: Array | None = None,
) -> Interval:
    """Make an interval from each row's whole influence on a measure.

    `shares` say how much each row counts in it, if not by its weight.
    """
    shares = weighting.weights if shares is None else shares
    # A row with no share still has an influence through the weights, and so must be counted.
    shares = np.maximum(shares / shares.sum(), np.finfo(float).tiny)
    rows = np.arange(len(influence))
    total = Influence(np.array([value]), 0 * rows, rows, influence, shares)
    if np.bincount(clusters, shares).max() > 1 - 1e-9:  # one cluster alone decides the measure
        return Interval(value)
    return interval_from_influence(total, clusters, scale)


def weighted_mean(
    values: Array, weights: Array, weighting: Weighting, clusters: Array, scale: Scale = LINEAR
) -> Interval:
    """The mean under `weights`, which are the weighting's own, or 0 for rows that take no part."""
    mean = float(np.average(values, weights=weights))
    influence = weighting.whole_influence(weights * (values - mean) / weights.sum())
    return weighted_interval(mean, influence, weighting, clusters, scale, weights)


def weighted_proportion(
    hits: Array, among: Array, weighting: Weighting, clusters: Array, could_differ: Array
) -> Interval:
    """The weighted share of hits among some rows, with an interval on the logit scale.

    If those rows all agree, the interval allows for an unseen row that weighs as much as those of
    `could_differ` do. In a case-control sample, one false alarm can outweigh many events.
    """
    weights = weighting.weights * among
    if not (counted := weights > 0).any() or not weighting.is_estimable:
        return Interval()
    if count_clusters(clusters[counted]) < FEWEST_CLUSTERS:
        return Interval(float(np.average(hits, weights=weights)))
    if hits[counted].any() and not hits[counted].all():
        return weighted_mean(hits, weights, weighting, clusters, LOGIT)
    rows, unseen = effective_clusters(weights, clusters), weighting.weights[could_differ]
    if unseen.any():
        rows = min(rows, weights.sum() / np.average(unseen, weights=unseen))
    return wilson(float(hits[counted][0]), rows)
