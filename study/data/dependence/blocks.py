"""How rows that are alike along some order are cut into blocks, where tests cannot go forward."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from study.core.dataset import Array
from study.data.dependence.rows import Rows, codes
from study.data.dependence.time_order import autocorrelation, gap, steps_until

DRIFTS = 0.25  # an autocorrelation that is left at the longest gap
MOST_STRETCHES = 20  # more are much shorter than a test block, which is one observation anyway


@dataclass(frozen=True)
class Blocks:
    """The order and the gap for blocked cross-validation. Arrays are in the order of `Rows`."""

    steps: Array  # each row's rank among all, or within its class
    gap: int
    stretches: Array | None  # of rows with one class, where the likeness outlasts the gap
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
    traits = pd.DataFrame(rows.attribute_traits().values[:, rows.is_numeric])
    if traits.empty or steps.max() < 10:
        return Blocks(steps, 0, None, is_by_class=True)
    centred = (traits - traits.groupby(classes).transform("mean")).to_numpy(dtype=float)
    memory = autocorrelation(centred, steps, classes)
    drifts = memory[-len(memory) // 4 :].mean() > DRIFTS
    stretches = _stretches(rows, order) if drifts else None
    return Blocks(steps, steps_until(memory), stretches, is_by_class=True)


def _stretches(rows: Rows, order: Array) -> Array | None:
    """Number the runs of rows with one class, or give None if there are too many."""
    in_order = np.lexsort([rows.labels, order])
    stretches = np.append(0, np.cumsum(np.diff(rows.labels[in_order]) != 0))
    return stretches[np.argsort(in_order)] if stretches[-1] < MOST_STRETCHES else None
