"""Sending rows down trees that were kept, and adding up their answers as votes[row, class].

In regression a row's "votes" are the sum of its predictions, and their number.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from study.core.dataset import Array
from study.learners.compiled.jit import helper, inlined, kernel
from study.learners.compiled.lanes import pointer
from study.learners.forest.trees import draw_bootstrap
from study.learners.forest.working_memory import Trees

# These affect speed only.
ROWS_TOGETHER = 256  # few enough to stay in the processor's first cache
ROWS_PER_TREE = 8 * ROWS_TOGETHER  # before the next tree's turn, so that both stay in its second
LEVELS_PER_LOOK = 4  # between looks for rows that have reached their leaves


def make_room() -> Array:
    """Allocate the memory that the kernels here need for the rows on their way."""
    return np.empty(5 * ROWS_TOGETHER, np.int64)


@intrinsic
def _either(_: Any, condition: Any, first: Any, second: Any) -> Any:
    """Choose between two whole numbers without a jump, which the processor would guess wrong."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        chosen = builder.select(*args)
        chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
        return chosen

    return types.int64(types.boolean, types.int64, types.int64), generate


@inlined
def _by_number(trees: Trees, row: Any, node: int) -> int:
    """Give the row's next node, in a forest without sets of levels. A leaf leads to itself."""
    attribute = pointer(trees.attribute, 0)[node]
    goes_right = row[max(attribute, 0)] > pointer(trees.value, 0)[node]
    return _either(attribute < 0, node, node + pointer(trees.child, 0)[node] + goes_right)


@inlined
def _by_number_or_set(trees: Trees, levels: Array, row: Any, node: int) -> int:
    """The same in any forest. It works out both kinds of split, which is quicker than guessing."""
    attribute = pointer(trees.attribute, 0)[node]
    value, threshold = row[max(attribute, 0)], pointer(trees.value, 0)[node]
    count = _either(attribute < 0, 0, pointer(levels, 0)[max(attribute, 0)])
    level = _either(count > 0, np.int64(value), 0)
    byte = pointer(trees.sets, 0)[_either(level < count, np.int64(threshold) + (level >> 3), 0)]
    is_outside = _either(level < count, ~np.int64(byte) >> (level & 7) & 1, 1)
    goes_right = _either(count > 0, is_outside, value > threshold)
    return _either(attribute < 0, node, node + pointer(trees.child, 0)[node] + goes_right)


@helper
def _find_leaves(trees: Trees, levels: Array, X: Array, tree: int, room: Array, count: int) -> None:
    """Give the leaves of the rows whose numbers `room` begins with, in its next part.

    The rows go down together, so that the processor need not wait for one row's next node.
    """
    rows, leaves = pointer(room, 0), pointer(room, ROWS_TOGETHER)
    places, nodes = pointer(room, 2 * ROWS_TOGETHER), pointer(room, 3 * ROWS_TOGETHER)
    starts, root = pointer(room, 4 * ROWS_TOGETHER), trees.roots[tree]
    for i in range(count):
        places[i], nodes[i], starts[i] = i, root, rows[i] * X.shape[1]
    while count:
        for _ in range(LEVELS_PER_LOOK):
            if len(trees.sets):
                for i in range(count):
                    nodes[i] = _by_number_or_set(trees, levels, pointer(X, starts[i]), nodes[i])
            else:
                for i in range(count):
                    nodes[i] = _by_number(trees, pointer(X, starts[i]), nodes[i])
        continuing = 0
        for i in range(count):
            place, node = places[i], nodes[i]
            places[continuing], nodes[continuing], leaves[place] = place, node, node
            starts[continuing] = starts[i]
            continuing += pointer(trees.attribute, 0)[node] >= 0
        count = continuing


@inlined
def _vote(votes: Array, row: int, answer: float, weight: float, is_regression: bool) -> None:
    own = pointer(votes, row * votes.shape[1])
    if is_regression:
        own[0] += answer
    own[1 if is_regression else np.int64(answer)] += weight


@kernel
def add_votes(
    trees: Trees,
    levels: Array,
    X: Array,
    tree_weights: Array,
    is_regression: bool,
    votes: Array,
    room: Array,
) -> None:
    """Add every tree's vote for every row."""
    for first in range(0, len(X), ROWS_PER_TREE):
        for tree in range(len(trees.roots)):
            for start in range(first, min(first + ROWS_PER_TREE, len(X)), ROWS_TOGETHER):
                count, weight = min(ROWS_TOGETHER, len(X) - start), tree_weights[tree]
                for i in range(count):
                    pointer(room, 0)[i] = start + i
                _find_leaves(trees, levels, X, tree, room, count)
                for i in range(count):
                    answer = pointer(trees.value, 0)[pointer(room, ROWS_TOGETHER)[i]]
                    _vote(votes, start + i, answer, weight, is_regression)


@kernel
def add_out_of_bag_votes(
    trees: Trees,
    levels: Array,
    X: Array,
    y: Array,
    seeds: Array,
    drawn: Array,
    is_regression: bool,
    votes: Array,
    tallies: Array,
    room: Array,
) -> None:
    """Add each tree's votes for the rows that it did not draw.

    The bootstraps draw from the first `len(drawn)` rows, and without `seeds` a tree has all those.
    tallies[tree] counts the rows that a tree did not draw, and those that it gets wrong.
    """
    for tree in range(len(trees.roots)):
        if len(seeds):
            draw_bootstrap(seeds[tree], drawn)
        row = 0
        while row < len(X):
            count = 0
            while row < len(X) and count < ROWS_TOGETHER:
                pointer(room, 0)[count] = row
                count += row >= len(drawn) or pointer(drawn, 0)[row] == 0
                row += 1
            _find_leaves(trees, levels, X, tree, room, count)
            wrong = 0
            for i in range(count):
                answer = pointer(trees.value, 0)[pointer(room, ROWS_TOGETHER)[i]]
                _vote(votes, pointer(room, 0)[i], answer, 1.0, is_regression)
                wrong += answer != pointer(y, 0)[pointer(room, 0)[i]]
            tallies[tree, 0] += count
            tallies[tree, 1] += wrong
