"""Sequential minimal optimisation over a stored kernel matrix.

Pairs are selected, and solves are stopped, as in LIBSVM (Fan, Chen and Lin, 2005).
"""

from typing import Any

import numpy as np

from study.core.dataset import Array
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
from study.learners.svm.dual import (
    Dual,
    ceiling,
    floor,
    intercept,
    kernel_row,
    list_free,
    raise_cost,
    restart,
    set_offsets,
)
from study.learners.svm.newton import minimise_free
from study.learners.svm.rbf import add_multiple, quadruple_gamma

FLAT = 1e-12  # the least curvature along a pair, as LIBSVM's TAU

# SMO takes a Newton step once it has spent about as long as that step takes. Sooner wastes steps on
# rows that are yet to reach their bounds, and later lets it zigzag. These steer the solver. They
# are rough estimates, with no measurement on record.
NEWTON_SETUP_STEPS, ROWS_PER_SETUP_STEP = 8, 16  # the SMO steps to wait even with no free row
NEWTON_SQUARE_WORK = 100  # a Newton step's work is free^3, plus this many times free^2
SMO_WORK_PER_ROW = 120  # an SMO step's, in the same unit
ROWS_PER_STEP_BETWEEN_LOOKS = 8  # counting the free rows takes time too, so it is done seldom


@inlined
def _place_of_largest(values: Any, places: Any) -> int:
    return int(largest(where(largest(values) <= values, places, 0.0)))


@inlined
def _update_and_pick_rising(dual: Dual, i: int, j: int, amount: float) -> tuple[int, float]:
    """Apply the last step to the gradient, and in the same pass find the steepest way up."""
    row_i, row_j = kernel_row(dual, i), kernel_row(dual, j)
    gradient, offset = pointer(dual.gradient, 0), pointer(dual.rise_offset, 0)
    best, best_place, place = splat(-np.inf), splat(0.0), lane_numbers()
    for t in range(0, len(dual.gradient), WIDTH):
        slope = multiply_add(amount, load(row_j, t) - load(row_i, t), load(gradient, t))
        store(gradient, t, slope)
        slope = slope - load(offset, t)
        best_place = where(slope > best, place, best_place)
        best = larger(slope, best)
        place = place + WIDTH
    return _place_of_largest(best, best_place), largest(best)


@inlined
def _pick_falling(dual: Dual, i: int, steepest: float) -> tuple[int, float]:
    """The partner of row i with the most to gain, and the largest violation of optimality."""
    row_i = kernel_row(dual, i)
    gradient, offset = pointer(dual.gradient, 0), pointer(dual.fall_offset, 0)
    violation = best_gain = best_place = splat(0.0)
    best_curve, place = splat(1.0), lane_numbers()
    for t in range(0, len(dual.gradient), WIDTH):
        gap = larger(steepest - load(gradient, t) - load(offset, t), 0.0)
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
    curve = max(2.0 - 2.0 * kernel_row(dual, i)[j], FLAT)
    top, bottom = ceiling(dual, i), floor(dual, j)
    rise, fall = top - dual.weights[i], dual.weights[j] - bottom
    gap = (dual.gradient[i] - dual.rise_offset[i]) - (dual.gradient[j] + dual.fall_offset[j])
    amount = min(gap / curve, min(rise, fall))
    dual.weights[i] = top if amount == rise else dual.weights[i] + amount
    dual.weights[j] = bottom if amount == fall else dual.weights[j] - amount
    set_offsets(dual, i)
    set_offsets(dual, j)
    return amount


@inlined
def _steps_worth_newton(rows: int, free: int) -> int:
    """About as many SMO steps as one Newton step costs."""
    setup = NEWTON_SETUP_STEPS + rows // ROWS_PER_SETUP_STEP
    return setup + free * free * (free + NEWTON_SQUARE_WORK) // (SMO_WORK_PER_ROW * rows)


@helper
def solve(dual: Dual, tolerance: float, max_steps: int) -> int:
    """Solve the dual problem from its current weights, and give the number of steps taken.

    That is `max_steps` only if the cap came before convergence.
    """
    rows = len(dual.kernel)
    i = j = since_newton = 0
    amount, next_look = 0.0, _steps_worth_newton(rows, 0)
    for steps in range(max_steps):
        i, steepest = _update_and_pick_rising(dual, i, j, amount)
        j, violation = _pick_falling(dual, i, steepest)
        if violation < tolerance:
            return steps
        if since_newton >= next_look:
            free = list_free(dual)
            next_look = _steps_worth_newton(rows, free)
            if since_newton >= next_look and free <= len(dual.pivots):
                minimise_free(dual, free)
                for k in range(free):
                    set_offsets(dual, dual.free[k])
                amount, since_newton = 0.0, 0
                continue
            next_look = max(next_look, since_newton + rows // ROWS_PER_STEP_BETWEEN_LOOKS)
        amount = _move_pair(dual, i, j)
        since_newton += 1
    _update_and_pick_rising(dual, i, j, amount)
    return max_steps


@inlined
def _decide(dual: Dual, decisions: Any, count: int) -> None:
    for t in range(count):
        decisions[t] = 0.0
    for row in range(len(dual.kernel)):
        if dual.weights[row] != 0:
            scored = pointer(dual.kernel, row * dual.kernel.shape[1] + len(dual.gradient))
            add_multiple(decisions, dual.weights[row], scored, 0, count)
    offset = intercept(dual)
    for t in range(count):
        decisions[t] += offset


@kernel
def cost_paths(
    dual: Dual, costs: Array, epsilons: Array, tolerance: float, max_steps: int, decisions: Array
) -> int:
    """Fill decisions[gamma, epsilon, cost, scored row], each Gamma four times the last.

    Costs rise, and each is solved from the last solution. Gives how many solves hit the cap.
    """
    capped = done = 0
    scored = decisions.shape[3]
    for g in range(len(decisions)):
        if g:
            quadruple_gamma(dual.kernel)
        for e in range(len(epsilons)):
            restart(dual, epsilons[e])
            for c in range(len(costs)):
                raise_cost(dual, costs[c], costs[max(c - 1, 0)])
                capped += solve(dual, tolerance, max_steps) == max_steps
                _decide(dual, pointer(decisions, done * scored), scored)
                done += 1
    return capped
