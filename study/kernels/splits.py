"""An attribute's best Gini split in a node, found in whichever of three exact ways is cheapest.

A split's purity is sum(left^2) / |left| + sum(right^2) / |right| over the class counts, which
rises as the Gini impurity falls. All three ways form it as one fraction of whole numbers and divide
once, so they agree to the last bit, and equal splits tie. The lowest cut wins a tie.
"""

from typing import Any, NamedTuple

import numpy as np

from study.data.dataset import Array
from study.kernels.jit import inlined
from study.kernels.lanes import (
    WIDTH,
    convert,
    count_bits,
    larger,
    largest,
    load,
    multiply_add,
    pointer,
    splat,
    store,
    where,
)

MAX_LANE_WEIGHT = 2048  # up to here, single precision holds squared counts exactly
ONE = np.uint64(1)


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
    tags: Array  # run * 2^32 + weight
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
    running: Array  # [left weight, left squares, overlap][sorted row]


class Totals(NamedTuple):
    rows: int
    runs: int
    weight: int
    squares: int


@inlined
def _fraction(totals: Totals, left: Any, left_squares: Any, overlap: Any) -> tuple[Any, Any]:
    """Purity's numerator and denominator; 0 over 0 for no split. `overlap` is sum(left * all)."""
    right = convert(totals.weight - left, np.float64)
    right_squares = convert((totals.squares - overlap) + (left_squares - overlap), np.float64)
    wide_left = convert(left, np.float64)
    numerator = multiply_add(convert(left_squares, np.float64), right, right_squares * wide_left)
    return numerator, wide_left * right


@inlined
def _no_sums() -> Any:
    zero = splat(np.float32(0))
    return zero, zero, zero


@inlined
def _add_class(sums: Any, left_count: Any, class_weight: int) -> Any:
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
    sums = (_no_sums(), _no_sums(), _no_sums(), _no_sums())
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
            _add_class(sums[0], a, weight),
            _add_class(sums[1], b, weight),
            _add_class(sums[2], c, weight),
            _add_class(sums[3], d, weight),
        )
    return sums


@inlined
def _keep_better(best: Any, totals: Totals, sums: Any, cuts: Any) -> Any:
    best_numerator, best_denominator, best_cut = best
    numerator, denominator = _fraction(totals, *sums)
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
    sums = _no_sums()
    i = 0
    for run in range(totals.runs):
        count = splat(np.int32(0))
        while i < pointer(node.run_ends, run)[0]:
            count = _count_left(count, load(block, rows[i] * WIDTH), cuts, weights[i])
            i += 1
        sums = _add_class(sums, count, pointer(node.run_weights, run)[0])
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
            numerator, denominator = _fraction(totals, *_sums(block, cuts, node, totals))
            store(pointer(node.purities, 0), number * WIDTH, numerator / denominator)
    purities = pointer(node.purities, first)
    best, best_cut = 0.0, 0
    for cut in range(count):
        better = purities[cut] > best  # never for the NaN of no split
        best_cut = cut if better else best_cut
        best = purities[cut] if better else best
    return best, best_cut


@inlined
def _sort_rows(table: Table, node: Node, totals: Totals, attribute: int) -> None:
    """Set a bit at each row's place in the fold's order: its rank is the number of bits below."""
    positions = pointer(table.positions, attribute * len(table.y))
    codes, rows = pointer(table.codes, attribute * len(table.y)), pointer(node.rows, 0)
    bits, bits_before = pointer(node.bits, 0), pointer(node.bits_before, 0)
    for t in range(0, len(node.bits), WIDTH):
        store(bits, t, splat(np.uint64(0)))
    for i in range(totals.rows):
        place = np.uint64(positions[rows[i]])
        bits[place >> 6] |= ONE << (place & np.uint64(63))
    before = 0
    for w in range(len(node.bits_before)):
        bits_before[w] = before
        before += count_bits(bits[w])
    tags, sorted_tags = pointer(node.tags, 0), pointer(node.sorted_tags, 0)
    sorted_codes = pointer(node.sorted_codes, 0)
    store(sorted_codes, totals.rows, splat(np.int32(0)))  # no cut follows the last row
    for i in range(totals.rows):
        place = np.uint64(positions[rows[i]])
        rank = bits_before[place >> 6] + count_bits(bits[place >> 6] << (~place & np.uint64(63)))
        sorted_tags[rank - 1], sorted_codes[rank - 1] = tags[i], codes[rows[i]]


@inlined
def _accumulate(node: Node, totals: Totals) -> None:
    """The sums after each sorted row has moved to the left."""
    left_weights, run_weights = pointer(node.left_weights, 0), pointer(node.run_weights, 0)
    running, stride = pointer(node.running, 0), node.running.shape[1]
    for t in range(0, totals.runs, WIDTH):
        store(left_weights, t, splat(0))
    left = left_squares = overlap = 0
    for i in range(totals.rows):
        run, weight = node.sorted_tags[i] >> 32, node.sorted_tags[i] & 0xFFFFFFFF
        left_squares += weight * (2 * left_weights[run] + weight)
        overlap += weight * run_weights[run]
        left_weights[run] += weight
        left += weight
        running[i], running[stride + i], running[2 * stride + i] = left, left_squares, overlap


@inlined
def split_by_scan(
    table: Table, node: Node, totals: Totals, attribute: int, to_beat: float
) -> tuple[float, int]:
    """For the rest: sort the rows, and try the cut after each. Finds the cut only if it wins."""
    _sort_rows(table, node, totals, attribute)
    _accumulate(node, totals)
    codes, running = pointer(node.sorted_codes, 0), pointer(node.running, 0)
    stride = node.running.shape[1]
    best, best_cut = splat(0.0), splat(np.int32(0))
    for i in range(0, totals.rows - 1, WIDTH):
        numerator, denominator = _fraction(
            totals,
            convert(load(running, i), np.float64),
            convert(load(running, stride + i), np.float64),
            convert(load(running, 2 * stride + i), np.float64),
        )
        purity = where(load(codes, i + 1) > load(codes, i), numerator / denominator, 0.0)
        best_cut = where(purity > best, load(codes, i), best_cut)
        best = larger(purity, best)
    top = largest(best)
    if top <= to_beat:
        return top, 0
    return top, -int(largest(where(top <= best, 0.0 - convert(best_cut, np.float64), -np.inf)))
