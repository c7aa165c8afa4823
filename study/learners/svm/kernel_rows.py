"""The kernel of a problem too large to store whole."""

import numpy as np
from scipy import sparse

from study.core.dataset import Array
from study.learners.compiled.lanes import aligned_zeros, padded
from study.learners.svm.rbf import add_kernel_sums, add_rows, as_columns, fill_kernel, pick_values

# These trade memory for time, and are rough estimates with no measurement on record. They change
# the order in which sums are added, and so steer the solver.
CACHE_BYTES = 1_500_000_000
MAX_UNCACHED_ATTRIBUTES = 12  # with so few, computing a value is as quick as fetching it
MAX_SPARSE_SHARE = 0.02  # of values above 0, up to which only those are kept
BYTES_PER_SPARSE_VALUE = 48  # with its index, and the copies made as the matrix is put together
BLOCK = 64  # rows that are computed at once, and sampled to foretell that share


def kernel_sums(X: Array, weights: Array, others: Array, gamma: float) -> Array:
    """Compute K(others, X) @ weights, without storing the kernel matrix."""
    sums = np.zeros(padded(len(others)))
    add_kernel_sums(X, weights, as_columns(others), gamma, sums)
    return sums[: len(others)]


def shared_kernel_sums(X: Array, weights: Array, others: Array, gamma: float) -> Array:
    """Compute weights @ K(X, others), for several machines that share their support vectors."""
    X, parts = np.require(X, np.float64, ["C", "W"]), []
    for start in range(0, len(others), BLOCK):
        columns = as_columns(others[start : start + BLOCK])
        values = np.empty((len(X), columns.shape[1]))
        fill_kernel(X, columns, gamma, values)
        parts.append(weights @ values)
    return np.hstack(parts)[:, : len(others)]


class KernelRows:
    """Adds up rows of the kernel. Those that are worth keeping are kept, within CACHE_BYTES."""

    def __init__(self, X: Array, gamma: float) -> None:
        self.X, self.gamma, self._columns = X, gamma, as_columns(X)
        width = self._columns.shape[1]
        self._sparse = self._whole_if_sparse()
        is_cached = self._sparse is None and X.shape[1] > MAX_UNCACHED_ATTRIBUTES
        room = min(len(X), CACHE_BYTES // (8 * width)) if is_cached else 0
        self._cache = aligned_zeros(room * width, np.float64).reshape(room, width)
        self._places = np.full(len(X), -1)  # of each row in the cache
        self._used = 0

    def add(self, rows: Array, weights: Array, out: Array) -> None:
        """out += weights @ K[rows]"""
        if self._sparse is not None:
            out[: len(self.X)] += weights @ self._sparse[rows]
            return
        kept = self._keep(rows)
        add_rows(self._cache, self._places[rows[kept]], weights[kept], out)
        add_kernel_sums(self.X[rows[~kept]], weights[~kept], self._columns, self.gamma, out)

    def fill(self, rows: Array, out: Array) -> None:
        """out = K[rows][:, rows], padded with any finite values."""
        if (self._places[rows] >= 0).all():
            pick_values(self._cache, self._places[rows], rows, out)
        else:
            fill_kernel(self.X[rows], as_columns(self.X[rows]), self.gamma, out)

    def _keep(self, rows: Array) -> Array:
        """Cache what fits, and say which of `rows` are cached."""
        new = rows[self._places[rows] < 0][: len(self._cache) - self._used]
        fill_kernel(self.X[new], self._columns, self.gamma, self._cache[self._used :])
        self._places[new] = self._used + np.arange(len(new))
        self._used += len(new)
        return self._places[rows] >= 0

    def _whole_if_sparse(self) -> sparse.csr_array | None:
        count, width = len(self.X), self._columns.shape[1]
        block = np.empty((BLOCK, width))

        def nonzero(points: Array) -> Array:
            fill_kernel(np.ascontiguousarray(points), self._columns, self.gamma, block)
            block[:, count:] = 0.0
            return np.flatnonzero(block[: len(points)] > 0)

        most = min(MAX_SPARSE_SHARE * count * count, CACHE_BYTES / BYTES_PER_SPARSE_VALUE)
        sample = self.X[:: -(-count // BLOCK)]
        if len(nonzero(sample)) / len(sample) * count > most:
            return None
        parts = []
        for top in range(0, count, BLOCK):
            points = self.X[top : top + BLOCK]
            found = nonzero(points)
            if (most := most - len(found)) < 0:
                return None
            starts = np.searchsorted(found, width * np.arange(len(points) + 1))
            entries = block.ravel()[found], found % width, starts
            parts.append(sparse.csr_array(entries, shape=(len(points), count)))
        return sparse.vstack(parts, format="csr")
