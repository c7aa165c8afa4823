"""What becomes of a branch: a leaf that votes, or two children on the stack."""

from typing import Any

import numpy as np

from study.core.dataset import Array
from study.learners.compiled.jit import inlined
from study.learners.compiled.lanes import pointer
from study.learners.forest.best_split import IN_GOES_LEFT
from study.learners.forest.random_draws import derive_seed
from study.learners.forest.working_memory import Branch, Node, RankedRows, Sums, Work

FIELDS = len(Branch._fields)


@inlined
def push(work: Work, top: int, branch: Branch) -> int:
    """Put a branch on the stack, and give the new top.

    Unless trees are kept, a branch that no scored row reaches is dropped.
    """
    entry = pointer(work.stack, top * FIELDS)
    entry[0], entry[1], entry[2], entry[3], entry[4] = branch[:5]
    entry[5], entry[6], entry[7], entry[8] = branch[5:]
    return top + ((branch.scored > 0) | work.keeps)


@inlined
def pop(work: Work, top: int) -> Branch:
    """Read the branch at this place of the stack."""
    entry = pointer(work.stack, top * FIELDS)
    rows = entry[0], entry[1], entry[2], entry[3]
    return Branch(*rows, entry[4], entry[5], entry[6], entry[7], entry[8])


@inlined
def _add_votes(work: Work, branch: Branch, first_nodesize: int, column: int, amount: Any) -> None:
    _, mtries, rows, columns = work.votes.shape
    scored = pointer(work.scored, 0)
    for s in range(first_nodesize, branch.nodesizes):
        begin = pointer(work.votes, (s * mtries + branch.first_mtry) * rows * columns + column)
        end = pointer(work.votes, (s * mtries + branch.last_mtry + 1) * rows * columns + column)
        for i in range(branch.scored):
            begin[scored[i] * columns] += amount
            end[scored[i] * columns] -= amount


@inlined
def end_in_leaf(
    work: Work, sums: Sums | None, branch: Branch, first_nodesize: int, answer: float
) -> None:
    """Make the branch a leaf, which votes for its scored rows under the nodesizes from this one.

    In regression the votes are a sum and a count.
    """
    if work.keeps:
        work.kept.attribute[branch.place], work.kept.value[branch.place] = -1, answer
    column = int(answer)
    if sums is not None:  # noqa: SIM102 (numba prunes only a test that stands alone)
        if sums.is_regression:
            _add_votes(work, branch, first_nodesize, 0, answer)
            column = 1
    _add_votes(work, branch, first_nodesize, column, 1)


@inlined
def _divide_by_cut(
    ranked: RankedRows,
    node: Node,
    work: Work,
    cut_shares: Array | None,
    at: Branch,
    attribute: int,
    cut: int,
) -> tuple[int, int, float]:
    """Divide a node's training rows and its scored rows between its children, by a cut.

    Left rows go forwards and right rows backwards, so classes stay in runs.

    Gives the numbers of left training rows and of left scored rows, and the threshold.
    """
    codes, target = pointer(ranked.codes, attribute * len(ranked.y)), pointer(work.pool, at.start)
    left, gap = 0, np.uint64(1 << 62)
    for i in range(at.rows):
        row = node.rows[i]
        target[left] = target[at.rows - 1 - i + left] = row
        beyond: Any = np.int64(codes[row]) - cut - 1
        left += beyond < 0
        gap = min(gap, np.uint64(beyond))  # a left row's wraps round to a huge number
    if cut_shares is None:
        from_cut = pointer(ranked.values, attribute * len(ranked.y) + cut)
        low, high = from_cut[0], from_cut[np.int64(gap) + 1]
        threshold = low / 2 + high / 2
        threshold = threshold if threshold < high else low  # neighbours have nothing between them
    else:
        threshold = ranked.values[attribute, 0] + (cut + 0.5) * ranked.values[attribute, 1]
    values = pointer(work.scored_values, attribute * len(work.scored))
    target, scored_left = pointer(work.scored_pool, at.scored_start), 0
    for i in range(at.scored):
        row = work.scored[i]
        target[scored_left] = target[at.scored - 1 - i + scored_left] = row
        scored_left += values[row] <= threshold
    return left, scored_left, threshold


@inlined
def _divide_by_set(
    ranked: RankedRows, node: Node, work: Work, at: Branch, attribute: int, cut: int
) -> tuple[int, int, float]:
    """As `_divide_by_cut`, but last comes where the set is kept."""
    levels, goes_left = (
        ranked.levels[attribute],
        pointer(node.goes_left, ranked.first_level[attribute]),
    )
    if cut != IN_GOES_LEFT:
        for level in range(levels):
            goes_left[level] = (cut + 1) >> level & 1
    codes, target = pointer(ranked.codes, attribute * len(ranked.y)), pointer(work.pool, at.start)
    left = 0
    for i in range(at.rows):
        row = node.rows[i]
        target[left] = target[at.rows - 1 - i + left] = row
        left += goes_left[codes[row]] > 0
    values = pointer(work.scored_values, attribute * len(work.scored))
    target, scored_left = pointer(work.scored_pool, at.scored_start), 0
    for i in range(at.scored):
        row = work.scored[i]
        target[scored_left] = target[at.scored - 1 - i + scored_left] = row
        scored_left += values[row] < levels and goes_left[int(values[row])] > 0
    first = work.used[1]
    if work.keeps:
        for level in range(levels):
            work.kept.sets[first + (level >> 3)] |= goes_left[level] << (level & 7)
        work.used[1] += (levels + 7) >> 3
    return left, scored_left, float(first)


@inlined
def fork(
    ranked: RankedRows,
    node: Node,
    work: Work,
    cut_shares: Array | None,
    top: int,
    at: Branch,
    attribute: int,
    cut: int,
) -> int:
    """Apply a split and push both children. `at` says where in the pools they go."""
    if ranked.levels[attribute]:
        left, scored_left, value = _divide_by_set(ranked, node, work, at, attribute, cut)
    else:
        left, scored_left, value = _divide_by_cut(
            ranked, node, work, cut_shares, at, attribute, cut
        )
    child = work.used[0]
    if work.keeps:
        work.kept.attribute[at.place], work.kept.value[at.place] = attribute, value
        work.kept.child[at.place] = child - at.place
        work.used[0] += 2
    reach, seed = (at.first_mtry, at.last_mtry, at.nodesizes), derive_seed(at.seed, -2 - attribute)
    first = at.start, left, at.scored_start, scored_left
    top = push(work, top, Branch(*first, *reach, seed, child))
    second = at.start + left, at.rows - left, at.scored_start + scored_left, at.scored - scored_left
    return push(work, top, Branch(*second, *reach, derive_seed(seed, -1), child + 1))
