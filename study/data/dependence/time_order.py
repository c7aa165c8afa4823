"""Tests whether rows near in time are alike, and plans the gap and blocks that part them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression

from study.core.dataset import Array
from study.core.ordering import codes
from study.data.dependence.dates import Times
from study.data.dependence.rows import RankedColumns, Rows, one_row_per_cluster
from study.data.dependence.similarity import (
    Pairs,
    Shuffle,
    lower_median,
    neighbours,
    shuffle_all,
    shuffle_by_rotation,
    shuffle_within,
    similarity,
)
from study.data.dependence.sorting import CLEARLY_ALIKE, similarity_beyond_trend, windows

ALIKE = 0.1
FADED = 0.05  # the gap ends where the target's autocorrelation falls below this
MANY_TIMES = 20  # fewer leave too little for ten test blocks and a past to train on
REACHES = (1, 10)  # a short memory shows in the next row; a weak one, or mixed series, in more
MOST_CLASSES = 10

DRIFTS = 0.25  # an autocorrelation that is left at the longest gap
MOST_STRETCHES = 20  # more are much shorter than a test block, which is one observation anyway


def time_steps(times: Times) -> Array:
    """Each row's rank in time. One with no time follows the row above, or else comes first."""
    values = pd.Series(times.values)
    return codes(values.ffill().bfill() if times.is_in_order else values.fillna(values.min()))


def similarity_in_time(rows: Rows, column: str, steps: Array, clusters: Array) -> float:
    """How alike rows near in time are, or 0 if chance explains it.

    Only rows of different units count: one subject's visits are alike whatever their dates.
    """
    # Any rising date in a sorted file puts equal labels together.
    target_counts = not any(rows.target_is_sorted_by(key, pasted=2) for key in (steps, rows.places))
    least = ALIKE if target_counts else CLEARLY_ALIKE

    def alike(pairs: Pairs, of_target: Shuffle, of_attributes: Shuffle) -> float:
        # It takes most of the attributes, since a month or an age follows the date in any table.
        return (target_counts and similarity(rows.ranked_target, pairs, of_target, ALIKE)) or (
            similarity(rows.ranked_attributes(column), pairs, of_attributes, least, lower_median)
        )

    for reach in REACHES:
        if found := alike(
            neighbours(one_row_per_cluster(clusters), steps, reach),
            shuffle_all,
            shuffle_within(rows.strata),
        ):
            return found
    if clusters.max() + 1 == len(rows):
        return 0.0
    # Subjects that are followed side by side may rise and fall together.
    pairs, shuffle = (
        neighbours(np.arange(len(rows)), steps, REACHES[-1]),
        shuffle_by_rotation(clusters, steps),
    )
    return alike(pairs.where(clusters[pairs.first] != clusters[pairs.second]), shuffle, shuffle)


def similarity_beyond_smooth_effect(
    rows: Rows, column: str, steps: Array, clusters: Array
) -> float:
    """How alike neighbours are, beyond the smooth effect of a column such as `age_years`.

    This is for a column that may be a quantity, in a file that is sorted by it. A quantity moves
    the target and other attributes smoothly, or in one direction. Time does more.
    """
    pairs, sizes = neighbours(one_row_per_cluster(clusters), steps, 1), np.bincount(steps)
    target = rows.ranked_target.values[:, 0]
    if rows.has_classes:  # in the order in which they come
        target = pd.Series(steps).groupby(rows.labels).transform("mean").to_numpy() / len(sizes)
    means = np.bincount(steps, target) / sizes
    fits = (isotonic_regression(means, weights=sizes, increasing=way).x for way in (True, False))
    rest = min((target - fit[steps] for fit in fits), key=np.var)
    ranked = RankedColumns(rest.round(9)[:, None])
    return similarity(
        ranked, pairs, shuffle_within(windows(steps)), ALIKE
    ) or similarity_beyond_trend(rows, pairs, steps, [column])


def gap(rows: Rows, steps: Array, stride: int = 1) -> int:
    """The gap between training and test rows: the steps until the target's autocorrelation fades.

    It is at most a tenth of all steps. Where several series take turns, `stride` is their number.
    """
    if rows.has_classes:
        commonest = np.argsort(-np.bincount(rows.labels), kind="stable")[:MOST_CLASSES]
        target = (rows.labels[:, None] == commonest).astype(float)
    else:
        target = rows.ranked_target.values.astype(float)
    memory = autocorrelation(target - target.mean(axis=0), steps)
    return stride * lags_until_faded(memory[stride - 1 :: stride])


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


def lags_until_faded(correlation: Array) -> int:
    """The number of lags before the autocorrelation falls below `FADED`."""
    return int(np.cumprod(correlation >= FADED).sum())


@dataclass(frozen=True)
class Blocks:
    """The order and the gap for blocked cross-validation. Arrays are in the order of `Rows`."""

    steps: Array  # each row's rank among all, or within its class
    gap: int
    stretches: Array | None  # of rows with one class, where the similarity outlasts the gap
    is_by_class: bool = False


def blocks_in_sequence(rows: Rows, order: Array, stride: int) -> Blocks:
    """Plan blocks along the given order, in which `stride` series take turns."""
    steps = gap(rows, order, stride)
    outlasts = steps + stride > len(rows) // 10
    return Blocks(order, steps, _stretches(rows, order) if outlasts and rows.has_classes else None)


def blocks_by_class(rows: Rows, order: Array) -> Blocks:
    """Plan blocks within each class, for classes that come one after another.

    The attributes' autocorrelation then sets the gap.
    """
    classes = rows.labels * rows.has_classes
    places = pd.Series(order).groupby(classes)
    steps = codes((places.rank() - 0.5) / places.transform("size"))
    ranked = pd.DataFrame(rows.ranked_attributes().values[:, rows.is_numeric])
    if ranked.empty or steps.max() < 10:
        return Blocks(steps, 0, None, is_by_class=True)
    centred = (ranked - ranked.groupby(classes).transform("mean")).to_numpy(dtype=float)
    memory = autocorrelation(centred, steps, classes)
    drifts = memory[-len(memory) // 4 :].mean() > DRIFTS
    stretches = _stretches(rows, order) if drifts else None
    return Blocks(steps, lags_until_faded(memory), stretches, is_by_class=True)


def _stretches(rows: Rows, order: Array) -> Array | None:
    """Number the runs of rows with one class, or give None if there are too many."""
    in_order = np.lexsort([rows.labels, order])
    stretches = np.append(0, np.cumsum(np.diff(rows.labels[in_order]) != 0))
    return stretches[np.argsort(in_order)] if stretches[-1] < MOST_STRETCHES else None
