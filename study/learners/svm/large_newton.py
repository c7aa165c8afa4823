"""The Newton step of `newton.py` for many free rows, where LAPACK is the faster way.

Updating a large factor for every weight that reaches a bound would read all of it each time. Here
the factor stays as it is, and each such weight adds one vector that is projected out of the step.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import get_lapack_funcs

from study.core.dataset import Array
from study.learners.compiled.jit import kernel
from study.learners.svm.dual import Dual
from study.learners.svm.rbf import add_rows

# All of these steer the solver. They are rough estimates, with no measurement on record.
# Repeated rows make the matrix singular. A larger ridge makes a step safer but less exact.
RIDGES: dict[type, float] = {np.float32: 2e-6, np.float64: 1e-10}
FLAT_CURVATURE = 2 * RIDGES[np.float32]  # below it, single precision's ridge distorts the step
LIFT = 1e-3  # changes no step, as the weights' sum is fixed, and keeps the factor from denormals
# Columns of the inverse come cheaper together, but are wasted on weights that never stop.
BATCH = 96  # the most columns at once
BATCH_REACH = 1.5  # for the weights that would reach a bound within this many whole steps
FREE_ROWS_PER_STOP = 4  # each stop slows the next, so a walk ends once one row in this many has

Solve = Callable[[Array], Array]  # multiplies each row by the kernel's inverse


class LargeNewton:
    """Takes Newton steps on many free rows.

    Works in single precision, at twice the speed, until the kernel proves too flat for it.
    """

    def __init__(self) -> None:
        self._precision: type = np.float32

    def improve(self, dual: Dual, free: Array) -> None:
        """Move the weights of the rows `free`, and update the gradient, but not the offsets."""
        solve = _inverse(dual.kernel, free, self._precision)
        if solve is None:
            self._precision = np.float64
            return
        slopes = dual.gradient[free] - dual.rise_offset[free]
        weights = _walk(dual, free, slopes - slopes.mean(), solve)
        change, fall = weights - dual.weights[free], np.zeros(len(dual.gradient))
        add_rows(dual.kernel, free, change, fall)
        curvature = change @ fall[free]
        if curvature < FLAT_CURVATURE * (change @ change):
            self._precision = np.float64
        if change @ slopes > curvature / 2:  # only a true gain is taken
            dual.weights[free] = weights
            dual.gradient[:] -= fall


def _walk(dual: Dual, free: Array, slopes: Array, solve: Solve) -> Array:
    """The weights at the minimum over `free`, less those that reach a bound on the way."""
    weights, offset, count = dual.weights[free], dual.rise_offset[free], len(free)
    floors = np.where(offset > 0, 0.0, dual.lower[free])
    ceilings = np.where(offset < 0, 0.0, dual.upper[free])
    step, ones = solve(np.array([slopes, np.ones(count)]))
    step -= ones * step.sum() / ones.sum()
    projected_out = np.empty(
        (count // FREE_ROWS_PER_STOP + 2, count)
    )  # directions that are projected out
    projected_out[0] = ones / np.sqrt(ones.sum())  # the first keeps the weights' sum
    moving, inverse = np.ones(count), dict[int, Array]()
    for known in range(1, len(projected_out)):
        step = moving * (step - step @ moving / moving.sum())  # undoes rounding
        bounds = np.where(step > 0, ceilings, floors)
        reach = np.divide(bounds - weights, step, out=np.full(count, np.inf), where=step != 0)
        first = int(reach.argmin())
        length = min(reach[first], 1.0)
        weights = np.clip(weights + length * step, floors, ceilings)
        if length == 1:
            break
        weights[first], moving[first] = bounds[first], 0.0
        if first not in inverse:
            reach[list(inverse)] = np.inf
            nearest = np.argsort(reach)[:BATCH].tolist()
            soon = [row for row in nearest if reach[row] < BATCH_REACH]
            soon = list({first, *soon})
            inverse.update(zip(soon, solve(np.equal.outer(soon, np.arange(count))), strict=True))
        column = inverse.pop(first) - projected_out[:known, first] @ projected_out[:known]
        if column[first] <= 0:  # lost to rounding: SMO goes on from here
            break
        projected_out[known] = column / np.sqrt(column[first])
        step = (1 - length) * (step - column * (step[first] / column[first]))
    return weights


def _inverse(source: Array, free: Array, precision: type) -> Solve | None:
    """None if rounding spoils the Cholesky factor."""
    matrix: Array = np.empty((len(free), len(free)), precision)
    _gather(source, free, RIDGES[precision], matrix)
    factorise, substitute = get_lapack_funcs(("potrf", "potrs"), (matrix,))
    factor, failed = factorise(matrix.T, lower=True, clean=False, overwrite_a=True)

    def solve(rows: Array) -> Array:
        return substitute(factor, rows.astype(precision).T, lower=True)[0].T.astype(float)

    return None if failed else solve


@kernel
def _gather(source: Array, free: Array, ridge: float, out: Array) -> None:
    """The upper triangle of the free rows' kernel."""
    count = np.uint64(len(free))
    for i in range(count):
        row, target = source[free[i]], out[i]
        for j in range(i, count):
            target[j] = row[np.uint64(free[j])] + LIFT
        target[i] += ridge
