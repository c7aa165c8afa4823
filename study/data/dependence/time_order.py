"""Tests whether rows near in time are alike, and plans the gap and blocks that part them."""

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression

from study.core.dataset import Array
from study.data.dependence.dates import Times
from study.data.dependence.likeness import (
    Pairs,
    Shuffle,
    freely,
    likeness,
    neighbours,
    rotated,
    typical,
    within,
)
from study.data.dependence.rows import Rows, Traits, codes, one_of_each
from study.data.dependence.sorting import CLEARLY_ALIKE, likeness_beyond_trend, windows

ALIKE = 0.1
FADED = 0.05  # the gap ends where the target's autocorrelation falls below this
MANY_TIMES = 20  # fewer leave too little for ten test blocks and a past to train on
REACHES = (1, 10)  # a short memory shows in the next row; a weak one, or mixed series, in more
MOST_CLASSES = 10


def time_steps(times: Times) -> Array:
    """Each row's rank in time. One with no time follows the row above, or else comes first."""
    values = pd.Series(times.values)
    return codes(values.ffill().bfill() if times.is_in_order else values.fillna(values.min()))


def likeness_in_time(rows: Rows, column: str, steps: Array, clusters: Array) -> float:
    """How alike rows near in time are, or 0 if chance explains it.

    Only rows of different units count: one subject's visits are alike whatever their dates.
    """
    # Any rising date in a sorted file puts equal labels together.
    target_counts = not any(rows.target_is_sorted_by(key, pasted=2) for key in (steps, rows.places))
    least = ALIKE if target_counts else CLEARLY_ALIKE

    def alike(pairs: Pairs, of_target: Shuffle, of_attributes: Shuffle) -> float:
        # It takes most of the attributes, since a month or an age follows the date in any table.
        return (target_counts and likeness(rows.target_traits, pairs, of_target, ALIKE)) or (
            likeness(rows.attribute_traits(column), pairs, of_attributes, least, typical)
        )

    for reach in REACHES:
        if found := alike(
            neighbours(one_of_each(clusters), steps, reach), freely, within(rows.strata)
        ):
            return found
    if clusters.max() + 1 == len(rows):
        return 0.0
    # Subjects that are followed side by side may rise and fall together.
    pairs, shuffle = neighbours(np.arange(len(rows)), steps, REACHES[-1]), rotated(clusters, steps)
    return alike(pairs.where(clusters[pairs.first] != clusters[pairs.second]), shuffle, shuffle)


def likeness_beyond_its_effect(rows: Rows, column: str, steps: Array, clusters: Array) -> float:
    """How alike neighbours are, beyond the smooth effect of a column such as `age_years`.

    This is for a column that may be a quantity, in a file that is sorted by it. A quantity moves
    the target and other attributes smoothly, or in one direction. Time does more.
    """
    pairs, sizes = neighbours(one_of_each(clusters), steps, 1), np.bincount(steps)
    target = rows.target_traits.values[:, 0]
    if rows.has_classes:  # in the order in which they come
        target = pd.Series(steps).groupby(rows.labels).transform("mean").to_numpy() / len(sizes)
    means = np.bincount(steps, target) / sizes
    fits = (isotonic_regression(means, weights=sizes, increasing=way).x for way in (True, False))
    rest = min((target - fit[steps] for fit in fits), key=np.var)
    traits = Traits(rest.round(9)[:, None])
    return likeness(traits, pairs, within(windows(steps)), ALIKE) or likeness_beyond_trend(
        rows, pairs, steps, [column]
    )


def gap(rows: Rows, steps: Array, stride: int = 1) -> int:
    """The gap between training and test rows: the steps until the target's autocorrelation fades.

    It is at most a tenth of all steps. Where several series take turns, `stride` is their number.
    """
    if rows.has_classes:
        commonest = np.argsort(-np.bincount(rows.labels), kind="stable")[:MOST_CLASSES]
        target = (rows.labels[:, None] == commonest).astype(float)
    else:
        target = rows.target_traits.values.astype(float)
    memory = autocorrelation(target - target.mean(axis=0), steps)
    return stride * steps_until(memory[stride - 1 :: stride])


def autocorrelation(
    centred: Array, steps: Array, series: Array | None = None, most: int | None = None
) -> Array:
    """The pooled autocorrelation of all columns within each series, at lags 1, 2, ...

    By default the lags go up to a tenth of the steps.
    """
    count = int(steps.max()) + 1

    def products(weights: Array) -> Array:
        """Summed over all pairs of rows that are so far apart."""
        of_step = np.bincount(steps, weights, count)
        power = np.abs(np.fft.rfft(of_step, 2 * count)) ** 2
        return np.fft.irfft(power)[1:count][: most or count // 10]

    parts = [np.ones(len(steps))] if series is None else [series == k for k in np.unique(series)]
    together = sum(products(column * part) for part in parts for column in centred.T)
    pairs = sum(products(1.0 * part) for part in parts)
    with np.errstate(invalid="ignore", divide="ignore"):
        correlation = together / np.where(pairs > 0.5, pairs, np.nan) / centred.var(axis=0).sum()
    return (
        pd.Series(correlation).ffill().bfill().fillna(0).to_numpy()
    )  # where no rows are so far apart


def steps_until(correlation: Array) -> int:
    """The number of lags before the autocorrelation falls below `FADED`."""
    return int(np.cumprod(correlation >= FADED).sum())
