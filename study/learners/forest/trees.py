"""The trees of every mtry and nodesize, grown in one recursion.

Each node draws one order of the attributes, and under mtry = m splits on the best of the first m.
So a branch carries a range of mtry values, and forks only where a later attribute beats the best so
far. A larger nodesize is the same tree cut short. Only branches that scored rows reach are grown.
Every draw is seeded by tree and node, so a row's votes do not depend on the other scored rows, nor
on the rest of the grid, nor on whether the tree is kept.
"""

from typing import Any

import numpy as np

from study.core.dataset import Array
from study.learners.compiled.jit import helper, inlined, kernel
from study.learners.compiled.lanes import pointer
from study.learners.forest.best_split import IN_LANES, best_split, first_best_lane
from study.learners.forest.branches import end_in_leaf, fork, pop, push
from study.learners.forest.cheapest_way import cheapest_way
from study.learners.forest.presorted_rows import mark_rows
from study.learners.forest.random_draws import derive_seed, draw_below, next_draw
from study.learners.forest.random_splits import random_split
from study.learners.forest.weighted_splits import start_sums
from study.learners.forest.working_memory import (
    MAX_DRAWS,
    Branch,
    Node,
    RankedRows,
    Sums,
    SumTotals,
    Totals,
    Work,
)


@inlined
def _load_node(ranked: RankedRows, node: Node, work: Work, branch: Branch) -> Totals:
    """Copy the branch's rows into `node`."""
    rows = pointer(work.pool, branch.start)
    run_ends, run_weights = pointer(node.run_ends, 0), pointer(node.run_weights, 0)
    run, run_weight, last_label = 0, 0, ranked.y[rows[0]]
    for i in range(branch.rows):
        row = rows[i]
        label, weight = ranked.y[row], node.drawn[row]
        same = label == last_label
        run += not same
        run_weight = run_weight * same + weight
        run_ends[run], run_weights[run], last_label = i + 1, run_weight, label
        node.rows[i], node.weights[i], node.tags[i] = row, weight, (run << 4) + weight
    weight = squares = 0
    for r in range(run + 1):
        weight += run_weights[r]
        squares += run_weights[r] * run_weights[r]
    return Totals(branch.rows, run + 1, weight, squares)


@inlined
def _answer(
    ranked: RankedRows, node: Node, totals: Totals, sums: Sums | None, mean: float, seed: int
) -> float:
    """Give what the node says as a leaf: its mean, or its heaviest class with ties drawn."""
    if sums is not None:  # noqa: SIM102 (numba prunes only a test that stands alone)
        if sums.is_regression:
            return mean
    best, best_draw, answer = -1.0, 0, 0
    for run in range(totals.runs):
        weight = float(node.run_weights[run])
        if sums is not None:
            weight = float(np.float32(sums.run_sums[run]))
        label = ranked.y[node.rows[node.run_ends[run] - 1]]
        draw = derive_seed(~seed, label)
        if weight > best or (weight == best and draw > best_draw):
            best, best_draw, answer = weight, draw, label
    return float(answer)


@inlined
def _split(
    ranked: RankedRows,
    node: Node,
    work: Work,
    sums: Sums | None,
    cut_shares: Array | None,
    top: int,
    branch: Branch,
    totals: Totals,
    whole: SumTotals,
) -> tuple[int, int]:
    """Push the children for each part of the mtry range.

    Also gives the last mtry under which every candidate is constant, so that the node is a leaf.
    """
    start, rows, scored_start, scored, first, last, nodesizes, seed, place = branch
    attributes, order, picks = len(work.order), pointer(work.order, 0), pointer(work.picks, 0)
    mtries = pointer(work.mtries, 0)
    for b in range(len(node.block_done)):
        node.block_done[b] = False
    if cut_shares is None:
        method = cheapest_way(ranked, node, totals, sums, mtries[last])
        if method.filtering:
            mark_rows(ranked, node, totals)
    perfect = float(totals.weight) if sums is None else whole.offset + 1  # both children are pure
    best, best_attribute, best_cut = 0.0, -1, 0
    held, held_cut, last_leaf = -1, 0, first - 1  # the split of the mtry values from `first` on
    state, tried, fewest, m = seed, 0, 0, first
    while True:
        while m <= last and tried < max(mtries[m], fewest) and best < perfect:
            state = next_draw(state)
            pick = tried + draw_below(state, attributes - tried)
            attribute: Any = np.int64(order[pick])
            order[pick], picks[tried] = order[tried], pick
            if cut_shares is None:
                purity, cut = best_split(
                    ranked, node, totals, sums, whole, method, attribute, best, seed
                )
            else:
                purity, cut = random_split(
                    ranked, node, totals, sums, whole, cut_shares, attribute, seed
                )
                if not (best > 0 or purity > 0):  # as in scikit-learn, go on until one can be cut
                    fewest = min(tried + 2, attributes)
            is_better = purity > best
            best_attribute = attribute if is_better else best_attribute
            best_cut = cut if is_better else best_cut
            best = purity if is_better else best
            tried += 1
        if held >= 0 and (best_attribute != held or m > last):
            at = Branch(start, rows, scored_start, scored, first, m - 1, nodesizes, seed, place)
            cut = first_best_lane(ranked, node, held) if held_cut == IN_LANES else held_cut
            top = fork(ranked, node, work, cut_shares, top, at, held, cut)
            start, scored_start, first = start + rows, scored_start + scored, m
        if m > last:
            break
        if best_attribute < 0:
            last_leaf, first = m, m + 1
        held, held_cut = best_attribute, best_cut
        m = last + 1 if best >= perfect else m + 1
    for i in range(tried):
        order[picks[i]] = picks[i]
    if work.keeps and held >= 0:
        if sums is None:
            work.importance[held] += best - totals.squares / totals.weight
        else:
            work.importance[held] += (
                best - whole.offset
            ) / whole.scale - whole.squares / whole.mass
    return top, last_leaf


@helper
def _grow(
    ranked: RankedRows,
    node: Node,
    work: Work,
    sums: Sums | None,
    cut_shares: Array | None,
    root: Branch,
) -> None:
    """Grow one tree from its root, taking branches off the stack until none is left."""
    is_regression = False
    if sums is not None:
        is_regression = sums.is_regression
    top = push(work, 0, root)
    while top:
        top -= 1
        branch = pop(work, top)
        for i in range(branch.scored):
            work.scored[i] = pointer(work.scored_pool, branch.scored_start)[i]
        rows = pointer(work.pool, branch.start)
        if ranked.y[rows[0]] == ranked.y[rows[branch.rows - 1]] and not is_regression:
            end_in_leaf(work, sums, branch, 0, float(ranked.y[rows[0]]))
            continue
        totals = _load_node(ranked, node, work, branch)
        whole, mean = SumTotals(0.0, 0.0, 0.0, 1.0), 0.0
        if sums is not None:
            whole, mean = start_sums(node, totals, sums)
        # As in R, nodesize counts a row's copies in regression, and distinct rows with classes.
        size, continuing = totals.weight if is_regression else totals.rows, 0
        for s in range(branch.nodesizes if whole.scale else 0):
            continuing += work.nodesizes[s] < size
        if continuing < branch.nodesizes:
            answer = _answer(ranked, node, totals, sums, mean, branch.seed)
            end_in_leaf(work, sums, branch, continuing, answer)
        if continuing:
            branch = Branch(*branch[:6], continuing, *branch[7:])  # type: ignore[call-arg]
            top, last_leaf = _split(
                ranked, node, work, sums, cut_shares, top, branch, totals, whole
            )
            if last_leaf >= branch.first_mtry:
                leaf = Branch(*branch[:5], last_leaf, *branch[6:])
                end_in_leaf(
                    work, sums, leaf, 0, _answer(ranked, node, totals, sums, mean, leaf.seed)
                )


@inlined
def draw_bootstrap(seed: int, drawn: Array) -> None:
    """Fill `drawn` with how often this seed's bootstrap sample draws each row."""
    for row in range(len(drawn)):
        drawn[row] = 0
    for draw in range(len(drawn)):
        count = pointer(drawn, draw_below(derive_seed(seed, draw), len(drawn)))
        count[0] = min(count[0] + 1, MAX_DRAWS)


@kernel
def add_trees(
    ranked: RankedRows,
    node: Node,
    work: Work,
    sums: Sums | None,
    cut_shares: Array | None,
    seeds: Array,
    out_of_bag: bool,
) -> int:
    """Add one tree a seed to the votes. With `out_of_bag` the scored rows are the training rows.

    With `cut_shares` they are Extra Trees, which cut at random and each take all rows.
    Gives the number grown, which is smaller if the room for kept trees ran out.
    """
    count = len(node.drawn)
    for tree, seed in enumerate(seeds):
        place = work.used[0]
        if work.keeps:
            if place + 2 * count > len(work.kept.value):
                return tree
            work.kept.roots[tree], work.used[0] = place, place + 1
        if cut_shares is None:
            draw_bootstrap(seed, node.drawn)
        for attribute in range(len(node.list_lengths)):
            node.list_lengths[attribute] = 0
        rows = scored = 0
        for row in range(count):
            work.pool[rows] = row
            rows += node.drawn[row] > 0
        for row in range(len(work.scored)):
            work.scored_pool[scored] = row
            scored += not out_of_bag or node.drawn[row] == 0
        reach = (0, len(work.mtries) - 1, len(work.nodesizes))
        _grow(
            ranked,
            node,
            work,
            sums,
            cut_shares,
            Branch(0, rows, 0, scored, *reach, derive_seed(seed, -1), place),
        )
    return len(seeds)
