"""The trees of every mtry and nodesize, grown in one recursion.

Each node draws one order of the attributes, and under mtry = m splits on the best of the first m.
So a branch carries a range of mtry values, and forks only where a later attribute beats the best so
far. A larger nodesize is the same tree cut short. Only branches that scored rows reach are grown.
Every draw is seeded by tree and node, so a row's votes do not depend on the other scored rows.
"""

from typing import Any, NamedTuple

import numpy as np

from study.learners.compiled.jit import helper, inlined, kernel
from study.learners.compiled.lanes import pointer
from study.learners.forest.best_split import best_split, cheapest_way
from study.learners.forest.splits import (
    Node,
    Table,
    Totals,
)
from study.model.dataset import Array

GOLDEN = np.uint64(0x9E3779B97F4A7C15)


class Branch(NamedTuple):
    """A node waiting on the stack. Its training and scored rows lie in the two pools."""

    start: int
    rows: int
    scored_start: int
    scored: int
    mtry_from: int
    mtry_to: int
    nodesizes: int  # how many of the rising nodesizes let the tree get this far
    seed: int


class Work(NamedTuple):
    scored_values: Array  # [attribute, scored row]
    nodesizes: Array
    first_mtry: int
    votes: Array  # [nodesize, mtry, scored row, class], as differences along mtry
    drawn: Array  # [row]: its weight in this tree's bootstrap
    stack: Array
    pool: Array
    scored_pool: Array
    scored: Array
    order: Array
    identity: Array


@inlined
def _mix(seed: int) -> np.uint64:
    """SplitMix64 (Steele, Lea and Flood, 2014)."""
    z = np.uint64(seed)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return z ^ (z >> np.uint64(31))


@inlined
def _derive(seed: int, purpose: int) -> int:
    return np.int64(_mix(np.uint64(seed) + GOLDEN * np.uint64(purpose + 1)))  # type: ignore


@inlined
def _below(seed: int, draw: int, limit: int) -> int:
    high_bits = np.uint64(_derive(seed, draw)) >> np.uint64(32)
    return np.int64((high_bits * np.uint64(limit)) >> np.uint64(32))  # type: ignore


@inlined
def _push(work: Work, top: int, branch: Branch) -> int:
    entry = pointer(work.stack, top * 8)
    entry[0], entry[1], entry[2], entry[3], entry[4], entry[5], entry[6], entry[7] = branch
    return top + (branch.scored > 0)


@inlined
def _pop(work: Work, top: int) -> Branch:
    entry = pointer(work.stack, top * 8)
    return Branch(entry[0], entry[1], entry[2], entry[3], entry[4], entry[5], entry[6], entry[7])


@inlined
def _vote(work: Work, branch: Branch, first_nodesize: int, label: int) -> None:
    _, mtries, rows, classes = work.votes.shape
    scored = pointer(work.scored_pool, branch.scored_start)
    for s in range(first_nodesize, branch.nodesizes):
        offset = s * mtries - work.first_mtry
        begin = pointer(work.votes, (offset + branch.mtry_from) * rows * classes + label)
        end = pointer(work.votes, (offset + branch.mtry_to + 1) * rows * classes + label)
        for i in range(branch.scored):
            begin[scored[i] * classes] += 1
            end[scored[i] * classes] -= 1


@inlined
def _open(table: Table, node: Node, work: Work, branch: Branch) -> tuple[Totals, int]:
    """Copy the branch's rows into `node`. Gives their totals and their most common class."""
    rows = pointer(work.pool, branch.start)
    run_ends, run_weights = pointer(node.run_ends, 0), pointer(node.run_weights, 0)
    run, run_weight, last_label = 0, 0, table.y[rows[0]]
    for i in range(branch.rows):
        row = rows[i]
        label, weight = table.y[row], work.drawn[row]
        same = label == last_label
        run += not same
        run_weight = run_weight * same + weight
        run_ends[run], run_weights[run], last_label = i + 1, run_weight, label
        node.rows[i], node.weights[i], node.tags[i] = row, weight, (run << 8) + weight
    weight = squares = leader = 0
    classes = work.votes.shape[3]
    for r in range(run + 1):
        weight += run_weights[r]
        squares += run_weights[r] * run_weights[r]
        leader = max(leader, (run_weights[r] + 1) * classes - 1 - table.y[rows[run_ends[r] - 1]])
    return Totals(branch.rows, run + 1, weight, squares), classes - 1 - leader % classes


@inlined
def _divide_rows(
    table: Table, node: Node, out: Array, start: int, rows: int, attribute: int, cut: int
) -> tuple[int, float]:
    """Left rows go forwards and right rows backwards, so classes stay in runs.

    Gives the number of left rows, and the threshold.
    """
    codes, target = pointer(table.codes, attribute * len(table.y)), pointer(out, start)
    left, gap = 0, np.uint64(1 << 62)
    for i in range(rows):
        row = node.rows[i]
        target[left] = target[rows - 1 - i + left] = row
        beyond: Any = np.int64(codes[row]) - cut - 1
        left += beyond < 0
        gap = min(gap, np.uint64(beyond))  # a left row's wraps round to a huge number
    at = attribute * len(table.y) + cut
    return left, pointer(table.highest, at)[0] / 2 + pointer(table.lowest, at + 1)[gap] / 2


@inlined
def _fork(
    table: Table, node: Node, work: Work, top: int, at: Branch, attribute: int, cut: int
) -> int:
    """Apply a split and push both children. `at` says where in the pools they go."""
    left, threshold = _divide_rows(table, node, work.pool, at.start, at.rows, attribute, cut)
    values = pointer(work.scored_values, attribute * len(work.scored))
    target = pointer(work.scored_pool, at.scored_start)
    scored_left = 0
    for i in range(at.scored):
        row = work.scored[i]
        target[scored_left] = target[at.scored - 1 - i + scored_left] = row
        scored_left += values[row] <= threshold
    reach = (at.mtry_from, at.mtry_to, at.nodesizes)
    seed = _derive(at.seed, -2 - attribute)
    top = _push(work, top, Branch(at.start, left, at.scored_start, scored_left, *reach, seed))
    right = (
        at.start + left,
        at.rows - left,
        at.scored_start + scored_left,
        at.scored - scored_left,
    )
    return _push(work, top, Branch(*right, *reach, _derive(seed, -1)))


@inlined
def _split(table: Table, node: Node, work: Work, top: int, branch: Branch, totals: Totals) -> int:
    """Push the children for each part of the mtry range. Gives -1 if no attribute can split."""
    start, rows, scored_start, scored, mtry_from, mtry_to, nodesizes, seed = branch
    attributes, order = len(work.order), pointer(work.order, 0)
    for a in range(attributes):
        order[a] = work.identity[a]
    for i in range(scored):
        work.scored[i] = pointer(work.scored_pool, scored_start)[i]
    for b in range(len(node.block_done)):
        node.block_done[b] = False
    way = cheapest_way(table, totals, mtry_to)
    best, best_attribute, best_cut = 0.0, -1, 0
    for j in range(attributes + 1):
        # Nothing beats two pure children. Past mtry, drawing goes on only while nothing splits.
        last = j == attributes or best == totals.weight or (j >= mtry_to and best > 0)
        purity, attribute, cut = np.inf, 0, 0
        if not last:
            pick = j + _below(seed, j, attributes - j)
            attribute, order[pick] = order[pick], order[j]
            purity, cut = best_split(table, node, totals, way, attribute, best)
        if purity > best:
            if best > 0 and (last or j >= mtry_from):
                served = mtry_to if last else j
                at = Branch(start, rows, scored_start, scored, mtry_from, served, nodesizes, seed)
                top = _fork(table, node, work, top, at, best_attribute, best_cut)
                start, scored_start, mtry_from = start + rows, scored_start + scored, j + 1
            if last:
                break
            best, best_attribute, best_cut = purity, attribute, cut
    return top if best > 0 else -1


@helper
def _grow(table: Table, node: Node, work: Work, root: Branch) -> None:
    top = _push(work, 0, root)
    while top:
        top -= 1
        branch = _pop(work, top)
        rows = pointer(work.pool, branch.start)
        if table.y[rows[0]] == table.y[rows[branch.rows - 1]]:
            _vote(work, branch, 0, table.y[rows[0]])
            continue
        totals, label = _open(table, node, work, branch)
        going_on = 0
        for s in range(branch.nodesizes):
            going_on += work.nodesizes[s] < branch.rows
        _vote(work, branch, going_on, label)
        if going_on:
            branch = Branch(*branch[:6], going_on, branch.seed)  # type: ignore[call-arg]
            pushed = _split(table, node, work, top, branch, totals)
            if pushed < 0:
                _vote(work, branch, 0, label)
            top = max(top, pushed)


@kernel
def add_trees(table: Table, node: Node, work: Work, seeds: Array, out_of_bag: bool) -> None:
    """Add one tree a seed to the votes. With `out_of_bag` the scored rows are the training rows."""
    count = len(work.drawn)
    for seed in seeds:
        for row in range(count):
            work.drawn[row] = 0
        for draw in range(count):
            pointer(work.drawn, 0)[_below(seed, draw, count)] += 1
        rows = scored = 0
        for row in range(count):
            work.pool[rows] = row
            rows += work.drawn[row] > 0
        for row in range(len(work.scored)):
            work.scored_pool[scored] = row
            scored += not out_of_bag or work.drawn[row] == 0
        reach = (work.first_mtry, work.first_mtry + work.votes.shape[1] - 2, len(work.nodesizes))
        _grow(table, node, work, Branch(0, rows, 0, scored, *reach, _derive(seed, -1)))
