"""Finds near duplicates: rows that are copies of each other but for a little noise.

They form tight clumps: a row's nearest few are far nearer than its next. How often that happens by
chance follows from the number of dimensions that the rows fill.
"""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from study.core.dataset import Array
from study.core.ordering import codes
from study.data.dependence.rows import Rows, nearest, numbers_of, one_row_per_cluster, standardised

FEWEST_ROWS = 40
MOST_COPIES = 24  # of one row
NEIGHBOURS = 2 * MOST_COPIES
SAMPLED = 500  # rows that decide whether there are clumps
UNLIKELY = 0.002  # the chance of a row's clump
TIGHT = 0.6  # a clump's radius, as a share of the distance to the next row
COMMON = 0.15  # of a class's rows must be in such clumps


def with_near_copies(rows: Rows, copies: Array) -> Array:
    """Merge near copies into the numbering of exact copies. With none, return `copies` itself."""
    distinct, numbers = one_row_per_cluster(copies), numbers_of(rows.compared)
    if len(distinct) < FEWEST_ROWS or numbers.shape[1] < 2:
        return copies
    points = _points(rows, numbers)[distinct]
    labels = rows.labels[distinct] if rows.has_classes else np.zeros(len(distinct), int)
    sample = _sample_by_class(labels)
    radii = _clump_radii(points, numbers.shape[1], sample)
    in_clumps = np.bincount(labels[sample], radii > 0)
    if not (in_clumps >= np.maximum(COMMON * np.bincount(labels[sample]), 10)).any():
        return copies
    # The same noise made them all, so the clear clumps show how far apart copies can be.
    reach = 1.5 * np.median(radii[radii > 0])
    distances, others = nearest(points, np.arange(len(points)), MOST_COPIES)
    first, place = np.nonzero(distances <= reach)
    links = coo_array((np.ones(len(first)), (first, others[first, place])), (len(points),) * 2)
    clumps = np.zeros(copies.max() + 1, int)
    clumps[copies[distinct]] = connected_components(links, directed=False)[1]
    return clumps[copies]


def _points(rows: Rows, numbers: Array) -> Array:
    """The rows as points, in which different categories lie too far apart to be copies."""
    categories = [codes(column) for _, column in rows.compared.select_dtypes(object).items()]
    return np.column_stack([standardised(numbers), *(2.0 * column for column in categories)])


def _sample_by_class(labels: Array) -> Array:
    each = max(SAMPLED // (labels.max() + 1), 30)
    return np.concatenate([np.flatnonzero(labels == k)[:each] for k in np.unique(labels)])


def _clump_radii(points: Array, numeric: int, among: Array) -> Array:
    """For each of these rows, the distance to the furthest of its clump, or 0 if it has none."""
    distances, others = nearest(points, among, min(NEIGHBOURS, len(points) // 2))
    logs = np.log(np.maximum(distances, 1e-6))
    count = logs.shape[1] // 2
    # Among n times as many neighbours, the distance grows by the dimension's root of n.
    growth = np.median(logs[:, -1] - logs[:, count - 1])
    dimensions = min(np.log(2) / max(growth, 1e-3), numeric)
    gaps, sizes = np.diff(logs[:, : count + 1]), np.arange(1, count + 1)
    surprise = np.where(gaps >= -np.log(TIGHT), gaps * sizes * dimensions, 0)
    last, rows = surprise.argmax(axis=1), np.arange(len(among))
    # Noise changes most numbers. Rows that are near by nature mostly differ in a few.
    changed = (points[among] != points[others[rows, last]])[:, :numeric].mean(axis=1)
    is_clump = (surprise[rows, last] > -np.log(UNLIKELY)) & (changed > 0.5)
    return np.where(is_clump, distances[rows, last], 0)
