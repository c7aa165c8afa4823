"""An SVM's decisions for a few rows by matrix products, which need no compiled code."""

import numpy as np

from study.core.dataset import Array

CELLS_AT_ONCE = 2**16  # kernel values, few enough to stay in the processor's cache
LEAST_EXPONENT = -100.0  # far below it, exp is slow
ROUNDING = 16 * np.finfo(float).eps


def sums_by_products(vectors: Array, weights: Array, X: Array, gamma: float) -> tuple[Array, Array]:
    """Compute weights @ K(vectors, X), and how far rounding may have moved each row's sums.

    Expanding the squared distances loses digits where points lie far apart for their Gamma.
    """
    centre = vectors.mean(axis=0)
    vectors, X = vectors - centre, X - centre
    of_vectors, of_rows = (gamma * np.einsum("ij,ij->i", part, part) for part in (vectors, X))
    left = np.column_stack([X, of_rows, np.ones(len(X))])
    right = np.vstack([2 * gamma * vectors.T, -np.ones(len(vectors)), -of_vectors])
    sums, step = np.empty((len(X), len(weights))), max(CELLS_AT_ONCE // len(vectors), 16)
    for start in range(0, len(X), step):
        values = left[start : start + step] @ right
        np.exp(values.clip(LEAST_EXPONENT, 0, out=values), out=values)
        sums[start : start + step] = values @ weights.T
    heaviest = np.abs(weights).sum(axis=1).max()
    return sums.T, ROUNDING * (1 + of_rows + of_vectors.max()) * (1 + heaviest)


def has_near_tie(values: Array, errors: Array) -> Array:
    """Mark the values that these errors could make equal to another, or move past it."""
    order = np.argsort(values)
    is_close = np.diff(values[order]) <= 2 * errors.max()
    marked = np.zeros(len(values), bool)
    marked[order[1:][is_close]] = marked[order[:-1][is_close]] = True
    return marked
