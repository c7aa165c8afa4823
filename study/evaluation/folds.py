"""Stratified splits and folds that keep groups whole.

Both deal out a list of units (rows, or groups) that is shuffled within each class, so a class with
fewer rows than folds is simply in fewer folds.
"""

from fractions import Fraction

import numpy as np

from study.core.dataset import Array

FEWEST_SAMPLED = 50
GOLDEN_RATIO = (1 + 5**0.5) / 2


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


def joining_order(strata: Array, groups: Array | None, seed: int) -> Array:
    """When each row joins a growing sample, which keeps groups whole and classes in proportion."""
    place = _deal(strata, groups, np.random.default_rng(seed))
    # The list is shuffled within each class, and steps of the golden ratio cover it evenly.
    return (place * GOLDEN_RATIO + np.random.default_rng(seed).random()) % 1


def draw_folds(strata: Array, groups: Array | None, folds: int, seed: int) -> Array:
    """Each row's fold, from 0."""
    return _deal(strata, groups, np.random.default_rng(seed)) % folds


def sample_rows(strata: Array, folds: Array, size: int, seed: int) -> Array:
    """A mask of about `size` rows, with the same share of each class in each fold.

    A rare class keeps FEWEST_SAMPLED rows, or all that it has, so that it can still be tuned for.
    """
    shares = np.maximum(size / len(strata), FEWEST_SAMPLED / np.bincount(strata)[strata])
    _, part, sizes = np.unique(
        strata * (folds.max() + 2) + folds, return_inverse=True, return_counts=True
    )
    place = _deal(part, None, np.random.default_rng(seed)) - (np.cumsum(sizes) - sizes)[part]
    return place < np.maximum(np.round(shares * sizes[part]), 1)
