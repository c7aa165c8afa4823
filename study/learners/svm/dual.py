"""The dual problem that classification and regression share.

Maximise  targets . w  -  epsilon * sum |w|  -  w K w / 2,  with sum w = 0 and each w in its box.
In classification the targets are +1 and -1, epsilon is 0, and w is target * alpha. In regression w
is alpha - alpha*: at most one of a row's two multipliers is above 0, so one weight holds both.
"""

from typing import Any, NamedTuple

import numpy as np

from study.core.dataset import Array
from study.learners.compiled.jit import inlined
from study.learners.compiled.lanes import aligned_zeros, padded, pointer

TOLERANCE = 1e-3  # LIBSVM's: the largest violation of optimality at which a solve ends
EXTRA_COLUMNS = 2  # of Newton's factor
# When Cost rises, all weights grow with it if more than one support vector in this many is on its
# bound. Growing suits those, and spoils the free ones. A rough estimate that steers the solver.
SUPPORT_PER_BOUNDED = 5


class Goal(NamedTuple):
    """What is fitted: a target for each row, and its weight's box at Cost 1."""

    targets: Array
    least: Array
    most: Array


def two_classes(signs: Array, row_weights: Array) -> Goal:
    """State classification as a `Goal`, from the signs +1 and -1 and the weights of the rows."""
    return Goal(signs, np.minimum(signs * row_weights, 0), np.maximum(signs * row_weights, 0))


def regression(targets: Array, row_weights: Array | None = None) -> Goal:
    """State regression as a `Goal`."""
    most = np.ones(len(targets)) if row_weights is None else np.array(row_weights, float)
    return Goal(targets, -most, most)


class Dual(NamedTuple):
    """A dual problem and its working memory. Vectors are padded with rows that cannot move."""

    kernel: Array  # a row for each training row: training columns, then scored columns
    targets: Array
    least: Array
    most: Array
    epsilon: Array  # one number
    weights: Array
    gradient: Array  # targets - K weights
    lower: Array
    upper: Array
    # The objective's slope is gradient - rise_offset where a weight rises, and gradient +
    # fall_offset where it falls. An offset is epsilon for a move away from 0, -epsilon for one
    # towards it, and infinite at a bound.
    rise_offset: Array
    fall_offset: Array
    free: Array
    before: Array
    step: Array
    pivots: Array
    factor: Array


def make_dual(goal: Goal, kernel: Array, most_free: int) -> Dual:
    """Allocate a dual problem, whose compiled Newton steps will take up to `most_free` rows."""
    rows = len(goal.targets)
    free = min(rows, most_free)
    factor_width = padded(free + EXTRA_COLUMNS)
    names = "targets least most weights gradient lower upper rise_offset fall_offset before"
    vectors = {name: aligned_zeros(padded(rows), np.float64) for name in names.split()}
    for name, values in goal._asdict().items():
        vectors[name][:rows] = values
    return Dual(
        kernel=kernel,
        epsilon=np.zeros(1),
        free=np.zeros(rows + 1, np.uint32),
        step=aligned_zeros(factor_width, np.float64),
        pivots=np.zeros(free),
        factor=aligned_zeros(free * factor_width, np.float64),
        **vectors,
    )


@inlined
def kernel_row(dual: Dual, row: int) -> Any:
    """Point to one row of the stored kernel matrix."""
    return pointer(dual.kernel, row * dual.kernel.shape[1])


@inlined
def set_offsets(dual: Dual, row: int) -> None:
    """Set a row's two offsets from its weight."""
    weight, epsilon = dual.weights[row], dual.epsilon[0]
    rise, fall = epsilon if weight >= 0 else -epsilon, epsilon if weight <= 0 else -epsilon
    dual.rise_offset[row] = rise if weight < dual.upper[row] else np.inf
    dual.fall_offset[row] = fall if weight > dual.lower[row] else np.inf


@inlined
def ceiling(dual: Dual, row: int) -> float:
    """Where a rising weight must stop: at its bound, or at 0, where the slope changes."""
    return 0.0 if dual.rise_offset[row] < 0 else dual.upper[row]


@inlined
def floor(dual: Dual, row: int) -> float:
    """Where a falling weight must stop: at its bound, or at 0, where the slope changes."""
    return 0.0 if dual.fall_offset[row] < 0 else dual.lower[row]


@inlined
def list_free(dual: Dual) -> int:
    """Put the rows that can move both ways with one slope in `dual.free`. Gives their number."""
    count = 0
    for row in range(len(dual.kernel)):
        dual.free[count] = row
        count += dual.rise_offset[row] + dual.fall_offset[row] == 0
    return count


@inlined
def restart(dual: Dual, epsilon: float) -> None:
    """Set all weights to 0, to solve anew with this epsilon."""
    dual.epsilon[0] = epsilon
    for row in range(len(dual.gradient)):
        dual.weights[row], dual.gradient[row] = 0.0, dual.targets[row]
        dual.rise_offset[row] = dual.fall_offset[row] = np.inf


@inlined
def raise_cost(dual: Dual, cost: float, previous: float) -> None:
    """Move to a higher Cost, starting from the last solution.

    Widen the box. Where many support vectors sat on the old bound, all grow with it.
    """
    support = bounded = 0
    for row in range(len(dual.kernel)):
        support += dual.weights[row] != 0
        bounded += dual.weights[row] != 0 and dual.rise_offset[row] + dual.fall_offset[row] > 0
    growth = cost / previous if SUPPORT_PER_BOUNDED * bounded > support else 1.0
    for row in range(len(dual.kernel)):
        target = dual.targets[row]
        dual.lower[row], dual.upper[row] = dual.least[row] * cost, dual.most[row] * cost
        dual.weights[row] = min(max(dual.weights[row] * growth, dual.lower[row]), dual.upper[row])
        dual.gradient[row] = target - (target - dual.gradient[row]) * growth
        set_offsets(dual, row)


@inlined
def intercept(dual: Dual) -> float:
    """Give the intercept of the current solution.

    As LIBSVM: the mean over free rows, else the middle of the range that the others allow.
    """
    free = list_free(dual)
    summed, highest, lowest = 0.0, -np.inf, np.inf
    for k in range(free):
        summed += dual.gradient[dual.free[k]] - dual.rise_offset[dual.free[k]]
    if free:
        return summed / free
    for row in range(len(dual.kernel)):
        highest = max(highest, dual.gradient[row] - dual.rise_offset[row])
        lowest = min(lowest, dual.gradient[row] + dual.fall_offset[row])
    return (highest + lowest) / 2
