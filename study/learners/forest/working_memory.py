"""What the compiled forest works on. It allocates nothing, so all its memory is made here."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from study.core.dataset import Array
from study.learners.compiled.lanes import WIDTH, aligned_zeros, padded

# These trade time and memory. They are rough estimates, with no measurement on record.
MAX_CUTS = 128  # a lane for each cut saves sorting, but an attribute with more is always sorted
FEWEST_FILTERED_ROWS = 200  # in a smaller fold, a tree's own sorted lists do not repay their making
# So are these, but they can change results: they choose how a category is searched, and each way
# breaks a tie between sets of levels differently.
MAX_LANE_CELLS = 2**23  # 32 MB for the lanes of cuts and sets
MAX_LANE_LEVELS = 5  # of a category whose every set of levels gets a lane
MAX_MULTICLASS_LANE_LEVELS = 7  # more, since the other way then has to try every set too

# These follow from how numbers are stored.
MAX_SMALL_NODE_WEIGHT = 400  # up to here, single precision holds a purity's numerator exactly
MAX_SIDE_BY_SIDE = 512  # rows: the next power of two
MAX_FILTERED_ROWS, MAX_FILTERED_CLASSES = 2048, 64  # what fits an entry of `presorted_rows`
STEPS = 2**30  # between an attribute's ends, where cuts are random
MAX_DRAWS = 15  # of one row into one bootstrap sample, which chance passes once in 10^13 rows


class RankedRows(NamedTuple):
    """A fold's training rows, sorted by class. A number is replaced by its value's rank."""

    y: Array  # all 0 in regression
    codes: Array  # [attribute, row]
    positions: Array  # [attribute, row]: its place in that attribute's sorted order
    values: Array  # [attribute, code]
    levels: Array  # [attribute]: how many, if it is split by sets of levels, and else 0
    first_level: Array  # [attribute]: where its levels begin in `Node.goes_left`
    lanes: Array  # [block, row, lane]: first a lane an attribute, then a lane a cut or a set
    lane_cuts: Array  # [lane]
    first_lane: Array  # [attribute]: where its cuts' lanes begin, or 0 if it has none
    cut_counts: Array  # [attribute]: how many ways there are to split it
    all_have_lanes: bool


class Node(NamedTuple):
    """The node being split. Its rows come in runs of one class."""

    drawn: Array  # [row]: how often this tree's bootstrap drew it
    rows: Array
    weights: Array  # how often each was drawn
    tags: Array  # run * 16 + weight; with sums, its place from 1
    run_of_row: Array
    run_ends: Array
    run_weights: Array
    run_classes: Array
    left_weights: Array
    purities: Array  # [lane]
    best_cuts: Array  # [attribute lane]
    block_done: Array
    bits: Array
    bits_before: Array
    sorted_tags: Array
    sorted_codes: Array
    by_place: Array  # all zero between scans
    members: Array  # a bit for each of its rows
    drawn_lists: Array  # [attribute]: the tree's rows in its order, made when first needed
    list_lengths: Array
    carried: Array
    running: Array  # [left weight, left squares, overlap][sorted row]
    side_by_side: Array  # [sorted row, lane]
    partial_sums: Array  # [sorted row, left squares or overlap, lane]
    level_sums: Array  # [level, run], and after the runs the level's weight
    seen_levels: Array
    set_sums: Array
    goes_left: Array  # each categorical attribute's best set


class Sums(NamedTuple):
    """The weighted sums that take the place of class counts, in regression and under weights."""

    is_regression: bool
    targets: Array  # [row]: its target in regression, and else 1
    row_weights: Array
    masses: Array  # [node's row]: its weight times its draws
    values: Array  # [node's row]: its mass times its target, counted from the node's mean
    run_sums: Array
    left_sums: Array
    running: Array


class Totals(NamedTuple):
    """A node's distinct rows, its classes, its drawn rows, and its squared class counts' sum."""

    rows: int
    runs: int
    weight: int
    squares: int


class SumTotals(NamedTuple):
    """The totals of a node's weighted sums.

    A split's purity is offset + scale * (sum(left^2) / left mass + the same on the right).
    """

    mass: float
    squares: float
    offset: float
    scale: float


def rank_rows(X: Array, y: Array, categorical: Array) -> RankedRows:
    """Replace each value by its rank, and lay the rows out for the kernel."""
    rows, attributes = X.shape
    order = np.argsort(X.T, axis=1, kind="stable")
    ordered = np.take_along_axis(X.T, order, axis=1)
    ranks = np.zeros((attributes, rows), np.uint32)
    ranks[:, 1:] = (ordered[:, 1:] > ordered[:, :-1]).cumsum(axis=1)
    positions, values = np.empty((attributes, rows), np.uint32), np.zeros((attributes, rows))
    np.put_along_axis(positions, order, np.arange(rows, dtype=np.uint32), axis=1)
    np.put_along_axis(values, ranks, ordered, axis=1)
    codes = np.ascontiguousarray(np.take_along_axis(ranks, positions, axis=1))
    # Two levels can be cut in only one way, so they count as a number.
    levels = np.where(categorical & (ordered[:, -1] >= 2), ordered[:, -1] + 1, 0).astype(np.int64)
    codes[levels > 0] = X.T[levels > 0]
    most_levels = MAX_MULTICLASS_LANE_LEVELS if y.max() > 1 else MAX_LANE_LEVELS
    has_sets = (levels > 0) & (levels <= most_levels)
    cut_counts = np.where(levels > 0, MAX_CUTS + 1, ranks[:, -1].astype(np.int64))
    cut_counts[has_sets] = 2 ** (levels[has_sets] - 1) - 1
    lanes, lane_cuts, first_lane = _lay_out_lanes(codes, cut_counts, has_sets)
    return RankedRows(
        y=y.astype(np.int32),
        codes=codes,
        positions=positions,
        values=values,
        levels=levels,
        first_level=np.cumsum(levels) - levels,
        lanes=lanes,
        lane_cuts=lane_cuts,
        first_lane=first_lane,
        cut_counts=cut_counts,
        all_have_lanes=bool(first_lane[levels == 0].all()),
    )


def quantise_rows(X: Array, y: Array) -> RankedRows:
    """Lay the rows out for random cuts, with codes that count even steps in place of ranks.

    `values` then holds each attribute's lowest value and its step.
    """
    lowest, none = X.min(axis=0), np.zeros(X.shape[1], np.int64)
    step = np.ptp(X, axis=0) / STEPS
    codes = np.rint((X - lowest) / np.where(step > 0, step, 1)).T.astype(np.uint32, order="C")
    lanes, lane_cuts, _ = _lay_out_lanes(codes, none, none > 0)
    values = np.column_stack([lowest, step])
    return RankedRows(
        y.astype(np.int32), codes, codes, values, none, none, lanes, lane_cuts, none, none, False
    )


def _lay_out_lanes(codes: Array, cut_counts: Array, has_sets: Array) -> tuple[Array, Array, Array]:
    """Give `RankedRows` its `lanes`, `lane_cuts` and `first_lane`.

    A row goes left in a lane if its entry there is at most the lane's cut.
    """
    attributes, rows = codes.shape
    chosen = np.lexsort((cut_counts, ~has_sets))
    fits = np.cumsum(cut_counts[chosen]) * rows <= MAX_LANE_CELLS
    chosen = chosen[fits & (cut_counts[chosen] <= MAX_CUTS)]
    counts, start = cut_counts[chosen], padded(attributes)
    first_lane = np.zeros(attributes, np.int64)
    first_lane[chosen] = start + np.cumsum(counts) - counts
    owners = np.repeat(chosen, counts)
    numbers = start + np.arange(len(owners)) - first_lane[owners]
    entries = np.zeros((padded(start + len(owners)), rows), np.int32)
    entries[:attributes], entries[start : start + len(owners)] = codes, codes[owners]
    cuts = np.zeros(len(entries), np.int32)
    cuts[start : start + len(owners)] = np.where(has_sets[owners], 0, numbers)
    # Set number n holds the levels whose bits are 1 in n + 1.
    sets = np.flatnonzero(has_sets[owners])
    entries[start + sets] = ~(numbers[sets, None] + 1) >> entries[start + sets] & 1
    lanes = aligned_zeros(entries.size, np.int32).reshape(-1, rows, WIDTH)
    lanes[:] = entries.reshape(-1, WIDTH, rows).swapaxes(1, 2)
    return lanes, cuts, first_lane


def make_node(ranked: RankedRows, classes: int) -> Node:
    """Allocate the memory for splitting any one node of these rows."""
    rows, words, levels = len(ranked.y), len(ranked.y) // 64 + 1, int(ranked.levels.max())
    can_filter = (
        FEWEST_FILTERED_ROWS <= rows <= MAX_FILTERED_ROWS and classes <= MAX_FILTERED_CLASSES
    )
    listed = len(ranked.codes) if can_filter else 0
    return Node(
        drawn=np.ones(rows, np.int32),
        rows=np.zeros(rows, np.uint32),
        weights=np.zeros(rows, np.int32),
        tags=np.zeros(rows, np.int32),
        run_of_row=np.zeros(rows, np.int32),
        run_ends=np.zeros(classes, np.int64),
        run_weights=np.zeros(classes + 4, np.int64),
        run_classes=np.zeros(classes + 1, np.int64),
        left_weights=np.zeros(padded(classes), np.int64),
        purities=aligned_zeros(len(ranked.lane_cuts) + WIDTH, np.float64),
        best_cuts=aligned_zeros(padded(len(ranked.codes)), np.int32),
        block_done=np.zeros(len(ranked.lanes), np.uint8),
        bits=aligned_zeros(padded(words), np.uint64),
        bits_before=np.zeros(words, np.int64),
        sorted_tags=np.zeros(rows, np.int32),
        sorted_codes=aligned_zeros(rows + 2 * WIDTH, np.int32),
        by_place=aligned_zeros(padded(rows), np.int32),
        members=aligned_zeros(MAX_FILTERED_ROWS // 32, np.int32),
        drawn_lists=aligned_zeros(listed * (padded(rows) + WIDTH), np.int32).reshape(
            listed, padded(rows) + WIDTH
        ),
        list_lengths=np.zeros(listed, np.int64),
        carried=aligned_zeros(classes * WIDTH, np.int32),
        running=aligned_zeros(3 * padded(rows), np.int64).reshape(3, -1),
        side_by_side=aligned_zeros(MAX_SIDE_BY_SIDE * WIDTH, np.int32),
        partial_sums=aligned_zeros(MAX_SIDE_BY_SIDE * 2 * WIDTH, np.float32),
        level_sums=np.zeros(levels * (classes + 1)),
        seen_levels=np.zeros(levels, np.int64),
        set_sums=np.zeros(2 * (classes + 1) + levels),
        goes_left=np.zeros(ranked.levels.sum(), np.uint8),
    )


def make_sums(targets: Array | None, row_weights: Array, classes: int) -> Sums:
    """Allocate the memory for weighted sums. `targets` is None with classes."""
    rows = len(row_weights)
    return Sums(
        is_regression=targets is not None,
        targets=np.ones(rows) if targets is None else targets,
        row_weights=row_weights,
        masses=np.zeros(rows),
        values=np.zeros(rows),
        run_sums=np.zeros(classes),
        left_sums=np.zeros(classes),
        running=aligned_zeros(3 * padded(rows), np.float64).reshape(3, -1),
    )


class Branch(NamedTuple):
    """A node waiting on the stack. Its training and scored rows lie in the two pools."""

    start: int
    rows: int
    scored_start: int
    scored: int
    first_mtry: int  # the first and last of the rising mtry values under which this node exists
    last_mtry: int
    nodesizes: int  # how many of the rising nodesizes let the tree get this far
    seed: int
    place: int  # among the kept nodes


class Trees(NamedTuple):
    """Kept trees, one after the other. A node's second child follows its first."""

    attribute: Array  # [node]: -1 in a leaf
    child: Array  # [node]: how far ahead its first child lies
    value: Array  # [node]: a leaf's answer, a threshold, or where its set begins in `sets`
    sets: Array  # a bit for each level that goes left
    roots: Array


class Work(NamedTuple):
    """All that the growing of a forest reads and writes beyond one node: grid, stack and votes."""

    scored_values: Array  # [attribute, scored row]
    mtries: Array
    nodesizes: Array
    votes: Array  # [nodesize, mtry, scored row, class], as differences along mtry
    stack: Array
    pool: Array
    scored_pool: Array
    scored: Array
    order: Array  # of the attributes: 0, 1, 2 ... between nodes
    picks: Array
    keeps: bool
    kept: Trees
    used: Array  # how many of the kept nodes, and of their sets' bytes
    importance: Array


def make_work(
    ranked: RankedRows,
    scored: Array,
    votes: Array,
    nodesizes: Sequence[int],
    mtries: Sequence[int],
    room: int = 0,
) -> Work:
    """Allocate the memory for growing a forest. With `room` for that many nodes, trees are kept."""
    attributes, rows = ranked.codes.shape
    # The waiting branches of any one mtry hold disjoint rows, which bounds the stack and the pools.
    waiting = rows if room else len(scored) * len(mtries)
    set_bytes = (int(ranked.levels.max()) + 7) // 8
    return Work(
        scored_values=np.array(scored.T, np.float64, order="C"),
        mtries=np.array(mtries, np.int64),
        nodesizes=np.array(nodesizes, np.int64),
        votes=votes,
        stack=np.zeros((waiting + 2, len(Branch._fields)), np.int64),
        pool=np.zeros(rows * (len(mtries) + 1), np.uint32),
        scored_pool=np.zeros((len(scored) + 1) * (len(mtries) + 1), np.uint32),
        scored=np.zeros(len(scored), np.uint32),
        order=np.arange(attributes, dtype=np.uint32),
        picks=np.zeros(attributes, np.uint32),
        keeps=room > 0,
        kept=Trees(
            attribute=np.zeros(room, np.int32),
            child=np.zeros(room, np.int32),
            value=np.zeros(room),
            sets=np.zeros(room * set_bytes, np.uint8),
            roots=np.zeros(room, np.int64),
        ),
        used=np.zeros(2, np.int64),
        importance=np.zeros(attributes),
    )
