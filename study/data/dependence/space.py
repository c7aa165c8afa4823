"""Rows as points, for the searches that ask where they lie."""

import numpy as np
import pandas as pd

from study.core.dataset import Array


def numbers_of(features: pd.DataFrame) -> Array:
    """The numeric columns that vary, with the median in place of a missing cell."""
    values = features.select_dtypes("number").to_numpy(dtype=float)
    values = values[
        :, np.fmax.reduce(values, initial=-np.inf) > np.fmin.reduce(values, initial=np.inf)
    ]
    return np.where(np.isnan(values), np.nanmedian(values, axis=0), values)


def standardised(values: Array) -> Array:
    """Each column scaled to mean 0 and standard deviation 1."""
    spread = values.std(axis=0)
    return (values - values.mean(axis=0)) / np.where(spread > 0, spread, 1)


def nearest(points: Array, among: Array, count: int) -> tuple[Array, Array]:
    """For each of the points numbered `among`, the distances and numbers of its nearest others."""
    from sklearn.neighbors import NearestNeighbors

    method = "kd_tree" if points.shape[1] <= 8 and len(among) > 1000 else "brute"
    search = NearestNeighbors(n_neighbors=min(count + 1, len(points)), algorithm=method)
    distances, numbers = search.fit(points).kneighbors(points[among])
    is_other = numbers != among[:, None]
    is_other[is_other.all(axis=1), -1] = False  # its copies have crowded it out
    return distances[is_other].reshape(len(among), -1), numbers[is_other].reshape(len(among), -1)
