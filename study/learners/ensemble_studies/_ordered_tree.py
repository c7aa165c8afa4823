"""A tree that is told which attribute to split on at each depth."""

from typing import NamedTuple

import numpy as np

from study.core.dataset import Array
from study.learners.compiled.jit import allocating_kernel, inlined


class OrderedTree(NamedTuple):
    """A tree of the hard-first forest, as arrays with one entry for each node."""

    attribute: Array  # -1 in a leaf
    threshold: Array
    left: Array  # the right child is the next node
    label: Array


@inlined
def _best_threshold(values: Array, y: Array, weights: Array, rows: Array, sides: Array) -> float:
    """The best Gini cut of `rows`, which are in sorted order. NaN if they are all equal."""
    best, threshold = 0.0, np.nan
    for i in range(len(rows) - 1):
        sides[0, y[rows[i]]] += weights[rows[i]]
        sides[1, y[rows[i]]] -= weights[rows[i]]
        low, high = values[rows[i]], values[rows[i + 1]]
        if low < high:
            purity = 0.0
            for side in range(2):
                squares = weight = 0.0
                for count in sides[side]:
                    squares += count * count
                    weight += count
                purity += squares / weight
            if purity > best:
                best, threshold = purity, low / 2 + high / 2
    return threshold


@allocating_kernel
def grow_ordered(
    columns: Array, y: Array, weights: Array, order: Array, nodesize: int, tree: OrderedTree
) -> None:
    """Fill `tree`, splitting at each depth on the next attribute of `order` that varies."""
    sides = np.zeros((2, y.max() + 1))
    waiting, nodes = [(0, 0, np.flatnonzero(weights))], 1
    while waiting:
        node, turn, rows = waiting.pop()
        counts = np.zeros(sides.shape[1])
        for row in rows:
            counts[y[row]] += weights[row]
        tree.label[node] = counts.argmax()
        if np.count_nonzero(counts) < 2 or len(rows) <= nodesize:
            continue
        for step in range(turn, turn + len(order)):
            values = columns[order[step % len(order)]]
            rows = rows[np.argsort(values[rows], kind="mergesort")]
            for k in range(len(counts)):
                sides[0, k], sides[1, k] = 0.0, counts[k]
            threshold = _best_threshold(values, y, weights, rows, sides)
            if not np.isnan(threshold):
                tree.attribute[node], tree.threshold[node] = order[step % len(order)], threshold
                tree.left[node] = nodes
                cut = np.count_nonzero(values[rows] <= threshold)
                waiting.append((nodes, step + 1, rows[:cut]))
                waiting.append((nodes + 1, step + 1, rows[cut:]))
                nodes += 2
                break


@allocating_kernel
def ordered_labels(tree: OrderedTree, X: Array) -> Array:
    """Give the class of the leaf that each row ends in."""
    labels = np.zeros(len(X), np.int64)
    for row in range(len(X)):
        node = 0
        while tree.attribute[node] >= 0:
            node = tree.left[node] + (X[row, tree.attribute[node]] > tree.threshold[node])
        labels[row] = tree.label[node]
    return labels
