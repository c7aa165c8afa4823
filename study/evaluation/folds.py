"""Stratified splits and folds that keep groups whole.

Both deal out a list of clusters (rows, or groups) that is shuffled within each class, so a class
with fewer rows than folds is simply in fewer folds.
"""

from fractions import Fraction

import numpy as np

from study.core.dataset import Array
from study.core.ordering import stable_order

FEWEST_SAMPLED = 50
GOLDEN_RATIO = (1 + 5**0.5) / 2


def share_of(count: int, fraction: float) -> int:
    """count * fraction, rounded half up on the fraction as written."""
    return int(count * Fraction(str(fraction)) + Fraction(1, 2))


def _shuffled_places(strata: Array, groups: Array | None, rng: np.random.Generator) -> Array:
    """Shuffle the clusters within each class, and give each row's place in that list.

    A group counts as its most common class.
    """
    cluster = np.arange(len(strata))
    if groups is not None:
        cluster = np.unique(groups, return_inverse=True)[1]
        counts = np.zeros((cluster.max() + 1, strata.max() + 1), int)
        np.add.at(counts, (cluster, strata), 1)
        strata = counts.argmax(axis=1)
    order = stable_order(rng.random(len(strata)))
    order = order[np.argsort(strata[order], stable=True)]
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    return places[cluster]


def hold_out(strata: Array, groups: Array | None, fraction: float, seed: int) -> Array:
    """Mask a stratified `fraction` of the clusters, with each class within one of its share."""
    rng = np.random.default_rng(seed)
    place = _shuffled_places(strata, groups, rng)
    clusters = place.max() + 1
    count = min(max(share_of(int(clusters), fraction), 1), clusters - 1)
    chosen = (np.arange(count) * clusters + int(rng.random() * clusters)) // max(count, 1)
    return np.isin(place, chosen)


def joining_order(strata: Array, groups: Array | None, seed: int) -> Array:
    """Order the rows for nested subsamples that keep groups whole and classes in proportion."""
    place = _shuffled_places(strata, groups, np.random.default_rng(seed))
    # The list is shuffled within each class, and steps of the golden ratio cover it evenly.
    return (place * GOLDEN_RATIO + np.random.default_rng(seed).random()) % 1


def draw_folds(strata: Array, groups: Array | None, folds: int, seed: int) -> Array:
    """Assign each row to a stratified fold, numbered from 0."""
    return _shuffled_places(strata, groups, np.random.default_rng(seed)) % folds


def sample_rows(strata: Array, folds: Array, size: int, seed: int) -> Array:
    """Mask a sample of about `size` rows, with the same share of each class in each fold.

    A rare class keeps FEWEST_SAMPLED rows, or all that it has, so that it can still be tuned for.
    """
    shares = np.maximum(size / len(strata), FEWEST_SAMPLED / np.bincount(strata)[strata])
    _, part, sizes = np.unique(
        strata * (folds.max() + 2) + folds, return_inverse=True, return_counts=True
    )
    place = (
        _shuffled_places(part, None, np.random.default_rng(seed)) - (np.cumsum(sizes) - sizes)[part]
    )
    return place < np.maximum(np.round(shares * sizes[part]), 1)
