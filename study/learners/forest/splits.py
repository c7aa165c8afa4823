"""An attribute's best Gini split in a node, found by trying cuts without sorting.

A split's purity is sum(left^2) / |left| + sum(right^2) / |right| over the class counts, which
rises as the Gini impurity falls. Every way, here and in `scans`, forms it as one fraction of whole
numbers and divides once, so they agree to the last bit. The lowest cut wins a tie.
"""

from typing import Any, NamedTuple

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
from study.model.dataset import Array

MAX_LANE_WEIGHT = 2048  # up to here, single precision holds squared counts exactly


class Table(NamedTuple):
    """A fold's training rows, sorted by class, with each value replaced by its level's rank."""

    y: Array
    codes: Array  # [attribute, row]
    positions: Array  # [attribute, row]: its place in that attribute's sorted order
    lanes: Array  # [block, row, lane]: first a lane an attribute, then a lane a cut
    lane_cuts: Array  # [lane]
    first_lane: Array  # [attribute]: where its cuts' lanes begin
    cut_counts: Array  # [attribute]: its levels less one
    lowest: Array  # [attribute, level]: the values merged into that level
    highest: Array


class Node(NamedTuple):
    """The node being split. Its rows come in runs of one class."""

    rows: Array
    weights: Array  # how often the bootstrap drew each
    tags: Array  # run * 256 + weight
    run_ends: Array
    run_weights: Array
    left_weights: Array
    purities: Array  # [lane]
    best_cuts: Array  # [attribute lane]
    block_done: Array
    bits: Array
    bits_before: Array
    sorted_tags: Array
    sorted_codes: Array
    by_place: Array  # all zero between scans
    carried: Array
    running: Array  # [left weight, left squares, overlap][sorted row]


class Totals(NamedTuple):
    rows: int
    runs: int
    weight: int
    squares: int


@inlined
def fraction(totals: Totals, left: Any, left_squares: Any, overlap: Any) -> tuple[Any, Any]:
    """Purity's numerator and denominator; 0 over 0 for no split. `overlap` is sum(left * all)."""
    right = convert(totals.weight - left, np.float64)
    right_squares = convert((totals.squares - overlap) + (left_squares - overlap), np.float64)
    wide_left = convert(left, np.float64)
    numerator = multiply_add(convert(left_squares, np.float64), right, right_squares * wide_left)
    return numerator, wide_left * right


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
def _count_left(count: Any, values: Any, cuts: Any, weight: int) -> Any:
    return where(values <= cuts, count + weight, count)


@inlined
def _sums_for_four(block: Any, cuts: Any, node: Node, totals: Totals) -> Any:
    """Four sets of cuts share a pass, since the ends of these short loops are hard to predict."""
    rows, weights = pointer(node.rows, 0), pointer(node.weights, 0)
    sums = (no_sums(), no_sums(), no_sums(), no_sums())
    i = 0
    for run in range(totals.runs):
        a = b = c = d = splat(np.int32(0))
        while i < pointer(node.run_ends, run)[0]:
            values = load(block, rows[i] * WIDTH)
            a = _count_left(a, values, cuts[0], weights[i])
            b = _count_left(b, values, cuts[1], weights[i])
            c = _count_left(c, values, cuts[2], weights[i])
            d = _count_left(d, values, cuts[3], weights[i])
            i += 1
        weight = pointer(node.run_weights, run)[0]
        sums = (
            add_class(sums[0], a, weight),
            add_class(sums[1], b, weight),
            add_class(sums[2], c, weight),
            add_class(sums[3], d, weight),
        )
    return sums


@inlined
def _keep_better(best: Any, totals: Totals, sums: Any, cuts: Any) -> Any:
    best_numerator, best_denominator, best_cut = best
    numerator, denominator = fraction(totals, *sums)
    # The products are whole numbers, so a half breaks ties and nothing else.
    tie_break = where(best_cut > cuts, splat(0.5), 0.0)
    better = multiply_add(numerator, best_denominator, tie_break) > best_numerator * denominator
    return (
        where(better, numerator, best_numerator),
        where(better, denominator, best_denominator),
        where(better, cuts, best_cut),
    )


@inlined
def split_by_rows(table: Table, node: Node, totals: Totals, attribute: int) -> tuple[float, int]:
    """For small nodes: try each row's own value as the cut, in sixteen attributes at once."""
    number = attribute // WIDTH
    if not node.block_done[number]:
        node.block_done[number] = True
        block = pointer(table.lanes, number * len(table.y) * WIDTH)
        rows, last = pointer(node.rows, 0), totals.rows - 1
        best = (splat(0.0), splat(1.0), splat(np.int32(0)))
        for i in range(0, totals.rows, 4):
            cuts = (
                load(block, rows[i] * WIDTH),
                load(block, rows[min(i + 1, last)] * WIDTH),
                load(block, rows[min(i + 2, last)] * WIDTH),
                load(block, rows[min(i + 3, last)] * WIDTH),
            )
            sums = _sums_for_four(block, cuts, node, totals)
            best = _keep_better(best, totals, sums[0], cuts[0])
            best = _keep_better(best, totals, sums[1], cuts[1])
            best = _keep_better(best, totals, sums[2], cuts[2])
            best = _keep_better(best, totals, sums[3], cuts[3])
        store(pointer(node.purities, 0), number * WIDTH, best[0] / best[1])
        store(pointer(node.best_cuts, 0), number * WIDTH, best[2])
    return node.purities[attribute], node.best_cuts[attribute]


@inlined
def _sums(block: Any, cuts: Any, node: Node, totals: Totals) -> Any:
    rows, weights = pointer(node.rows, 0), pointer(node.weights, 0)
    sums = no_sums()
    i = 0
    for run in range(totals.runs):
        count = splat(np.int32(0))
        while i < pointer(node.run_ends, run)[0]:
            count = _count_left(count, load(block, rows[i] * WIDTH), cuts, weights[i])
            i += 1
        sums = add_class(sums, count, pointer(node.run_weights, run)[0])
    return sums


@inlined
def split_by_levels(table: Table, node: Node, totals: Totals, attribute: int) -> tuple[float, int]:
    """For attributes with few levels: try every cut between levels, sixteen at once."""
    first, count = np.int64(table.first_lane[attribute]), np.int64(table.cut_counts[attribute])
    for number in range(first // WIDTH, (first + count + WIDTH - 1) // WIDTH):
        if not pointer(node.block_done, number)[0]:
            pointer(node.block_done, number)[0] = True
            block = pointer(table.lanes, number * len(table.y) * WIDTH)
            cuts = load(pointer(table.lane_cuts, 0), number * WIDTH)
            numerator, denominator = fraction(totals, *_sums(block, cuts, node, totals))
            store(pointer(node.purities, 0), number * WIDTH, numerator / denominator)
    purities = pointer(node.purities, first)
    best, best_cut = 0.0, 0
    for cut in range(count):
        better = purities[cut] > best  # never for the NaN of no split
        best_cut = cut if better else best_cut
        best = purities[cut] if better else best
    return best, best_cut
