"""Which way of searching a node takes the least time.

All ways find the same split, so the numbers here affect speed only. They are rough estimates, in
processor cycles unless they say otherwise, and no measurement of them is on record.
`benchmarks/forest_trial.py` times a change against another checkout.
"""

from typing import NamedTuple

from study.learners.compiled.jit import inlined
from study.learners.compiled.lanes import INSTRUCTIONS, WIDTH
from study.learners.forest.gini import MAX_LANE_WEIGHT
from study.learners.forest.small_node_splits import MAX_RUNS
from study.learners.forest.working_memory import (
    MAX_SMALL_NODE_WEIGHT,
    Node,
    RankedRows,
    Sums,
    Totals,
)

# Scanning one attribute costs much for each of the node's rows, and little for the fold's.
SCAN_SETUP, SCAN_PER_ROW = 100, 10
FOLD_ROWS_SCANNED_PER_CYCLE = 32

# Packing one attribute is the reverse: it reads the whole fold, so it pays in large nodes.
PACK_SETUP = 50
PACK_PER_VECTOR = {"avx512f": 2, "avx2": 7, "other": 24}[INSTRUCTIONS]  # of the fold's rows
MAX_PACKED_ROWS = 2**15  # not an estimate: what fits the fields of a packed entry
# Then the packed rows are counted, in one step for each row and class, and a few more for each row.
COUNT_STEPS_PER_ROW, COUNT_STEPS_PER_CYCLE = 2, 5
# Or they are summed, which takes longer with several classes than in regression.
SUM_SETUP, SUM_PER_ROW_OF_ONE_RUN, SUM_PER_ROW_OF_SEVERAL_RUNS = 20, 4, 8

# Filtering packs faster, but first marks the node's rows, which a few attributes must share.
CAN_FILTER = INSTRUCTIONS == "avx512f"
FEWEST_FILTERED_ATTRIBUTES = 3
FILTER_SETUP, FOLD_ROWS_FILTERED_PER_CYCLE = 30, 7

# The remaining ways are counted in steps. A step is one simple operation on all sixteen lanes.
TIMED_STEPS = 8  # the number whose cycles the next line gives, so that those are whole numbers
CYCLES_OF_TIMED_STEPS = {"avx512f": 8, "avx2": 14, "other": 24}[INSTRUCTIONS]

# A block tries sixteen cuts without sorting, so it pays for attributes with few values.
COUNTED_BLOCK_STEPS, COUNTED_BLOCK_STEPS_PER_RUN = 20, 6  # and one for each row
SUMMED_BLOCK_STEPS, SUMMED_BLOCK_STEPS_PER_RUN, SUMMED_BLOCK_STEPS_PER_ROW = 16, 4, 2
# What a block costs beside its steps: in a search of all attributes, and of one alone.
SHARED_BLOCK_SETUP, OWN_BLOCK_SETUP = 10, 40
NEEDED_BLOCKS, OF_EVERY_BLOCKS = 2, 3  # a node seldom tries every attribute

# Sixteen attributes side by side cost more for each row the larger the node, so small nodes gain.
SIDE_BY_SIDE_STEPS = 30
SIDE_BY_SIDE_STEPS_PER_PASS = 6  # for each row: one pass, and one more for every four further runs
SORTING_STEPS = ((0, 2), (8, 2), (16, 2), (32, 3), (64, 3), (128, 3))  # (above rows, more a row)


class SearchMethod(NamedTuple):
    """How one node's attributes are searched for their best splits."""

    in_lanes: bool  # sixteen attributes at once
    packing: bool  # else sorting by bits
    filtering: bool  # a faster way to pack
    most_cuts: int  # up to which an attribute's cuts get a lane each


@inlined
def cheapest_way(
    ranked: RankedRows, node: Node, totals: Totals, sums: Sums | None, tried: int
) -> SearchMethod:
    """Estimate the time of each method for a node that tries so many attributes, and pick one."""
    rows, runs, fold_rows = totals.rows, totals.runs, len(ranked.y)
    scan = SCAN_SETUP + SCAN_PER_ROW * rows + fold_rows // FOLD_ROWS_SCANNED_PER_CYCLE
    pack = PACK_SETUP + PACK_PER_VECTOR * fold_rows // WIDTH
    filtering = False
    if sums is None:
        if totals.weight > MAX_LANE_WEIGHT:
            return SearchMethod(False, False, False, -1)
        has_lists = len(node.list_lengths) > 0
        filtering = CAN_FILTER and has_lists and tried >= FEWEST_FILTERED_ATTRIBUTES
        filtered = FILTER_SETUP + fold_rows // FOLD_ROWS_FILTERED_PER_CYCLE
        pack = filtered if filtering else pack + rows
        pack += rows * (COUNT_STEPS_PER_ROW + runs) // COUNT_STEPS_PER_CYCLE
        block_steps = COUNTED_BLOCK_STEPS + COUNTED_BLOCK_STEPS_PER_RUN * runs + rows
        block = block_steps * CYCLES_OF_TIMED_STEPS // TIMED_STEPS
        row_steps = SIDE_BY_SIDE_STEPS_PER_PASS * (1 + ((runs + 1) >> 2))
        for above, more in SORTING_STEPS:
            row_steps += more * (rows > above)
        in_lanes = (SIDE_BY_SIDE_STEPS + rows * row_steps) * CYCLES_OF_TIMED_STEPS // TIMED_STEPS
        can_use_lanes = totals.weight <= MAX_SMALL_NODE_WEIGHT and runs <= MAX_RUNS
    else:
        per_row = SUM_PER_ROW_OF_ONE_RUN if runs == 1 else SUM_PER_ROW_OF_SEVERAL_RUNS
        pack += SUM_SETUP + per_row * rows
        block_steps = SUMMED_BLOCK_STEPS + SUMMED_BLOCK_STEPS_PER_RUN * runs
        block_steps += SUMMED_BLOCK_STEPS_PER_ROW * rows
        block = block_steps * CYCLES_OF_TIMED_STEPS // TIMED_STEPS
        in_lanes, can_use_lanes = rows * block, True  # each row's value is tried as the cut
    packing = pack < scan and fold_rows <= MAX_PACKED_ROWS
    sort = pack if packing else scan
    blocks = (len(ranked.cut_counts) + WIDTH - 1) // WIDTH
    others = tried * sort
    if ranked.all_have_lanes:
        every_cut = (len(ranked.lanes) - blocks) * (block + SHARED_BLOCK_SETUP)
        others = min(others, every_cut * NEEDED_BLOCKS // OF_EVERY_BLOCKS)
    is_cheapest = can_use_lanes and min(blocks, tried) * in_lanes < others
    return SearchMethod(
        is_cheapest,
        packing,
        filtering and packing and not is_cheapest,
        int(WIDTH * sort / (block + OWN_BLOCK_SETUP)),
    )
