"""A permutation test of whether paired rows are more similar than chance explains.

Similarity is 1 - (distance between paired rows) / (their distance after a shuffle). It is 0 for
unrelated rows and 1 for identical ones, and reads like a correlation.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from study.core.dataset import Array
from study.data.dependence.rows import RankedColumns

SHUFFLES = 1999  # none may be as alike as the table, so chance passes once in 2,000
ENOUGH_SHUFFLES = 199  # if none of them comes anywhere near
FIRST_SHUFFLES = 20  # these measure the usual distance
MOST_PAIRS = 2000  # enough to see a similarity of 0.1, and it bounds the time on large tables

Shuffle = Callable[[np.random.Generator, Array], Array]  # gives each of some rows a stand-in
Summary = Callable[[Array], float]  # from each column's similarity to one number, such as np.mean


@dataclass(frozen=True)
class Pairs:
    """Pairs of rows, as two arrays of row numbers."""

    first: Array
    second: Array

    def __len__(self) -> int:
        return len(self.first)

    def where(self, wanted: Array) -> "Pairs":
        """The pairs that a mask or an index selects."""
        return Pairs(self.first[wanted], self.second[wanted])


def neighbours(rows: Array, key: Array, reach: int) -> Pairs:
    """Pair each of the rows with the next `reach` of them, in the order of the key."""
    rows = rows[np.argsort(key[rows], kind="stable")]
    lags = range(1, reach + 1)
    return Pairs(
        np.concatenate([rows[:-lag] for lag in lags]), np.concatenate([rows[lag:] for lag in lags])
    )


def shuffle_within(strata: Array) -> Shuffle:
    """A shuffle in which rows change places only with others of their stratum."""

    def shuffle(rng: np.random.Generator, rows: Array) -> Array:
        stand_ins, own = np.empty_like(rows), strata[rows]
        stand_ins[np.argsort(own, kind="stable")] = rows[np.argsort(own + rng.random(len(rows)))]
        return stand_ins

    return shuffle


def shuffle_all(rng: np.random.Generator, rows: Array) -> Array:
    """A shuffle in which any rows can change places."""
    return rng.permutation(rows)


def shuffle_by_rotation(clusters: Array, time: Array) -> Shuffle:
    """A shuffle that shifts each cluster circularly in time, which keeps its autocorrelation."""
    order, sizes = np.lexsort([time, clusters]), np.bincount(clusters)
    starts, position = np.cumsum(sizes) - sizes, np.argsort(order)

    def shuffle(rng: np.random.Generator, rows: Array) -> Array:
        present, cluster = np.unique(clusters[rows], return_inverse=True)
        start, size = starts[present][cluster], sizes[present][cluster]
        slide = rng.integers(sizes[present])[cluster]
        return order[start + (position[rows] - start + slide) % size]

    return shuffle


def similarity(
    ranked: RankedColumns, pairs: Pairs, shuffle: Shuffle, least: float, summary: Summary = np.mean
) -> float:
    """The pairs' similarity, or 0 if it is below `least` or a shuffle reaches it."""
    if not len(pairs):
        return 0.0
    rng = np.random.default_rng(0)
    if len(pairs) > MOST_PAIRS:
        pairs = pairs.where(rng.choice(len(pairs), MOST_PAIRS, replace=False))
    by_chance = _shuffled_distances(ranked, pairs, shuffle, rng)
    usual = np.mean(list(islice(by_chance, FIRST_SHUFFLES)), axis=0)
    varies = usual > 0
    if not varies.any():
        return 0.0

    def score(distances: Array) -> float:
        return float(summary(1 - distances[varies] / usual[varies]))

    found = score(ranked.distances(pairs.first, pairs.second))
    if found < least:
        return 0.0
    best = 0.0
    for count, distances in enumerate(islice(by_chance, SHUFFLES), start=1):
        best = max(best, score(distances))
        if best >= found - 1e-6:  # a tie counts, whatever the rounding
            return 0.0
        if count >= ENOUGH_SHUFFLES and best < found / 2.5:
            break
    return found


def _shuffled_distances(
    ranked: RankedColumns, pairs: Pairs, shuffle: Shuffle, rng: np.random.Generator
) -> Iterator[Array]:
    rows, place = np.unique(np.concatenate([pairs.first, pairs.second]), return_inverse=True)
    while True:
        stand_ins = shuffle(rng, rows)[place]
        yield ranked.distances(stand_ins[: len(pairs)], stand_ins[len(pairs) :])


def lower_median(values: Array) -> float:
    """The lower median: what most of the columns reach. It is 0 for a single column."""
    return float(np.sort(values)[(len(values) - 1) // 2]) if len(values) > 1 else 0.0
