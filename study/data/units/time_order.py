"""Whether rows near in time are alike, and how far that reaches."""

import numpy as np
import pandas as pd
from scipy.signal import correlate

from study.core.dataset import Array
from study.data.units.dates import Times
from study.data.units.likeness import (
    Pairs,
    Shuffle,
    freely,
    likeness,
    neighbours,
    rotated,
    typical,
    within,
)
from study.data.units.rows import Rows, codes, one_of_each

ALIKE = 0.1
CLEARLY_ALIKE = 0.25  # asked of a sorted file's attributes, in which sorting leaves traces
FADED = 0.05  # the gap ends where the target's autocorrelation falls below this
MANY_TIMES = 20  # fewer leave too little for ten test blocks and a past to train on
REACHES = (1, 10)  # a short memory shows in the next row; a weak one, or mixed series, in more
MOST_CLASSES = 10


def time_steps(times: Times) -> Array:
    """Each row's rank in time. One with no time follows the row above, or else comes first."""
    values = pd.Series(times.values)
    return codes(values.ffill().bfill() if times.is_in_order else values.fillna(values.min()))


def likeness_in_time(rows: Rows, column: str, steps: Array, units: Array) -> float:
    """Only rows of different units count: one subject's visits are alike whatever their dates."""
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
            neighbours(one_of_each(units), steps, reach), freely, within(rows.strata)
        ):
            return found
    if units.max() + 1 == len(rows):
        return 0.0
    # Subjects that are followed side by side may rise and fall together.
    pairs, shuffle = neighbours(np.arange(len(rows)), steps, REACHES[-1]), rotated(units, steps)
    return alike(pairs.where(units[pairs.first] != units[pairs.second]), shuffle, shuffle)


def gap(rows: Rows, steps: Array) -> int:
    """For how many steps the target remembers its past, up to a tenth of all."""
    if rows.has_classes:
        commonest = np.argsort(-np.bincount(rows.labels), kind="stable")[:MOST_CLASSES]
        target = (rows.labels[:, None] == commonest).astype(float)
    else:
        target = rows.target_traits.values.astype(float)
    target = target - target.mean(axis=0)
    count = int(steps.max()) + 1

    def products(of_step: Array) -> Array:
        """Summed over all pairs of steps that are 1, 2, ... apart."""
        return correlate(of_step, of_step, method="fft")[count : count + count // 10]

    together = sum(products(np.bincount(steps, weights=column)) for column in target.T)
    correlation = together / products(np.bincount(steps).astype(float)) / target.var(axis=0).sum()
    return int(np.cumprod(correlation >= FADED).sum())
