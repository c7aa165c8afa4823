"""Splits in regression and under weights, where sums take the place of counts.

Sums of the same rows can differ in their last bits. Purities are rounded to single precision, so
that two splits of the same rows still tie.
"""

from typing import Any

import numpy as np

from study.learners.compiled.jit import inlined
from study.learners.compiled.lanes import (
    WIDTH,
    convert,
    larger,
    load,
    multiply_add,
    pointer,
    splat,
    store,
    where,
)
from study.learners.forest.sorted_splits import best_cut_of_lanes, pack_rows, sort_rows
from study.learners.forest.working_memory import Node, RankedRows, Sums, SumTotals, Totals

NOTHING = 1e-11  # of the node's mass: a side with less is empty but for rounding


@inlined
def start_sums(node: Node, totals: Totals, sums: Sums) -> tuple[SumTotals, float]:
    """Compute the node's weighted sums, and give their totals and its mean target.

    In regression, a scale of 0 means that all targets are equal.
    """
    rows, masses, values = pointer(node.rows, 0), pointer(sums.masses, 0), pointer(sums.values, 0)
    first, mass, summed = sums.targets[rows[0]], 0.0, 0.0
    for i in range(totals.rows):
        masses[i] = node.weights[i] * sums.row_weights[rows[i]]
        values[i] = sums.targets[rows[i]] - first
        mass += masses[i]
        summed += masses[i] * values[i]
        node.tags[i] = i + 1
    centre = summed / mass if sums.is_regression else -1.0
    spread = squares = 0.0
    i = 0
    for run in range(totals.runs):
        run_sum = 0.0
        while i < node.run_ends[run]:
            gap = values[i] - centre
            values[i] = masses[i] * gap
            run_sum, spread = run_sum + values[i], spread + values[i] * gap
            node.run_of_row[i] = run
            i += 1
        sums.run_sums[run] = run_sum
        squares += run_sum * run_sum
    scale = 1 / spread if spread > 0 else 0.0
    return SumTotals(mass, squares, 1.0 * sums.is_regression, scale), first + summed / mass


@inlined
def _purity(whole: SumTotals, left: Any, left_squares: Any, overlap: Any) -> Any:
    """Give the purities of sixteen splits, or 0 where one side is empty."""
    right, right_squares = (
        whole.mass - left,
        multiply_add(overlap, -2, left_squares + whole.squares),
    )
    both = left * right
    gain = multiply_add(left_squares, right, right_squares * left) / both
    purity = where(both > NOTHING * whole.mass**2, multiply_add(gain, whole.scale, whole.offset), 0)
    return convert(purity, np.float32)


@inlined
def sum_cuts(
    node: Node, totals: Totals, sums: Sums, whole: SumTotals, block: Any, cuts: Any
) -> Any:
    """Give the purities of sixteen cuts or sets of levels at once, by summing over the rows."""
    rows, masses, values = pointer(node.rows, 0), pointer(sums.masses, 0), pointer(sums.values, 0)
    left = squares = overlap = splat(0.0)
    i = 0
    for run in range(totals.runs):
        summed = splat(0.0)
        while i < pointer(node.run_ends, run)[0]:
            goes_left = load(block, rows[i] * WIDTH) <= cuts
            left = where(goes_left, left + masses[i], left)
            summed = where(goes_left, summed + values[i], summed)
            i += 1
        squares = multiply_add(summed, summed, squares)
        overlap = multiply_add(summed, pointer(sums.run_sums, run)[0], overlap)
    return _purity(whole, left, squares, overlap)


@inlined
def sum_block(
    ranked: RankedRows, node: Node, totals: Totals, sums: Sums, whole: SumTotals, number: int
) -> None:
    """Fill in `node.purities` for the sixteen cuts or sets of one block."""
    block = pointer(ranked.lanes, number * len(ranked.y) * WIDTH)
    cuts = load(pointer(ranked.lane_cuts, 0), number * WIDTH)
    purities = sum_cuts(node, totals, sums, whole, block, cuts)
    store(pointer(node.purities, 0), number * WIDTH, convert(purities, np.float64))


@inlined
def sum_by_rows(
    ranked: RankedRows, node: Node, totals: Totals, sums: Sums, whole: SumTotals, number: int
) -> None:
    """Search sixteen attributes of a small node at once, trying each row's value as the cut."""
    block = pointer(ranked.lanes, number * len(ranked.y) * WIDTH)
    best, best_cuts = splat(np.float32(0)), splat(np.int32(0))
    for i in range(totals.rows):
        cuts = load(block, node.rows[i] * WIDTH)
        purity = sum_cuts(node, totals, sums, whole, block, cuts)
        best_cuts = where((purity == best) & (best_cuts > cuts), cuts, best_cuts)
        best_cuts, best = where(purity > best, cuts, best_cuts), larger(purity, best)
    store(pointer(node.purities, 0), number * WIDTH, convert(best, np.float64))
    store(pointer(node.best_cuts, 0), number * WIDTH, best_cuts)


@inlined
def _accumulate(node: Node, totals: Totals, sums: Sums, tags: Any, mask: int) -> None:
    """The sums after each sorted row has moved to the left. A tag is a row's place, from 1."""
    masses, values = pointer(sums.masses, 0), pointer(sums.values, 0)
    running, stride = pointer(sums.running, 0), sums.running.shape[1]
    left = squares = overlap = 0.0
    if totals.runs == 1:
        summed = 0.0
        for i in range(totals.rows):
            row = (tags[i] & mask) - 1
            left, summed = left + masses[row], summed + values[row]
            running[i], running[stride + i] = left, summed
        return
    left_sums, run_sums = pointer(sums.left_sums, 0), pointer(sums.run_sums, 0)
    for run in range(totals.runs):
        left_sums[run] = 0.0
    for i in range(totals.rows):
        row = (tags[i] & mask) - 1
        run, value = pointer(node.run_of_row, 0)[row], values[row]
        left, overlap = left + value, overlap + value * run_sums[run]
        squares += value * (2 * left_sums[run] + value)
        left_sums[run] += value
        running[i], running[stride + i], running[2 * stride + i] = left, squares, overlap


@inlined
def sum_by_scan(
    ranked: RankedRows,
    node: Node,
    totals: Totals,
    sums: Sums,
    whole: SumTotals,
    attribute: int,
    packing: bool,
    to_beat: float,
) -> tuple[float, int]:
    """Find an attribute's best purity and cut by a scan of its sorted rows, at any size."""
    codes = pointer(node.sorted_codes, 0)
    if packing:
        pack_rows(ranked, node, totals, attribute)
        tags, mask, shift = codes, 0xFFFF, 16
    else:
        sort_rows(ranked, node, totals, attribute)
        tags, mask, shift = pointer(node.sorted_tags, 0), -1, 0
    _accumulate(node, totals, sums, tags, mask)
    running, stride = pointer(sums.running, 0), sums.running.shape[1]
    best, best_cuts = splat(np.float32(0)), splat(np.int32(0))
    for i in range(0, totals.rows - 1, WIDTH):
        squares = load(running, stride + i)
        if totals.runs == 1:
            squares, overlap = squares * squares, squares * sums.run_sums[0]
        else:
            overlap = load(running, 2 * stride + i)
        cuts = load(codes, i) >> shift
        purity = _purity(whole, load(running, i), squares, overlap)
        purity = where((load(codes, i + 1) >> shift) > cuts, purity, 0)
        best_cuts, best = where(purity > best, cuts, best_cuts), larger(purity, best)
    return best_cut_of_lanes((convert(best, np.float64), best_cuts), to_beat)
