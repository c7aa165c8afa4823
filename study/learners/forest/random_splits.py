"""The splits of Extra Trees: one cut an attribute, drawn evenly between its ends in the node."""

import numpy as np

from study.core.dataset import Array
from study.learners.compiled.jit import inlined
from study.learners.compiled.lanes import WIDTH, convert, larger, load, pointer, smaller, store
from study.learners.forest.gini import count_cuts
from study.learners.forest.random_draws import derive_seed, draw_below
from study.learners.forest.weighted_splits import sum_cuts
from study.learners.forest.working_memory import Node, RankedRows, Sums, SumTotals, Totals

CUT_SHARES = 2**13  # numbers from 0 to 1, of which a node takes sixteen from a random place


def draw_cut_shares(seed: int) -> Array:
    """Draw the numbers that say how far along an attribute's range each random cut lies."""
    return np.random.default_rng(seed).random(CUT_SHARES + WIDTH)


@inlined
def random_split(
    ranked: RankedRows,
    node: Node,
    totals: Totals,
    sums: Sums | None,
    whole: SumTotals,
    cut_shares: Array,
    attribute: int,
    seed: int,
) -> tuple[float, int]:
    """Cut the attribute at random, and give the purity and the code of that cut.

    The purity is not above 0 if the attribute is constant.
    """
    number = attribute >> 4
    if not pointer(node.block_done, number)[0]:
        pointer(node.block_done, number)[0] = True
        block, rows = pointer(ranked.lanes, number * len(ranked.y) * WIDTH), pointer(node.rows, 0)
        low = high = load(block, rows[0] * WIDTH)
        for i in range(1, totals.rows):
            codes = load(block, rows[i] * WIDTH)
            low, high = smaller(low, codes), larger(high, codes)
        shares = load(pointer(cut_shares, 0), draw_below(derive_seed(seed, number), CUT_SHARES))
        span = convert(high, np.float64) - convert(low, np.float64)
        cuts = low + convert(shares * span, np.int32)
        if sums is None:
            purities = count_cuts(node, totals, block, cuts)
        else:
            purities = convert(sum_cuts(node, totals, sums, whole, block, cuts), np.float64)
        store(pointer(node.purities, 0), number * WIDTH, purities)
        store(pointer(node.best_cuts, 0), number * WIDTH, cuts)
    return pointer(node.purities, attribute)[0], pointer(node.best_cuts, attribute)[0]
