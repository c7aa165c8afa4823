"""The best Gini splits of a small node, for sixteen attributes at once, each in its own lane."""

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
from study.learners.forest.gini import small_node_purity
from study.learners.forest.sorting_network import sort_lanes
from study.learners.forest.working_memory import Node, RankedRows, Totals

TAG_BITS = 11  # an entry is its code, then seven bits of its run and four of its weight
MAX_RUNS = 128
TAG, RUN = 2**TAG_BITS - 1, 2**TAG_BITS - 16


@inlined
def _counted(count: Any, entries: Any, run: int) -> Any:
    return where((entries & RUN) == 16 * run, count + convert(entries & 15, np.float32), count)


@inlined
def _with_class(sums: Any, count: Any, class_weight: Any) -> Any:
    return multiply_add(count, count, sums[0]), multiply_add(count, class_weight, sums[1])


@inlined
def _add_four_runs(node: Node, totals: Totals, first: int) -> None:
    """Their part of the sums after each sorted row. Runs 0 and 1 are left to the last pass."""
    ordered, partial = pointer(node.side_by_side, 0), pointer(node.partial_sums, 0)
    weights = pointer(node.run_weights, first)
    w0, w1, w2, w3 = weights[0], weights[1], weights[2], weights[3]
    a = b = c = d = zero = splat(np.float32(0))
    for at in range(0, (totals.rows - 1) * WIDTH, WIDTH):
        entries = load(ordered, at)
        a, b = _counted(a, entries, first), _counted(b, entries, first + 1)
        c, d = _counted(c, entries, first + 2), _counted(d, entries, first + 3)
        sums = (load(partial, 2 * at), load(partial, 2 * at + WIDTH)) if first > 2 else (zero, zero)
        sums = _with_class(_with_class(sums, a, w0), b, w1)
        sums = _with_class(_with_class(sums, c, w2), d, w3)
        store(partial, 2 * at, sums[0])
        store(partial, 2 * at + WIDTH, sums[1])


@inlined
def split_side_by_side(ranked: RankedRows, node: Node, totals: Totals, number: int) -> None:
    """Fills in the purity and the best cut of each attribute in this block."""
    block = pointer(ranked.lanes, number * len(ranked.y) * WIDTH)
    ordered, partial = pointer(node.side_by_side, 0), pointer(node.partial_sums, 0)
    rows, tags = pointer(node.rows, 0), pointer(node.tags, 0)
    for i in range(totals.rows):
        store(ordered, i * WIDTH, (load(block, rows[i] * WIDTH) << TAG_BITS) + tags[i])
    sort_lanes(ordered, totals.rows)
    for first in range(2, totals.runs, 4):
        _add_four_runs(node, totals, first)
    w0, w1 = node.run_weights[0], node.run_weights[1]
    left = a = b = best = zero = splat(np.float32(0))
    best_entries = entries = load(ordered, 0)
    for at in range(0, (totals.rows - 1) * WIDTH, WIDTH):
        left = left + convert(entries & 15, np.float32)
        a = _counted(a, entries, 0)
        if totals.runs > 2:
            b, sums = (
                _counted(b, entries, 1),
                (load(partial, 2 * at), load(partial, 2 * at + WIDTH)),
            )
        else:
            b, sums = left - a, (zero, zero)
        purity = small_node_purity(totals, left, *_with_class(_with_class(sums, a, w0), b, w1))
        following = load(ordered, at + WIDTH)
        purity = where(following > (entries | TAG), purity, 0)
        best_entries, best = where(purity > best, entries, best_entries), larger(purity, best)
        entries = following
    store(pointer(node.purities, 0), number * WIDTH, convert(best, np.float64))
    store(pointer(node.best_cuts, 0), number * WIDTH, best_entries >> TAG_BITS)
