"""Sending rows down trees that were kept."""

from typing import Any

import numpy as np

from study.core.dataset import Array
from study.learners.compiled.jit import inlined, kernel
from study.learners.compiled.lanes import pointer
from study.learners.forest.trees import draw_bootstrap
from study.learners.forest.working_memory import Trees

ROWS_TOGETHER = 256  # few enough to stay in the processor's cache


@inlined
def _goes_right(trees: Trees, levels: Any, node: int, attribute: int, value: float) -> bool:
    threshold = pointer(trees.value, 0)[node]
    if not levels[attribute]:
        return value > threshold
    if value >= levels[attribute]:
        return True
    return np.int64(trees.sets[int(threshold) + (int(value) >> 3)]) >> (int(value) & 7) & 1 == 0


@kernel
def answer_rows(
    trees: Trees, levels: Array, X: Array, first: int, answers: Array, waiting: Array
) -> None:
    """Fill answers[tree, row] for the trees from number `first` on.

    Many rows go down a tree together, one level at a time, so that the processor need not wait
    for one row's next node. `waiting` is room for their numbers and their nodes.
    """
    attributes, children = pointer(trees.attribute, 0), pointer(trees.child, 0)
    rows, nodes, cells = pointer(waiting, 0), pointer(waiting, ROWS_TOGETHER), pointer(X, 0)
    for tree in range(len(answers)):
        root, found = trees.roots[first + tree], pointer(answers, tree * len(X))
        for start in range(0, len(X), ROWS_TOGETHER):
            count = min(ROWS_TOGETHER, len(X) - start)
            for i in range(count):
                rows[i], nodes[i], found[start + i] = start + i, root, trees.value[root]
            count *= attributes[root] >= 0
            while count:
                continuing = 0
                for i in range(count):
                    row, node = rows[i], nodes[i]
                    attribute = attributes[node]
                    value = cells[row * X.shape[1] + attribute]
                    node += children[node] + _goes_right(
                        trees, pointer(levels, 0), node, attribute, value
                    )
                    rows[continuing], nodes[continuing] = row, node
                    found[row] = pointer(trees.value, 0)[node]
                    continuing += attributes[node] >= 0
                count = continuing


@kernel
def count_votes(answers: Array, weights: Array, votes: Array) -> None:
    """Add to votes[row, class]. `weights` are [tree, row], or [tree, 1]."""
    step = int(weights.shape[1] > 1)
    for tree in range(len(answers)):
        for row in range(len(votes)):
            votes[row, np.uint32(answers[tree, row])] += weights[tree, row * step]


@kernel
def draw_bootstraps(seeds: Array, drawn: Array) -> None:
    """Fill drawn[tree, row], as the trees of these seeds drew it."""
    for tree in range(len(seeds)):
        draw_bootstrap(seeds[tree], drawn[tree])
