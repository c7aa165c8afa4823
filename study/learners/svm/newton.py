"""Newton steps on an SVM's free multipliers, which spare SMO its long zigzags at large Cost.

The Cholesky factor U of the free rows' kernel is held row by row, with two more columns that carry
U^-T gradient and U^-T 1 along. A multiplier that reaches a bound leaves a hole in the factor.
Every step is feasible and lowers the objective, and SMO alone decides when a solve has converged,
so an inexact step here costs time and never accuracy.
"""

import math
from typing import Any

from study.learners.compiled.jit import helper, inlined
from study.learners.compiled.lanes import WIDTH, load, multiply_add, pointer, splat, store, total
from study.learners.svm.dual import EXTRA_COLUMNS, ceiling, floor, kernel_row
from study.learners.svm.rbf import add_multiple

# Both steer the solver, and are rough estimates. Larger values make a step safer but less exact.
RIDGE = 1e-10  # repeated rows and flat kernels make the matrix singular
LEAST_PIVOT = RIDGE / 10  # squared; only rounding can bring one below the ridge


@inlined
def _lane_start(index: int) -> int:
    return index & -WIDTH


@inlined
def _gather(dual: Any, count: int, width: int) -> None:
    """Fill the factor's upper triangle with the free rows' kernel, and its two extra columns."""
    free = pointer(dual.free, 0)
    for i in range(count):
        row = pointer(dual.factor, i * width)
        source = kernel_row(dual, free[i])
        store(row, _lane_start(i), splat(0.0))
        store(row, width - WIDTH, splat(0.0))
        for j in range(i, count):
            row[j] = source[free[j]]
        row[i] += RIDGE
        row[count] = dual.gradient[free[i]] - dual.rise_offset[free[i]]
        row[count + 1] = 1.0


@inlined
def _eliminate_four(factor: Any, first: int, width: int) -> None:
    """Take all earlier rows out of four rows at once, so that each is loaded a quarter as often."""
    for t in range(_lane_start(first), width, WIDTH):
        a = b = c = d = splat(0.0)
        for k in range(first):
            above = pointer(factor, k * width)
            values = load(above, t)
            a = multiply_add(above[first], values, a)
            b = multiply_add(above[first + 1], values, b)
            c = multiply_add(above[first + 2], values, c)
            d = multiply_add(above[first + 3], values, d)
        rows = pointer(factor, first * width + t)
        store(rows, 0, load(rows, 0) - a)
        store(rows, width, load(rows, width) - b)
        store(rows, 2 * width, load(rows, 2 * width) - c)
        store(rows, 3 * width, load(rows, 3 * width) - d)


@inlined
def _factorise(dual: Any, count: int, width: int) -> None:
    """Cholesky in place. The diagonal moves to `pivots`, where 0 marks a hole."""
    for i in range(count):
        row, start = pointer(dual.factor, i * width), _lane_start(i)
        if i % 4 == 0 and i + 4 <= count:
            _eliminate_four(dual.factor, i, width)
        block = i - i % 4
        for k in range(block if block + 4 <= count else 0, i):
            above = pointer(dual.factor, k * width)
            add_multiple(row, -above[i], above, start, width)
        # A pivot lost to rounding becomes a hole: that multiplier stays put for this step.
        pivot = math.sqrt(row[i]) if row[i] > LEAST_PIVOT else 0.0
        dual.pivots[i] = pivot
        scale = 1 / pivot if pivot > 0 else 0.0
        for j in range(start, i + 1):
            row[j] = 0.0
        for t in range(start, width, WIDTH):
            store(row, t, load(row, t) * scale)


@inlined
def _direction(dual: Any, count: int, width: int) -> bool:
    """The step to the minimum that keeps the multipliers' sum. False if fewer than two can move."""
    step, factor = pointer(dual.step, 0), pointer(dual.factor, 0)
    along = norm = 0.0
    moving = 0
    for i in range(count):
        if dual.pivots[i] > 0:
            along += factor[i * width + count] * factor[i * width + count + 1]
            norm += factor[i * width + count + 1] ** 2
            moving += 1
    if moving < 2:
        return False
    for t in range(0, width, WIDTH):
        store(step, t, splat(0.0))
    drift = 0.0
    for i in range(count - 1, -1, -1):
        if dual.pivots[i] > 0:
            row = pointer(dual.factor, i * width)
            row[count] -= along / norm * row[count + 1]
            # The nearest entries were only just stored: a vector load of them would stall.
            near = _lane_start(i) + WIDTH
            known = splat(0.0)
            for t in range(near, count, WIDTH):
                known = multiply_add(load(row, t), load(step, t), known)
            rest = row[count] - total(known)
            for j in range(min(near, count) - 1, i, -1):
                rest -= row[j] * step[j]
            step[i] = rest * (1 / dual.pivots[i])
            drift += step[i]
    for i in range(count):
        if dual.pivots[i] > 0:
            step[i] -= drift / moving
    return True


@inlined
def _advance(dual: Any, count: int, width: int) -> int:
    """Go along the step as far as the bounds allow. Gives the one that blocked, or -1."""
    length, blocked, reached = 1.0, -1, 0.0
    for i in range(count):
        row, step = dual.free[i], dual.step[i]
        bound = ceiling(dual, row) if step > 0 else floor(dual, row)
        room = bound - dual.weights[row]
        if abs(room) < length * abs(step):
            length, blocked, reached = room / step, i, bound
    for i in range(count):
        row = dual.free[i]
        moved = dual.weights[row] + length * dual.step[i]
        dual.weights[row] = min(max(moved, floor(dual, row)), ceiling(dual, row))
        pointer(dual.factor, i * width)[count] *= 1 - length
    if blocked >= 0:
        dual.weights[dual.free[blocked]] = reached
    return blocked


@inlined
def _remove(dual: Any, gone: int, count: int, width: int) -> None:
    """Fold a row of the factor into the rows below it, by Givens rotations."""
    spill = pointer(dual.factor, gone * width)
    dual.pivots[gone] = 0.0
    for i in range(gone + 1, count):
        pivot, entry = dual.pivots[i], spill[i]
        if pivot > 0:
            dual.pivots[i] = math.sqrt(pivot * pivot + entry * entry)
            cosine, sine = pivot / dual.pivots[i], entry / dual.pivots[i]
            row = pointer(dual.factor, i * width)
            # What this leaves on and left of the diagonal is never read.
            for t in range(_lane_start(i), width, WIDTH):
                kept, spilled = load(row, t), load(spill, t)
                store(row, t, multiply_add(cosine, kept, spilled * sine))
                store(spill, t, multiply_add(-sine, kept, spilled * cosine))


@helper
def minimise_free(dual: Any, count: int) -> None:
    """Minimise over the rows `dual.free[:count]`, dropping those that reach a bound."""
    width = _lane_start(count + EXTRA_COLUMNS + WIDTH - 1)
    for i in range(count):
        dual.before[i] = dual.weights[dual.free[i]]
    _gather(dual, count, width)
    _factorise(dual, count, width)
    while _direction(dual, count, width):
        blocked = _advance(dual, count, width)
        if blocked < 0:
            break
        _remove(dual, blocked, count, width)
    for i in range(count):
        row = dual.free[i]
        source = kernel_row(dual, row)
        change = dual.before[i] - dual.weights[row]
        add_multiple(pointer(dual.gradient, 0), change, source, 0, len(dual.gradient))
