"""An attribute's best split in a node, by the way that `cheapest_way` chose."""

import numpy as np

from study.learners.compiled.jit import inlined
from study.learners.compiled.lanes import (
    WIDTH,
    lane_numbers,
    larger,
    largest,
    load,
    pointer,
    splat,
    where,
)
from study.learners.forest.category_splits import split_by_sets
from study.learners.forest.cheapest_way import SearchMethod
from study.learners.forest.gini import count_block
from study.learners.forest.small_node_splits import split_side_by_side
from study.learners.forest.sorted_splits import split_by_packing, split_by_scan
from study.learners.forest.weighted_splits import sum_block, sum_by_rows, sum_by_scan
from study.learners.forest.working_memory import (
    MAX_SMALL_NODE_WEIGHT,
    Node,
    RankedRows,
    Sums,
    SumTotals,
    Totals,
)

IN_GOES_LEFT = -1  # in place of a cut: the split's set of levels is written out
IN_LANES = -2  # the cut is looked up once the attribute has won


@inlined
def _best_lane(
    ranked: RankedRows,
    node: Node,
    totals: Totals,
    sums: Sums | None,
    whole: SumTotals,
    attribute: int,
) -> float:
    """Give the best purity of an attribute whose every cut, or set of levels, has a lane."""
    first, count = (
        pointer(ranked.first_lane, attribute)[0],
        pointer(ranked.cut_counts, attribute)[0],
    )
    for number in range(first >> 4, (first + count + WIDTH - 1) >> 4):
        if not pointer(node.block_done, number)[0]:
            pointer(node.block_done, number)[0] = True
            if sums is None:
                count_block(ranked, node, totals, number)
            else:
                sum_block(ranked, node, totals, sums, whole, number)
    purities, best_purities = pointer(node.purities, first), splat(0.0)
    for at in range(0, count, WIDTH):
        own = where(lane_numbers() <= count - 1 - at, load(purities, at), 0.0)
        best_purities = larger(own, best_purities)  # never the NaN of no split
    return largest(best_purities)


@inlined
def first_best_lane(ranked: RankedRows, node: Node, attribute: int) -> int:
    """Give the number of the attribute's best cut among its lanes, and the lowest if some tie."""
    purities, count = (
        pointer(node.purities, ranked.first_lane[attribute]),
        ranked.cut_counts[attribute],
    )
    best, best_cut = 0.0, 0
    for cut in range(count):
        better = purities[cut] > best  # never for the NaN of no split
        best_cut = cut if better else best_cut
        best = purities[cut] if better else best
    return best_cut


@inlined
def _best_set(
    ranked: RankedRows,
    node: Node,
    totals: Totals,
    sums: Sums | None,
    whole: SumTotals,
    attribute: int,
    seed: int,
) -> float:
    if sums is None:
        weights = pointer(node.weights, 0)
        purity = max(split_by_sets(ranked, node, totals, attribute, weights, weights, seed), 0.0)
        return float(np.float32(purity)) if totals.weight <= MAX_SMALL_NODE_WEIGHT else purity
    masses, values = pointer(sums.masses, 0), pointer(sums.values, 0)
    gain = split_by_sets(ranked, node, totals, attribute, masses, values, seed)
    return float(np.float32(whole.offset + whole.scale * gain)) if gain >= 0 else 0.0


@inlined
def best_split(
    ranked: RankedRows,
    node: Node,
    totals: Totals,
    sums: Sums | None,
    whole: SumTotals,
    method: SearchMethod,
    attribute: int,
    to_beat: float,
    seed: int,
) -> tuple[float, int]:
    """Find an attribute's best split in the node, and give its purity and its cut.

    The purity is 0 if the attribute is constant. The cut is a code, `IN_LANES` or `IN_GOES_LEFT`.
    """
    is_ordered = not pointer(ranked.levels, attribute)[0]
    if method.in_lanes and is_ordered:
        number = attribute >> 4
        if not pointer(node.block_done, number)[0]:
            pointer(node.block_done, number)[0] = True
            if sums is None:
                split_side_by_side(ranked, node, totals, number)
            else:
                sum_by_rows(ranked, node, totals, sums, whole, number)
        return pointer(node.purities, attribute)[0], pointer(node.best_cuts, attribute)[0]
    # Sets that tie can differ from way to way, so here the way must not depend on the processor.
    most_cuts = method.most_cuts if is_ordered or method.most_cuts < 0 else len(ranked.lane_cuts)
    if pointer(ranked.first_lane, attribute)[0] and ranked.cut_counts[attribute] <= most_cuts:
        return _best_lane(ranked, node, totals, sums, whole, attribute), IN_LANES
    if not is_ordered:
        return _best_set(ranked, node, totals, sums, whole, attribute, seed), IN_GOES_LEFT
    if sums is not None:
        return sum_by_scan(ranked, node, totals, sums, whole, attribute, method.packing, to_beat)
    if method.packing:
        return split_by_packing(ranked, node, totals, attribute, method.filtering, to_beat)
    return split_by_scan(ranked, node, totals, attribute, to_beat)
