"""Sending rows down trees that were kept."""

from typing import Any

import numpy as np

from study.core.dataset import Array
from study.learners.compiled.jit import inlined, kernel
from study.learners.compiled.lanes import pointer
from study.learners.forest.trees import draw_bootstrap
from study.learners.forest.working_memory import Trees


@inlined
def _leaf_value(trees: Trees, levels: Array, node: int, row: Any) -> float:
    while trees.attribute[node] >= 0:
        attribute = trees.attribute[node]
        value, count = row[attribute], pointer(levels, attribute)[0]
        if count:
            goes_left = False
            if value < count:
                byte = trees.sets[int(trees.value[node]) + (int(value) >> 3)]
                goes_left = np.int64(byte) >> (int(value) & 7) & 1 == 1
        else:
            goes_left = value <= trees.value[node]
        node += trees.child[node] + (not goes_left)
    return trees.value[node]


@kernel
def answer_rows(trees: Trees, levels: Array, X: Array, first: int, answers: Array) -> None:
    """Fill answers[tree, row] for the trees from number `first` on."""
    for tree in range(len(answers)):
        for row in range(len(X)):
            root = trees.roots[first + tree]
            answers[tree, row] = _leaf_value(trees, levels, root, pointer(X, row * X.shape[1]))


@kernel
def draw_bootstraps(seeds: Array, drawn: Array) -> None:
    """Fill drawn[tree, row], as the trees of these seeds drew it."""
    for tree in range(len(seeds)):
        draw_bootstrap(seeds[tree], drawn[tree])
