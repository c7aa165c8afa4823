"""Random-forest votes for a whole grid of ntree, nodesize and mtry."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from study.learners.compiled.lanes import WIDTH, aligned_zeros, padded
from study.learners.forest.splits import Node, Table
from study.learners.forest.trees import Branch, Work, add_trees
from study.model.dataset import Array

SAME_VALUE = np.float32(1e-7)  # scikit-learn never splits between values this close
MAX_CUTS = 128  # an attribute with more is always scanned
MAX_LANE_CELLS = 2**23
MAX_ROWS = 300_000  # purity's numerator stays below 2^53


def sweep_forest(
    X: Array,
    y: Array,
    scored: Array | None,
    classes: int,
    ntrees: Sequence[int],
    nodesizes: Sequence[int],
    mtries: Sequence[int],
    seed: int,
) -> Iterator[Array]:
    """For each ntree in turn, votes as [nodesize, mtry, row, class]. All three lists rise.

    Without `scored`, each training row gets the votes of the trees that did not draw it.
    """
    by_class = np.argsort(y, kind="stable")
    training = _as_float32(X)[by_class]
    if len(y) > MAX_ROWS or not 1 <= mtries[0] <= mtries[-1] <= X.shape[1] or y.max() >= classes:
        raise ValueError("The forest sweep got too many rows, or an mtry or a class out of range.")
    table = make_table(training, y[by_class])
    node = make_node(table, classes)
    rows = training if scored is None else _as_float32(scored)
    work = make_work(table, rows, classes, nodesizes, range(mtries[0], mtries[-1] + 1))
    seeds = np.random.SeedSequence(seed).generate_state(ntrees[-1], np.uint64).view(np.int64)
    for grown, wanted in pairwise([0, *ntrees]):
        add_trees(table, node, work, seeds[grown:wanted], scored is None)
        votes = work.votes[:, :-1].cumsum(axis=1, dtype=np.int32)
        votes = votes[:, np.subtract(mtries, mtries[0])]
        yield votes[:, :, np.argsort(by_class)] if scored is None else votes


def _as_float32(X: Array) -> Array:
    with np.errstate(over="ignore"):
        narrowed = X.astype(np.float32)
    if not np.isfinite(narrowed).all():
        raise ValueError("The forest sweep needs input that is finite in single precision.")
    return narrowed


def make_table(X: Array, y: Array) -> Table:
    rows, attributes = X.shape
    order = np.argsort(X.T, axis=1, kind="stable")
    values = np.take_along_axis(X.T, order, axis=1)
    new_level = values[:, 1:] > values[:, :-1] + SAME_VALUE
    sorted_codes = np.zeros((attributes, rows), np.uint32)
    sorted_codes[:, 1:] = new_level.cumsum(axis=1)
    positions = np.argsort(order, axis=1)
    codes = np.take_along_axis(sorted_codes, positions, axis=1)
    lowest, highest = np.zeros((2, attributes, rows))
    for a, steps in enumerate(new_level):
        ends = np.append(np.flatnonzero(steps), rows - 1)
        lowest[a, : len(ends)] = values[a, np.append(0, ends[:-1] + 1)]
        highest[a, : len(ends)] = values[a, ends]
    cut_counts = sorted_codes[:, -1].astype(np.int64)
    lanes, lane_cuts, first_lane = _lay_out_lanes(codes, cut_counts)
    return Table(
        y=y.astype(np.int32),
        codes=np.ascontiguousarray(codes),
        positions=np.ascontiguousarray(positions, np.uint32),
        lanes=lanes,
        lane_cuts=lane_cuts,
        first_lane=first_lane,
        cut_counts=cut_counts,
        lowest=lowest,
        highest=highest,
    )


def _lay_out_lanes(codes: Array, cut_counts: Array) -> tuple[Array, Array, Array]:
    """`first_lane` is 0 for an attribute without cut lanes, and ends with whether all have them."""
    attributes, rows = codes.shape
    shown = [*range(attributes), *[0] * (padded(attributes) - attributes)]
    cuts = [0] * len(shown)
    first_lane = np.zeros(attributes + 1, np.int64)
    for a in np.argsort(cut_counts, kind="stable"):
        if cut_counts[a] <= MAX_CUTS and len(cuts) * rows <= MAX_LANE_CELLS:
            first_lane[a] = len(shown)
            shown += [a] * cut_counts[a]
            cuts += range(cut_counts[a])
    first_lane[-1] = first_lane[:-1].all()
    filler = [0] * (padded(len(shown)) - len(shown))
    blocks = codes[shown + filler].reshape(-1, WIDTH, rows).swapaxes(1, 2)
    lanes = aligned_zeros(blocks.size, np.int32).reshape(blocks.shape)
    lanes[:] = blocks
    return lanes, np.array(cuts + filler, np.int32), first_lane


def make_node(table: Table, classes: int) -> Node:
    rows, words = len(table.y), len(table.y) // 64 + 1
    return Node(
        rows=np.zeros(rows, np.uint32),
        weights=np.zeros(rows, np.int32),
        tags=np.zeros(rows, np.int32),
        run_ends=np.zeros(classes, np.int64),
        run_weights=np.zeros(classes + 1, np.int64),
        left_weights=np.zeros(padded(classes), np.int64),
        purities=aligned_zeros(len(table.lane_cuts), np.float64),
        best_cuts=aligned_zeros(padded(len(table.codes)), np.int32),
        block_done=np.zeros(len(table.lanes), np.uint8),
        bits=aligned_zeros(padded(words), np.uint64),
        bits_before=np.zeros(words, np.int64),
        sorted_tags=np.zeros(rows, np.int32),
        sorted_codes=aligned_zeros(rows + WIDTH, np.int32),
        by_place=aligned_zeros(padded(rows), np.int32),
        carried=aligned_zeros(classes * WIDTH, np.int32),
        running=aligned_zeros(3 * padded(rows), np.int64).reshape(3, -1),
    )


def make_work(
    table: Table, scored: Array, classes: int, nodesizes: Sequence[int], mtries: range
) -> Work:
    attributes, rows = table.codes.shape
    # The waiting branches of any one mtry hold disjoint rows, which bounds the stack and the pools.
    return Work(
        scored_values=np.ascontiguousarray(scored.T),
        nodesizes=np.array(nodesizes, np.int64),
        first_mtry=mtries[0],
        votes=np.zeros((len(nodesizes), len(mtries) + 1, len(scored), classes), np.int32),
        drawn=np.zeros(rows, np.int32),
        stack=np.zeros((len(scored) * len(mtries) + 2, len(Branch._fields)), np.int64),
        pool=np.zeros(rows * (len(mtries) + 1), np.uint32),
        scored_pool=np.zeros((len(scored) + 1) * (len(mtries) + 1), np.uint32),
        scored=np.zeros(len(scored), np.uint32),
        order=np.zeros(attributes, np.int64),
        identity=np.arange(attributes),
    )
