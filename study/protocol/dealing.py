"""Stratified splits and folds that keep groups whole.

Both deal out a list of units (rows, or groups) that is shuffled within each class, so a class with
fewer rows than folds is simply in fewer folds.
"""

from fractions import Fraction

import numpy as np

from study.model.dataset import Array


def share_of(count: int, fraction: float) -> int:
    """count * fraction, rounded half up on the fraction as written."""
    return int(count * Fraction(str(fraction)) + Fraction(1, 2))


def _deal(strata: Array, groups: Array | None, rng: np.random.Generator) -> Array:
    """Each row's place in the shuffled list. A group counts as its most common class."""
    unit = np.arange(len(strata))
    if groups is not None:
        unit = np.unique(groups, return_inverse=True)[1]
        counts = np.zeros((unit.max() + 1, strata.max() + 1), int)
        np.add.at(counts, (unit, strata), 1)
        strata = counts.argmax(axis=1)
    return np.argsort(np.lexsort((rng.random(len(strata)), strata)))[unit]


def hold_out(strata: Array, groups: Array | None, fraction: float, seed: int) -> Array:
    """A mask of `fraction` of the units, with each class within one unit of its share."""
    rng = np.random.default_rng(seed)
    place = _deal(strata, groups, rng)
    units = place.max() + 1
    count = min(max(share_of(int(units), fraction), 1), units - 1)
    chosen = (np.arange(count) * units + int(rng.random() * units)) // max(count, 1)
    return np.isin(place, chosen)


def draw_folds(strata: Array, groups: Array | None, folds: int, seed: int) -> Array:
    """Each row's fold, from 0."""
    return _deal(strata, groups, np.random.default_rng(seed)) % folds
