"""Sums, means and quantiles of rows that may have weights. With None, all rows count the same."""

import numpy as np

from study.core.dataset import Array


def weights_of(weights: Array | None, rows: Array | list[int]) -> Array | None:
    """The weights of these rows, given by number or by a mask."""
    return None if weights is None else weights[rows]


def weighted_sum(values: Array, weights: Array | None) -> Array:
    """Sum over the last axis, which runs over the rows."""
    return (values if weights is None else values * weights).sum(axis=-1)


def weighted_mean(values: Array, weights: Array | None) -> Array:
    """Average over the last axis, which runs over the rows."""
    if weights is None:
        return values.mean(axis=-1)
    return weighted_sum(values, weights) / weights.sum()


def weighted_quantiles(values: Array, shares: list[float], weights: Array | None) -> Array:
    """With weights, each quantile is the lowest value that has this share at or below it."""
    if weights is None:
        return np.quantile(values, shares)
    return np.quantile(values, shares, weights=weights, method="inverted_cdf")
