"""The small trees of boosting. All rounds share one sorting of the rows.

The forest's kernel cannot serve here, since it fixes the rows' targets and weights once a forest.
"""

import numpy as np

from study.core.dataset import Array
from study.learners.compiled.jit import allocating_kernel


class ShallowTrees:
    """Grows small trees on one fold's rows, and tells which leaf each row ends in.

    It splits as scikit-learn's trees do, by squared error. For one-hot classes that is the Gini
    criterion.
    """

    def __init__(self, X: Array, scored: Array, seed: int = 0) -> None:
        self._rng = np.random.default_rng(seed)
        self._columns = np.vstack([X, scored]).T.astype(np.float32, order="C")
        self._order = np.argsort(self._columns[:, : len(X)], axis=1, kind="stable").astype(
            np.uint32
        )
        self._sorted = np.take_along_axis(self._columns, self._order, axis=1)

    def leaves(self, targets: Array, weights: Array, depth: int) -> Array:
        """Grow a tree for each of `targets`, which are [tree, output, row], and give its leaves.

        They are [tree, row], for the training rows and then the scored ones.
        """
        by_row = np.ascontiguousarray((targets * weights).swapaxes(1, 2))
        # Small nodes have many ties. If one column always won them, the trees would be too alike.
        firsts = self._rng.integers(len(self._order), size=(len(targets), depth))
        return _leaves(self._columns, self._order, self._sorted, by_row, weights, firsts)


@allocating_kernel
def _leaves(
    columns: Array, order: Array, ordered: Array, sums: Array, weights: Array, firsts: Array
) -> Array:
    """Grow the trees level by level, and give the leaf of each row in each.

    `sums` are [tree, row, output]: weight times target. Rows of weight 0 have no say.

    `firsts` are [tree, level]: the column that is tried first.
    """
    trees, rows, outputs = sums.shape
    bag, values, count = np.empty_like(order), np.empty_like(ordered), 0
    for column in range(len(order)):
        count = 0
        for i in range(rows):
            bag[column, count], values[column, count] = order[column, i], ordered[column, i]
            count += weights[order[column, i]] > 0
    leaves = np.zeros((trees, columns.shape[1]), np.uint32)
    for tree in range(trees):
        place, own = leaves[tree], sums[tree]
        for level, first in enumerate(firsts[tree]):
            nodes = 1 << level
            whole, mass = np.zeros((nodes, outputs)), np.zeros(nodes)
            for row in range(rows):
                mass[place[row]] += weights[row]
                for output in range(outputs):
                    whole[place[row], output] += own[row, output]
            best, cuts = np.zeros(nodes), np.zeros(nodes)
            winners = np.zeros(nodes, np.int64)  # a column's number from 1, or 0 for no split
            for tried in range(len(order)):
                column = (first + tried) % len(order)
                left, left_mass, last = np.zeros((nodes, outputs)), np.zeros(nodes), np.zeros(nodes)
                for i in range(count):
                    row, value = bag[column, i], values[column, i]
                    node = place[row]
                    on_left = left_mass[node]
                    # The gain is gaps / sides, compared without a division.
                    sides, gaps = on_left * (mass[node] - on_left), 0.0
                    for output in range(outputs):
                        gap = left[node, output] * mass[node] - whole[node, output] * on_left
                        gaps += gap * gap
                        left[node, output] += own[row, output]
                    if (gaps > best[node] * sides) & (value > last[node]) & (sides > 0):
                        best[node], winners[node] = gaps / sides, column + 1
                        cuts[node] = last[node] / 2 + value / 2
                    left_mass[node], last[node] = on_left + weights[row], value
            for row in range(len(place)):
                node = place[row]
                goes_right = winners[node] > 0 and columns[winners[node] - 1, row] > cuts[node]
                place[row] = 2 * node + goes_right
    return leaves
