"""A split's purity from class counts, and the search of attributes with few levels.

Purity is sum(left^2) / |left| + sum(right^2) / |right| over the class counts, and rises as the Gini
impurity falls. Every way of searching forms it as one fraction of whole numbers and divides once,
so all agree to the last bit. In a small node the quotient has single precision. The lowest cut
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
from study.learners.forest.working_memory import MAX_SMALL_NODE_WEIGHT, Node, RankedRows, Totals

MAX_LANE_WEIGHT = 2048  # up to here, single precision holds squared counts exactly


@inlined
def small_node_purity(totals: Totals, left: Any, left_squares: Any, overlap: Any) -> Any:
    """Give the purities of sixteen splits in single precision, or NaN where one side is empty.

    `overlap` is the sum over the classes of the left count times the whole count.
    """
    right = totals.weight - left
    right_squares = multiply_add(overlap, -2, left_squares + totals.squares)
    return multiply_add(left_squares, right, right_squares * left) / (left * right)


@inlined
def purity_of(totals: Totals, left: Any, left_squares: Any, overlap: Any) -> Any:
    """As `small_node_purity`, for a node of any weight."""
    if totals.weight <= MAX_SMALL_NODE_WEIGHT:
        sums = (
            convert(left, np.float32),
            convert(left_squares, np.float32),
            convert(overlap, np.float32),
        )
        return convert(small_node_purity(totals, *sums), np.float64)
    right = convert(totals.weight - left, np.float64)
    right_squares = convert((totals.squares - overlap) + (left_squares - overlap), np.float64)
    wide_left = convert(left, np.float64)
    numerator = multiply_add(convert(left_squares, np.float64), right, right_squares * wide_left)
    return numerator / (wide_left * right)


@inlined
def no_sums() -> Any:
    """Give the starting values of the left side's count, its squares and its overlap."""
    zero = splat(np.float32(0))
    return zero, zero, zero


@inlined
def add_class(sums: Any, left_count: Any, class_weight: int) -> Any:
    """Add one class's count on the left side to the three sums of `no_sums`."""
    count = convert(left_count, np.float32)
    squares = multiply_add(count, count, sums[1])
    return sums[0] + count, squares, multiply_add(count, class_weight, sums[2])


@inlined
def count_cuts(node: Node, totals: Totals, block: Any, cuts: Any) -> Any:
    """Give the purities of sixteen cuts or sets of levels at once, by counting the rows."""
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
    """Fill in `node.purities` for the sixteen cuts or sets of one block."""
    block = pointer(ranked.lanes, number * len(ranked.y) * WIDTH)
    cuts = load(pointer(ranked.lane_cuts, 0), number * WIDTH)
    store(pointer(node.purities, 0), number * WIDTH, count_cuts(node, totals, block, cuts))
