"""A table's rows as shuffled arrays and as points, for the searches for dependent rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from study.core.dataset import Array
from study.core.frame_columns import arrays_of
from study.core.ordering import codes, sorted_order

MOST_ATTRIBUTES = 40  # of a wider table, an evenly spread sample is compared


@dataclass(frozen=True)
class RankedColumns:
    """Columns as ranks or category codes, in which two rows can be compared."""

    values: Array  # ranks from 0 to 1, so that no outlier or unit counts; or a category's code

    @classmethod
    def of(cls, frame: pd.DataFrame) -> Self:
        """Rank a frame's numeric columns, and encode its categorical ones."""
        categorical = (frame.dtypes == np.dtype(object)).to_numpy()
        values = np.empty(frame.shape, np.float32)
        for place, column in enumerate(map(codes, arrays_of(frame))):
            counts = np.bincount(column)
            ranks = (counts.cumsum() - (counts - 1) / 2).astype(np.float32) / len(frame)
            values[:, place] = column if categorical[place] else ranks[column]
        return cls(values)

    def distances(self, first: Array, second: Array) -> Array:
        """For each column, how far apart the paired rows are on average."""
        # Two different codes are 1 apart however far their numbers are, and ranks never more.
        return np.minimum((self.values[first] - self.values[second]) ** 2, 1).mean(axis=0)


@dataclass(frozen=True)
class Rows:
    """A table's attributes and target, shuffled.

    The index is each row's place in the file, from 0.
    """

    features: pd.DataFrame
    target: pd.Series

    @classmethod
    def shuffled(cls, features: pd.DataFrame, target: pd.Series, others: list[pd.Series]) -> Self:
        """Sort the rows by content and then shuffle them, so that file order changes no finding."""
        columns = [*others, target, *arrays_of(features)]
        order = sorted_order(map(np.asarray, reversed(columns)), len(target))
        order = np.random.default_rng(0).permutation(order)
        return cls(
            features.reset_index(drop=True).iloc[order], target.reset_index(drop=True).iloc[order]
        )

    def __len__(self) -> int:
        return len(self.target)

    @property
    def places(self) -> Array:
        """Each row's position in the file, from 0."""
        return self.target.index.to_numpy()

    @property
    def has_classes(self) -> bool:
        """Whether the task is classification."""
        return self.target.dtype == object

    @cached_property
    def labels(self) -> Array:
        """The target as integer codes."""
        return codes(self.target)

    @cached_property
    def strata(self) -> Array:
        """Each row's stratum: its class, or in regression a narrow band of the target."""
        if self.has_classes:
            return self.labels
        return rankdata(self.labels, method="min") // int(np.sqrt(len(self)) + 1)

    @cached_property
    def ranked_target(self) -> RankedColumns:
        """The target as a rank or a class code."""
        return RankedColumns.of(self.target.to_frame())

    @cached_property
    def compared(self) -> pd.DataFrame:
        """The attributes that similarity is measured in."""
        step = -(-self.features.shape[1] // MOST_ATTRIBUTES)
        return self.features.iloc[:, ::step]

    @property
    def is_numeric(self) -> Array:
        """A mask of the compared attributes that are numeric."""
        return (self.compared.dtypes != np.dtype(object)).to_numpy()

    @cached_property
    def _ranked_attributes(self) -> RankedColumns:
        return RankedColumns.of(self.compared)

    def ranked_attributes(self, *without: str) -> RankedColumns:
        """The ranked attributes, `without` those that paired the rows and so are no evidence."""
        others = ~self.compared.columns.isin(without)
        return RankedColumns(np.ascontiguousarray(self._ranked_attributes.values[:, others]))

    def target_is_sorted_by(self, key: Array, pasted: int = 1) -> bool:
        """Whether the target follows the key as in a sorted file, or `pasted` of them."""
        if self.has_classes:
            middle = pd.Series(key).groupby(self.labels).transform("mean").to_numpy()
            labels = self.labels[np.lexsort([self.labels, middle, key])]
            return np.count_nonzero(np.diff(labels)) < pasted * (labels.max() + 1)
        spans = pd.Series(self.labels).groupby(key).agg(["min", "max"]).to_numpy()
        falls, rises = spans[1:, 0] < spans[:-1, 1], spans[1:, 1] > spans[:-1, 0]
        return min(falls.sum(), rises.sum()) < pasted


def one_row_per_cluster(clusters: Array) -> Array:
    """The first row of every cluster. The rows are shuffled, so it is a random one."""
    return np.sort(np.unique(clusters, return_index=True)[1])


def numbers_of(features: pd.DataFrame) -> Array:
    """The numeric columns that vary, with the median in place of a missing cell."""
    values = features.select_dtypes("number").to_numpy(dtype=float)
    values = values[
        :, np.fmax.reduce(values, initial=-np.inf) > np.fmin.reduce(values, initial=np.inf)
    ]
    for place in np.flatnonzero(np.isnan(values).any(axis=0)):
        column = values[:, place]
        column[np.isnan(column)] = np.nanmedian(column)
    return values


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
