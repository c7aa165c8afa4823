"""Values of the RBF kernel, stored or summed as they are computed.

`rows` holds a point in each row, and `columns` a point in each column, padded to whole lanes.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from study.core.dataset import Array
from study.learners.compiled.jit import inlined, kernel
from study.learners.compiled.lanes import (
    WIDTH,
    aligned_zeros,
    any_lane,
    load,
    multiply_add,
    padded,
    pointer,
    splat,
    store,
    where,
)

NEGLIGIBLE = 1e-30  # smaller kernel values become 0 before they can turn denormal
LEAST_EXPONENT = math.log(NEGLIGIBLE)
# More rows at once reuse each column more, but scatter the stores. A multiple of four.
ROWS_FILLED_TOGETHER = 16  # a rough estimate that affects speed only


# Adding this rounds to a whole number, and leaves a double's biased exponent in the lowest bits.
_ROUNDER = 1.5 * 2**52 + 1023
_LOG2_E = 1 / math.log(2)
_LN2_HIGH, _LN2_LOW = 6.93147180369123816490e-01, 1.90821492927058770002e-10
_TAYLOR = tuple(1 / math.factorial(power) for power in range(12, -1, -1))


@intrinsic
def _lowest_bits_as_exponent(_: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        words = ir.VectorType(ir.IntType(64), WIDTH)
        shifted = builder.shl(builder.bitcast(args[0], words), words([52] * WIDTH))
        return builder.bitcast(shifted, args[0].type)

    return value(value), generate


@inlined
def exp(x: Any) -> Any:
    """Compute exp of sixteen doubles between -700 and 700, good to the last digit or two."""
    rounded = multiply_add(x, _LOG2_E, _ROUNDER)
    whole = rounded - _ROUNDER
    rest = multiply_add(whole, -_LN2_LOW, multiply_add(whole, -_LN2_HIGH, x))
    series = splat(_TAYLOR[0])
    for term in _TAYLOR[1:]:
        series = multiply_add(series, rest, term)
    return series * _lowest_bits_as_exponent(rounded)


def as_columns(*parts: Array) -> Array:
    """The points of each part side by side, each part padded."""
    starts = np.cumsum([0, *(padded(len(part)) for part in parts)])
    attributes = parts[0].shape[1]
    columns = aligned_zeros(attributes * starts[-1], np.float64).reshape(attributes, starts[-1])
    for start, part in zip(starts, parts, strict=False):
        columns[:, start : start + len(part)] = part.T
    return columns


@inlined
def _values(distances: Any, gamma: float) -> Any:
    exponents = distances * -gamma
    counts = exponents > LEAST_EXPONENT
    if not any_lane(counts):
        return splat(0.0)
    return where(counts, exp(exponents), 0.0)


@inlined
def _four_rows(rows: Array, first: int, columns: Array, t: int, gamma: float) -> Any:
    """Give the kernel values of four rows against sixteen columns.

    Four at once keep the processor busy. Past the last row, that row is repeated.
    """
    last = len(rows) - 1
    second, third, fourth = min(first + 1, last), min(first + 2, last), min(first + 3, last)
    a = b = c = d = splat(0.0)
    for f in range(rows.shape[1]):
        # From differences: expanding the square would lose digits.
        others = load(pointer(columns, f * columns.shape[1]), t)
        gap = others - rows[first, f]
        a = multiply_add(gap, gap, a)
        gap = others - rows[second, f]
        b = multiply_add(gap, gap, b)
        gap = others - rows[third, f]
        c = multiply_add(gap, gap, c)
        gap = others - rows[fourth, f]
        d = multiply_add(gap, gap, d)
    return _values(a, gamma), _values(b, gamma), _values(c, gamma), _values(d, gamma)


@kernel
def fill_kernel(rows: Array, columns: Array, gamma: float, out: Array) -> None:
    """Set out[i, t] to the kernel value of row i and column t."""
    width, last = columns.shape[1], len(rows) - 1
    for top in range(0, len(rows), ROWS_FILLED_TOGETHER):
        for t in range(0, width, WIDTH):
            for i in range(top, min(top + ROWS_FILLED_TOGETHER, len(rows)), 4):
                a, b, c, d = _four_rows(rows, i, columns, t, gamma)
                store(pointer(out, i * width), t, a)
                store(pointer(out, min(i + 1, last) * width), t, b)
                store(pointer(out, min(i + 2, last) * width), t, c)
                store(pointer(out, min(i + 3, last) * width), t, d)


@kernel
def add_kernel_sums(rows: Array, weights: Array, columns: Array, gamma: float, out: Array) -> None:
    """out[t] += the sum over i of weights[i] * K(row i, column t)"""
    count = len(rows)
    for t in range(0, columns.shape[1], WIDTH):
        summed = splat(0.0)
        for i in range(0, count, 4):
            a, b, c, d = _four_rows(rows, i, columns, t, gamma)
            summed = multiply_add(weights[i], a, summed)
            summed = multiply_add(weights[i + 1] if i + 1 < count else 0.0, b, summed)
            summed = multiply_add(weights[i + 2] if i + 2 < count else 0.0, c, summed)
            summed = multiply_add(weights[i + 3] if i + 3 < count else 0.0, d, summed)
        store(pointer(out, 0), t, load(pointer(out, 0), t) + summed)


@inlined
def quadruple_gamma(matrix: Array) -> None:
    """Turn a kernel matrix into that of four times the Gamma, by squaring each value twice."""
    values = pointer(matrix, 0)
    for t in range(0, matrix.size, WIDTH):
        value = load(values, t)
        value = value * value
        value = value * value
        store(values, t, where(value > NEGLIGIBLE, value, 0.0))


@inlined
def add_multiple(target: Any, factor: float, source: Any, start: int, end: int) -> None:
    """Add factor * source to target, from `start` to `end` in whole vectors."""
    for t in range(start, end, WIDTH):
        store(target, t, multiply_add(factor, load(source, t), load(target, t)))


@kernel
def add_rows(matrix: Array, rows: Array, weights: Array, out: Array) -> None:
    """out += weights @ matrix[rows], without copying the rows."""
    width = matrix.shape[1]
    for i in range(len(rows)):
        add_multiple(pointer(out, 0), weights[i], pointer(matrix, rows[i] * width), 0, width)


@kernel
def pick_values(matrix: Array, rows: Array, columns: Array, out: Array) -> None:
    """out[i, j] = matrix[rows[i], columns[j]]"""
    for i in range(len(rows)):
        source, target = pointer(matrix, rows[i] * matrix.shape[1]), pointer(out, i * out.shape[1])
        for j in range(len(columns)):
            target[j] = source[columns[j]]
