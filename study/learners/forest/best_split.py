"""How to look for a split. All give the same one, so these rough cycle counts only save time."""

from typing import NamedTuple

from study.learners.compiled.jit import inlined
from study.learners.compiled.lanes import INSTRUCTIONS, WIDTH
from study.learners.forest.scans import split_by_packing, split_by_scan
from study.learners.forest.splits import (
    MAX_LANE_WEIGHT,
    Node,
    Table,
    Totals,
    split_by_levels,
    split_by_rows,
)

# To pack sixteen places, and to count eight rows in sixteen lanes.
PACK_CYCLES, COUNT_CYCLES = {"avx512f": (2, 8), "avx2": (7, 13), "other": (24, 16)}[INSTRUCTIONS]
MAX_PACKED_ROWS, MAX_PACKED_CLASSES = 2**15, 256  # what fits the fields of a packed entry


class Way(NamedTuple):
    by_rows: bool
    packing: bool  # else scanning
    most_cuts: int  # up to which an attribute goes by its levels


@inlined
def cheapest_way(table: Table, totals: Totals, tried: int) -> Way:
    """For a node that tries up to this many attributes."""
    if totals.weight > MAX_LANE_WEIGHT:
        return Way(False, False, -1)
    scan = 10 * totals.rows + 100
    pack = PACK_CYCLES * len(table.y) // WIDTH + totals.rows * (4 + totals.runs) // 2 + 30
    packing = pack < scan and len(table.y) <= MAX_PACKED_ROWS and totals.runs <= MAX_PACKED_CLASSES
    sort = pack if packing else scan
    block = (totals.rows + 6 * totals.runs + 20) * COUNT_CYCLES // 8
    attributes = len(table.cut_counts)
    blocks = (attributes + WIDTH - 1) // WIDTH
    by_rows = min(blocks, tried) * totals.rows * block
    others = tried * sort
    if table.first_lane[attributes]:  # every attribute has lanes for its cuts
        others = min(others, (len(table.lanes) - blocks) * (block + 40))
    return Way(by_rows < others, packing, int(WIDTH * sort / (block + 40)))


@inlined
def best_split(
    table: Table, node: Node, totals: Totals, way: Way, attribute: int, to_beat: float
) -> tuple[float, int]:
    """The attribute's highest purity, and that cut's level."""
    if way.by_rows:
        return split_by_rows(table, node, totals, attribute)
    if table.first_lane[attribute] and table.cut_counts[attribute] <= way.most_cuts:
        return split_by_levels(table, node, totals, attribute)
    if way.packing:
        return split_by_packing(table, node, totals, attribute, to_beat)
    return split_by_scan(table, node, totals, attribute, to_beat)
