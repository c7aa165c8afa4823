"""A node's rows in an attribute's order, picked out of the tree's own sorted list by a bit a row.

It needs AVX-512, where one instruction looks up sixteen rows among 512 bits.
"""

import numpy as np

from study.learners.compiled.jit import inlined
from study.learners.compiled.lanes import (
    WIDTH,
    load,
    look_up,
    pointer,
    splat,
    store,
    store_nonzero,
    where,
)
from study.learners.forest.working_memory import Node, RankedRows, Totals

# An entry is a code, a row, a class and a weight, in 11, 11, 6 and 4 bits.
CODE_SHIFT, ROW_SHIFT, CLASS_MASK = 21, 10, 63
ROWS_PER_LOOK_UP = 2 * WIDTH * 32  # the bits of two vectors


@inlined
def mark_rows(ranked: RankedRows, node: Node, totals: Totals) -> None:
    """Set a bit for each of the node's rows, and note the class of each run."""
    members, rows = pointer(node.members, 0), pointer(node.rows, 0)
    for at in range(0, len(node.members), WIDTH):
        store(members, at, splat(np.int32(0)))
    for i in range(totals.rows):
        row = np.int64(rows[i])
        members[row >> 5] |= 1 << (row & 31)
    for run in range(totals.runs):
        node.run_classes[run] = ranked.y[rows[node.run_ends[run] - 1]]
    node.run_classes[totals.runs] = -1


@inlined
def _list_drawn_rows(ranked: RankedRows, node: Node, attribute: int) -> None:
    positions = pointer(ranked.positions, attribute * len(ranked.y))
    codes, by_place = pointer(ranked.codes, attribute * len(ranked.y)), pointer(node.by_place, 0)
    for row in range(len(ranked.y)):
        entry = (np.int64(codes[row]) << CODE_SHIFT) + (row << ROW_SHIFT) + (ranked.y[row] << 4)
        by_place[positions[row]] = entry + node.drawn[row] if node.drawn[row] else 0
    listed, filled = pointer(node.drawn_lists, attribute * node.drawn_lists.shape[1]), 0
    for at in range(0, len(node.by_place), WIDTH):
        filled += store_nonzero(listed, filled, load(by_place, at))
        store(by_place, at, splat(np.int32(0)))
    store(listed, filled, splat(np.int32(0)))
    node.list_lengths[attribute] = filled


@inlined
def filter_rows(ranked: RankedRows, node: Node, attribute: int) -> None:
    """Put the node's marked rows into `node.sorted_codes`, in this attribute's order."""
    if not node.list_lengths[attribute]:
        _list_drawn_rows(ranked, node, attribute)
    listed = pointer(node.drawn_lists, attribute * node.drawn_lists.shape[1])
    members, packed, filled = pointer(node.members, 0), pointer(node.sorted_codes, 0), 0
    first, second = load(members, 0), load(members, WIDTH)
    third, fourth = load(members, 2 * WIDTH), load(members, 3 * WIDTH)
    for at in range(0, node.list_lengths[attribute], WIDTH):
        entries = load(listed, at)
        words = entries >> (ROW_SHIFT + 5)
        bits = look_up(first, second, words)
        if len(ranked.y) > ROWS_PER_LOOK_UP:
            bits = where((words & 32) == 0, bits, look_up(third, fourth, words))
        is_member = ((bits >> ((entries >> ROW_SHIFT) & 31)) & 1) > 0
        filled += store_nonzero(packed, filled, where(is_member, entries, 0))
    store(packed, filled, splat(np.int32(0)))
