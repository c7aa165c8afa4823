"""One two-class SVM solved for every Cost in rising order, each from the last solution.

`weights` is y * alpha and `gradient` is y - K weights. Pairs are selected, and solves are stopped,
as in LIBSVM (Fan, Chen and Lin, 2005).
"""

from typing import Any, NamedTuple

import numpy as np

from study.learners.compiled.jit import helper, inlined, kernel
from study.learners.compiled.lanes import (
    WIDTH,
    lane_numbers,
    larger,
    largest,
    load,
    multiply_add,
    pointer,
    splat,
    store,
    where,
)
from study.learners.svm.newton import add_multiple, minimise_free
from study.model.dataset import Array

FLAT = 1e-12  # the least curvature along a pair, as LIBSVM's TAU
NEGLIGIBLE = 1e-30  # smaller kernel values become 0 before they can turn denormal


class Dual(NamedTuple):
    """A dual problem and its working memory. Vectors are padded with rows that cannot move."""

    kernel: Array  # a row for each training row: training columns, then scored columns
    signs: Array
    scale: Array  # each row's class weight
    weights: Array
    gradient: Array
    lower: Array
    upper: Array
    rise_bar: Array  # 0 where a weight can rise, else infinite
    fall_bar: Array
    free: Array
    before: Array
    step: Array
    pivots: Array
    factor: Array


@inlined
def _mark(dual: Dual, row: int) -> None:
    dual.rise_bar[row] = 0.0 if dual.weights[row] < dual.upper[row] else np.inf
    dual.fall_bar[row] = 0.0 if dual.weights[row] > dual.lower[row] else np.inf


@inlined
def _kernel_row(dual: Dual, row: int) -> Any:
    return pointer(dual.kernel, row * dual.kernel.shape[1])


@inlined
def _place_of_largest(values: Any, places: Any) -> int:
    return int(largest(where(largest(values) <= values, places, 0.0)))


@inlined
def _update_and_pick_rising(dual: Dual, i: int, j: int, amount: float) -> tuple[int, float]:
    """Apply the last step to the gradient, and in the same pass find the steepest way up."""
    row_i, row_j = _kernel_row(dual, i), _kernel_row(dual, j)
    gradient, bar = pointer(dual.gradient, 0), pointer(dual.rise_bar, 0)
    best, best_place, place = splat(-np.inf), splat(0.0), lane_numbers()
    for t in range(0, len(dual.gradient), WIDTH):
        slope = multiply_add(amount, load(row_j, t) - load(row_i, t), load(gradient, t))
        store(gradient, t, slope)
        slope = slope - load(bar, t)
        best_place = where(slope > best, place, best_place)
        best = larger(slope, best)
        place = place + WIDTH
    return _place_of_largest(best, best_place), largest(best)


@inlined
def _pick_falling(dual: Dual, i: int, steepest: float) -> tuple[int, float]:
    """The partner of row i with the most to gain, and the largest violation of optimality."""
    row_i = _kernel_row(dual, i)
    gradient, bar = pointer(dual.gradient, 0), pointer(dual.fall_bar, 0)
    violation = best_gain = best_place = splat(0.0)
    best_curve, place = splat(1.0), lane_numbers()
    for t in range(0, len(dual.gradient), WIDTH):
        gap = larger(steepest - load(gradient, t) - load(bar, t), 0.0)
        violation = larger(gap, violation)
        gain, curve = gap * gap, (1.0 + FLAT) - load(row_i, t)
        better = gain * best_curve > best_gain * curve  # ratios compared without dividing
        best_gain = where(better, gain, best_gain)
        best_curve = where(better, curve, best_curve)
        best_place = where(better, place, best_place)
        place = place + WIDTH
    return _place_of_largest(best_gain / best_curve, best_place), largest(violation)


@inlined
def _move_pair(dual: Dual, i: int, j: int) -> float:
    curve = max(2.0 - 2.0 * _kernel_row(dual, i)[j], FLAT)
    rise, fall = dual.upper[i] - dual.weights[i], dual.weights[j] - dual.lower[j]
    amount = min((dual.gradient[i] - dual.gradient[j]) / curve, min(rise, fall))
    dual.weights[i] = dual.upper[i] if amount == rise else dual.weights[i] + amount
    dual.weights[j] = dual.lower[j] if amount == fall else dual.weights[j] - amount
    _mark(dual, i)
    _mark(dual, j)
    return amount


@inlined
def _list_free(dual: Dual) -> int:
    count = 0
    for row in range(len(dual.kernel)):
        dual.free[count] = row
        count += dual.rise_bar[row] + dual.fall_bar[row] == 0
    return count


@inlined
def _steps_worth_newton(rows: int, free: int) -> int:
    """About as many SMO steps as one Newton step costs."""
    return 8 + rows // 16 + free * free * (free + 100) // (120 * rows)


@helper
def _solve(dual: Dual, tolerance: float, max_steps: int) -> bool:
    """False if the cap on steps came first."""
    rows = len(dual.kernel)
    i = j = since_newton = 0
    amount, next_look = 0.0, _steps_worth_newton(rows, 0)
    for _ in range(max_steps):
        i, steepest = _update_and_pick_rising(dual, i, j, amount)
        j, violation = _pick_falling(dual, i, steepest)
        if violation < tolerance:
            return True
        if since_newton >= next_look:
            free = _list_free(dual)
            next_look = _steps_worth_newton(rows, free)
            if since_newton >= next_look and free <= len(dual.pivots):
                minimise_free(dual, free)
                for k in range(free):
                    _mark(dual, dual.free[k])
                amount, since_newton = 0.0, 0
                continue
            next_look = max(next_look, since_newton + rows // 8)
        amount = _move_pair(dual, i, j)
        since_newton += 1
    _update_and_pick_rising(dual, i, j, amount)
    return False


@inlined
def _raise_cost(dual: Dual, cost: float, previous: float) -> None:
    """Widen the box. Where many support vectors sat on the old bound, all grow with it."""
    support = bounded = 0
    for row in range(len(dual.kernel)):
        support += dual.weights[row] != 0
        bounded += dual.weights[row] != 0 and dual.rise_bar[row] + dual.fall_bar[row] > 0
    growth = cost / previous if 5 * bounded > support else 1.0
    for row in range(len(dual.kernel)):
        sign, bound = dual.signs[row], dual.signs[row] * dual.scale[row] * cost
        dual.lower[row], dual.upper[row] = min(bound, 0.0), max(bound, 0.0)
        dual.weights[row] = min(max(dual.weights[row] * growth, dual.lower[row]), dual.upper[row])
        dual.gradient[row] = sign - (sign - dual.gradient[row]) * growth
        _mark(dual, row)


@inlined
def _intercept(dual: Dual) -> float:
    """As LIBSVM: the mean over free rows, else the middle of the range that the others allow."""
    free = _list_free(dual)
    summed, highest, lowest = 0.0, -np.inf, np.inf
    for k in range(free):
        summed += dual.gradient[dual.free[k]]
    if free:
        return summed / free
    for row in range(len(dual.kernel)):
        highest = max(highest, dual.gradient[row] - dual.rise_bar[row])
        lowest = min(lowest, dual.gradient[row] + dual.fall_bar[row])
    return (highest + lowest) / 2


@inlined
def _decide(dual: Dual, decisions: Any, count: int) -> None:
    for t in range(count):
        decisions[t] = 0.0
    for row in range(len(dual.kernel)):
        if dual.weights[row] != 0:
            scored = pointer(dual.kernel, row * dual.kernel.shape[1] + len(dual.gradient))
            add_multiple(decisions, dual.weights[row], scored, 0, count)
    intercept = _intercept(dual)
    for t in range(count):
        decisions[t] += intercept


@inlined
def _quadruple_gamma(matrix: Array) -> None:
    """exp(-4 g d) is exp(-g d) squared twice."""
    values = pointer(matrix, 0)
    for t in range(0, matrix.size, WIDTH):
        value = load(values, t)
        value = value * value
        value = value * value
        store(values, t, where(value > NEGLIGIBLE, value, 0.0))


@kernel
def cost_paths(dual: Dual, costs: Array, tolerance: float, max_steps: int, decisions: Array) -> int:
    """Fill decisions[gamma, cost, scored row], each Gamma four times the last. Counts cap hits."""
    capped = 0
    gammas, _, scored = decisions.shape
    for g in range(gammas):
        if g:
            _quadruple_gamma(dual.kernel)
        for row in range(len(dual.gradient)):
            dual.weights[row], dual.gradient[row] = 0.0, dual.signs[row]
            dual.rise_bar[row] = dual.fall_bar[row] = np.inf
        for c in range(len(costs)):
            _raise_cost(dual, costs[c], costs[max(c - 1, 0)])
            capped += not _solve(dual, tolerance, max_steps)
            _decide(dual, pointer(decisions, (g * len(costs) + c) * scored), scored)
    return capped


@kernel
def kernel_exponents(rows: Array, columns: Array, gamma: float, out: Array) -> None:
    """-gamma * squared distance, from differences: expanding the square would lose digits."""
    width = columns.shape[1]
    for t in range(0, width, WIDTH):
        for i in range(len(rows)):
            distance = splat(0.0)
            for f in range(rows.shape[1]):
                gap = load(pointer(columns, f * width), t) - rows[i, f]
                distance = multiply_add(gap, gap, distance)
            store(pointer(out, i * width), t, larger(distance * -gamma, np.log(NEGLIGIBLE)))
