"""An attribute's best Gini split in a node, found by sorting its rows and trying each cut.

The fold was sorted once, so a node's rows need only be picked out of that order.
"""

from typing import Any

import numpy as np

from study.learners.compiled.jit import inlined
from study.learners.compiled.lanes import (
    WIDTH,
    any_lane,
    convert,
    count_bits,
    larger,
    largest,
    last_lane,
    load,
    pointer,
    running_sum,
    splat,
    store,
    store_nonzero,
    where,
)
from study.learners.forest.gini import add_class, no_sums, purity_of
from study.learners.forest.presorted_rows import CLASS_MASK, CODE_SHIFT, filter_rows
from study.learners.forest.working_memory import Node, RankedRows, Totals

ONE = np.uint64(1)
# Cuts below this share of the best purity are passed over. The margin is far more than single
# precision's rounding needs, so no winner is lost. A wider one would only cost time.
NEARLY = 0.9999


@inlined
def _keep_purer(best: Any, totals: Totals, sums: Any, codes: Any, next_codes: Any) -> Any:
    purity = where(next_codes > codes, purity_of(totals, *sums), 0.0)
    return larger(purity, best[0]), where(purity > best[0], codes, best[1])


@inlined
def best_cut_of_lanes(best: Any, to_beat: float) -> tuple[float, int]:
    """Give the best of the lanes' purities, and its lowest cut if it beats `to_beat`."""
    top = largest(best[0])
    if top <= to_beat:
        return top, 0
    return top, -int(largest(where(top <= best[0], 0.0 - convert(best[1], np.float64), -np.inf)))


@inlined
def _may_beat(purity: float, totals: Totals, sums: Any) -> bool:
    """A quick look in single precision, which spares most cuts their division."""
    left, left_squares, overlap = sums
    right, right_squares = (
        totals.weight - left,
        (totals.squares - overlap) + (left_squares - overlap),
    )
    return any_lane(left_squares * right + right_squares * left > left * right * (purity * NEARLY))


@inlined
def pack_rows(ranked: RankedRows, node: Node, totals: Totals, attribute: int) -> None:
    """Sort the node's rows by this attribute, into `node.sorted_codes`.

    Drop each row's code and tag at its place in the fold's order, then squeeze out the gaps.
    """
    positions = pointer(ranked.positions, attribute * len(ranked.y))
    codes, rows = pointer(ranked.codes, attribute * len(ranked.y)), pointer(node.rows, 0)
    by_place, tags = pointer(node.by_place, 0), pointer(node.tags, 0)
    for i in range(totals.rows):
        by_place[positions[rows[i]]] = (codes[rows[i]] << 16) + tags[i]
    packed, filled = pointer(node.sorted_codes, 0), 0
    for t in range(0, len(node.by_place), WIDTH):
        filled += store_nonzero(packed, filled, load(by_place, t))
        store(by_place, t, splat(np.int32(0)))
    store(packed, filled, splat(np.int32(0)))


@inlined
def _count_two(entries: Any, mask: int, first: int, second: int) -> Any:
    kinds, weights = entries & mask, entries & 15
    return running_sum(
        where(kinds == first << 4, weights, where(kinds == second << 4, weights << 16, 0))
    )


@inlined
def split_by_packing(
    ranked: RankedRows, node: Node, totals: Totals, attribute: int, filtering: bool, to_beat: float
) -> tuple[float, int]:
    """Find an attribute's best purity and cut in a small fold, sixteen sorted rows at a time.

    Running sums count two classes at once, in the halves of each lane.
    """
    if filtering:
        filter_rows(ranked, node, attribute)
    else:
        pack_rows(ranked, node, totals, attribute)
    shift, mask = (CODE_SHIFT, CLASS_MASK << 4) if filtering else (16, 0xFFF0)
    packed, carried = pointer(node.sorted_codes, 0), pointer(node.carried, 0)
    run_weights, classes = pointer(node.run_weights, 0), pointer(node.run_classes, 0)
    best, has_found, first_counts = (splat(0.0), splat(np.int32(0))), False, splat(np.int32(0))
    a, b = (classes[0], classes[1]) if filtering else (0, 1)
    for i in range(0, totals.rows - 1, WIDTH):
        entries = load(packed, i)
        counts = _count_two(entries, mask, a, b)
        counts, first_counts = counts + first_counts, first_counts + last_lane(counts)
        sums = add_class(
            add_class(no_sums(), counts & 0xFFFF, run_weights[0]), counts >> 16, run_weights[1]
        )
        for run in range(2, totals.runs, 2):
            c, d = (classes[run], classes[run + 1]) if filtering else (run, run + 1)
            counts = _count_two(entries, mask, c, d) + (load(carried, run * WIDTH) & -(i > 0))
            store(carried, run * WIDTH, last_lane(counts))
            sums = add_class(sums, counts & 0xFFFF, run_weights[run])
            sums = add_class(sums, counts >> 16, run_weights[run + 1])
        if _may_beat(to_beat, totals, sums):
            best = _keep_purer(best, totals, sums, entries >> shift, load(packed, i + 1) >> shift)
            has_found = True
    return best_cut_of_lanes(best, to_beat) if has_found else (0.0, 0)


@inlined
def sort_rows(ranked: RankedRows, node: Node, totals: Totals, attribute: int) -> None:
    """Sort the node's rows by this attribute, into `node.sorted_codes` and `node.sorted_tags`.

    Set a bit at each row's place in the fold's order: its rank is the number of bits below.
    """
    positions = pointer(ranked.positions, attribute * len(ranked.y))
    codes, rows = pointer(ranked.codes, attribute * len(ranked.y)), pointer(node.rows, 0)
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
        run, weight = node.sorted_tags[i] >> 4, node.sorted_tags[i] & 15
        left_squares += weight * (2 * left_weights[run] + weight)
        overlap += weight * run_weights[run]
        left_weights[run] += weight
        left += weight
        running[i], running[stride + i], running[2 * stride + i] = left, left_squares, overlap


@inlined
def split_by_scan(
    ranked: RankedRows, node: Node, totals: Totals, attribute: int, to_beat: float
) -> tuple[float, int]:
    """Find an attribute's best purity and cut by a scan of its sorted rows, at any size."""
    sort_rows(ranked, node, totals, attribute)
    _accumulate(node, totals)
    codes, running = pointer(node.sorted_codes, 0), pointer(node.running, 0)
    stride = node.running.shape[1]
    best = splat(0.0), splat(np.int32(0))
    for i in range(0, totals.rows - 1, WIDTH):
        sums = (
            convert(load(running, i), np.float64),
            convert(load(running, stride + i), np.float64),
            convert(load(running, 2 * stride + i), np.float64),
        )
        best = _keep_purer(best, totals, sums, load(codes, i), load(codes, i + 1))
    return best_cut_of_lanes(best, to_beat)
