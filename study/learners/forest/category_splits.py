"""The best split of a categorical attribute, which may send any set of its levels to the left.

With two classes, and in regression, the best set is a cut of the levels in the order of their
means (Breiman et al., 1984). With more classes every set is tried, up to ten levels in the node,
and above that 512 random ones, as in R's randomForest.
"""

from typing import Any

import numpy as np

from study.learners.compiled.jit import inlined
from study.learners.compiled.lanes import count_bits, pointer
from study.learners.forest.random_draws import derive_seed, next_draw
from study.learners.forest.working_memory import Node, RankedRows, Totals

# Both are R's values, and change results.
MOST_EXHAUSTIVE = 10
SAMPLED_SETS = 512


@inlined
def _tabulate(
    ranked: RankedRows, node: Node, totals: Totals, attribute: int, masses: Any, values: Any
) -> int:
    """Each level's sum for each run, and then its mass. Gives the number of levels that occur."""
    width, by_level = totals.runs + 1, pointer(node.level_sums, 0)
    codes, rows = pointer(ranked.codes, attribute * len(ranked.y)), pointer(node.rows, 0)
    for at in range(ranked.levels[attribute] * width):
        by_level[at] = 0.0
    i = 0
    for run in range(totals.runs):
        while i < node.run_ends[run]:
            first = np.int64(codes[rows[i]]) * width
            by_level[first + run] += values[i]
            by_level[first + totals.runs] += masses[i]
            i += 1
    seen, whole = 0, pointer(node.set_sums, width)
    for k in range(width):
        whole[k] = node.set_sums[k] = 0.0
    for level in range(ranked.levels[attribute]):
        node.seen_levels[seen] = level
        seen += by_level[level * width + totals.runs] > 0
        for k in range(width):
            whole[k] += by_level[level * width + k]
    return seen


@inlined
def _move(node: Node, runs: int, level: int, sign: float) -> float:
    """Move a level to the left, or with a sign of -1 back. Gives the split's purity."""
    left, whole = pointer(node.set_sums, 0), pointer(node.set_sums, runs + 1)
    moved = pointer(node.level_sums, level * (runs + 1))
    left_squares = right_squares = 0.0
    for run in range(runs):
        left[run] += sign * moved[run]
        left_squares += left[run] ** 2
        right_squares += (whole[run] - left[run]) ** 2
    left[runs] += sign * moved[runs]
    mass, other = left[runs], whole[runs] - left[runs]
    return (left_squares * other + right_squares * mass) / (mass * other)


@inlined
def _by_means(node: Node, runs: int, seen: int, goes_left: Any) -> float:
    """Find the best set among the cuts of the levels in the order of their means."""
    levels, by_level = pointer(node.seen_levels, 0), pointer(node.level_sums, 0)
    means = pointer(node.set_sums, 2 * (runs + 1))
    for i in range(seen):  # an insertion sort
        level, j = levels[i], i
        mean = by_level[level * (runs + 1)] / by_level[level * (runs + 1) + runs]
        while j and means[j - 1] > mean:
            levels[j], means[j] = levels[j - 1], means[j - 1]
            j -= 1
        levels[j], means[j] = level, mean
    best, last = -1.0, 0
    for i in range(seen - 1):
        purity = _move(node, runs, levels[i], 1.0)
        if purity > best:
            best, last = purity, i
    for i in range(seen):
        goes_left[levels[i]] = i <= last
    return best


@inlined
def _every_set(node: Node, runs: int, seen: int, goes_left: Any) -> float:
    """Try every set of levels, in the order of a Gray code so that one level moves at a time."""
    best, best_set, current = -1.0, 0, 0
    for step in range(1, 1 << (seen - 1)):
        bit = count_bits(np.uint64((step & -step) - 1))
        current ^= 1 << bit
        purity = _move(node, runs, node.seen_levels[bit], 2.0 * (current >> bit & 1) - 1)
        if purity > best or (purity == best and current < best_set):
            best, best_set = purity, current
    for i in range(seen):
        goes_left[node.seen_levels[i]] = best_set >> i & 1
    return best


@inlined
def _random_sets(node: Node, runs: int, seen: int, goes_left: Any, seed: int) -> float:
    """Find the best of some random sets of levels."""
    left, by_level = pointer(node.set_sums, 0), pointer(node.level_sums, 0)
    best, best_seed = -1.0, seed
    for sample in range(SAMPLED_SETS):
        state, chosen = derive_seed(seed, sample), 0
        first_state = state
        for k in range(runs + 1):
            left[k] = 0.0
        for i in range(seen):
            state = next_draw(state)
            if state < 0:
                chosen += 1
                for k in range(runs + 1):
                    left[k] += by_level[node.seen_levels[i] * (runs + 1) + k]
        purity = _move(node, runs, np.int64(0), 0.0)
        if chosen > 0 and chosen < seen and purity > best:
            best, best_seed = purity, first_state
    for i in range(seen):
        best_seed = next_draw(best_seed)
        goes_left[node.seen_levels[i]] = best_seed < 0
    return best


@inlined
def split_by_sets(
    ranked: RankedRows,
    node: Node,
    totals: Totals,
    attribute: int,
    masses: Any,
    values: Any,
    seed: int,
) -> float:
    """Put the best set of levels in `node.goes_left`, and give its purity, or -1 for no split.

    A level that the node never saw goes with the last one that it did see, as in R. Of an attribute
    with more than ten levels, it goes to a random side.
    """
    seen = _tabulate(ranked, node, totals, attribute, masses, values)
    if seen < 2:
        return -1.0
    goes_left, last = (
        pointer(node.goes_left, ranked.first_level[attribute]),
        node.seen_levels[seen - 1],
    )
    seed = derive_seed(seed, attribute)
    if totals.runs <= 2:
        purity = _by_means(node, totals.runs, seen, goes_left)
    elif seen <= MOST_EXHAUSTIVE:
        purity = _every_set(node, totals.runs, seen, goes_left)
    else:
        purity = _random_sets(node, totals.runs, seen, goes_left, seed)
    flipped = goes_left[last]  # the last level always goes right
    for level in range(ranked.levels[attribute]):
        if node.level_sums[level * (totals.runs + 1) + totals.runs] > 0:
            goes_left[level] ^= flipped
        else:
            seed = next_draw(seed)
            goes_left[level] = ranked.levels[attribute] > MOST_EXHAUSTIVE and seed < 0
    return purity
