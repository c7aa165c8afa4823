"""A split's purity from class counts, and the search of attributes with few levels.

Purity is sum(left^2) / |left| + sum(right^2) / |right| over the class counts, and rises as the Gini
impurity falls. Every way of searching forms it as one fraction of whole numbers and divides once,
so all agree to the last bit. In a light node the quotient has single precision. The lowest cut
wins a tie.
"""

from typing import Any

import numpy as np

from study.learners.compiled.jit import inlined
from study.learners.compiled.lanes import (
    WIDTH,
    convert,
    load,
    multiply_add,
    pointer,
    splat,
    store,
    where,
)
from study.learners.forest.working_memory import MAX_LIGHT_WEIGHT, Node, RankedRows, Totals

MAX_LANE_WEIGHT = 2048  # up to here, single precision holds squared counts exactly


@inlined
def light_purity(totals: Totals, left: Any, left_squares: Any, overlap: Any) -> Any:
    """NaN for no split. `overlap` is the sum over the classes of left * all."""
    right = totals.weight - left
    right_squares = multiply_add(overlap, -2, left_squares + totals.squares)
    return multiply_add(left_squares, right, right_squares * left) / (left * right)


@inlined
def purity_of(totals: Totals, left: Any, left_squares: Any, overlap: Any) -> Any:
    """As `light_purity`, for a node of any weight."""
    if totals.weight <= MAX_LIGHT_WEIGHT:
        sums = (
            convert(left, np.float32),
            convert(left_squares, np.float32),
            convert(overlap, np.float32),
        )
        return convert(light_purity(totals, *sums), np.float64)
    right = convert(totals.weight - left, np.float64)
    right_squares = convert((totals.squares - overlap) + (left_squares - overlap), np.float64)
    wide_left = convert(left, np.float64)
    numerator = multiply_add(convert(left_squares, np.float64), right, right_squares * wide_left)
    return numerator / (wide_left * right)


@inlined
def no_sums() -> Any:
    zero = splat(np.float32(0))
    return zero, zero, zero


@inlined
def add_class(sums: Any, left_count: Any, class_weight: int) -> Any:
    count = convert(left_count, np.float32)
    squares = multiply_add(count, count, sums[1])
    return sums[0] + count, squares, multiply_add(count, class_weight, sums[2])


@inlined
def count_cuts(node: Node, totals: Totals, block: Any, cuts: Any) -> Any:
    """The purities of sixteen cuts or sets at once."""
    rows, weights = pointer(node.rows, 0), pointer(node.weights, 0)
    sums = no_sums()
    i = 0
    for run in range(totals.runs):
        count = splat(np.int32(0))
        while i < pointer(node.run_ends, run)[0]:
            count = where(load(block, rows[i] * WIDTH) <= cuts, count + weights[i], count)
            i += 1
        sums = add_class(sums, count, pointer(node.run_weights, run)[0])
    return purity_of(totals, *sums)


@inlined
def count_block(ranked: RankedRows, node: Node, totals: Totals, number: int) -> None:
    block = pointer(ranked.lanes, number * len(ranked.y) * WIDTH)
    cuts = load(pointer(ranked.lane_cuts, 0), number * WIDTH)
    store(pointer(node.purities, 0), number * WIDTH, count_cuts(node, totals, block, cuts))
