"""A plain form of any sum of trees, and its exact Shapley values."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import vstack
from scipy.special import beta

from study.core.dataset import Array


@dataclass(frozen=True)
class TreeSum:
    """The nodes of trees whose leaves are added up.

    A split by number sends a row right if its value is above the threshold. A split by category
    has a set of bits, one for each code from 0. A code goes left if it has a bit, and that is 1.
    """

    roots: Array
    inputs: Array  # [node]: the input that it splits on, or -1 in a leaf
    children: Array  # [node, side]
    thresholds: Array  # [node]
    missing_goes_right: Array  # [node]
    sets: Array  # [node, 2]: its set's first place in `bits`, and its size, or 0 if it has none
    bits: Array
    leaves: Any  # a sparse array of [node, output]
    precision: type = np.float64  # what the inputs are rounded to before they are compared

    @staticmethod
    def joined(parts: list["TreeSum"]) -> "TreeSum":
        """Give the sum of several such sums, which all have the same precision."""
        roots, children, sets, nodes, bits = [], [], [], 0, 0
        for part in parts:
            roots.append(part.roots + nodes)
            children.append(part.children + nodes)
            sets.append(part.sets + np.array([bits, 0]))
            nodes, bits = nodes + len(part.inputs), bits + len(part.bits)
        return TreeSum(
            np.concatenate(roots),
            np.concatenate([part.inputs for part in parts]),
            np.concatenate(children),
            np.concatenate([part.thresholds for part in parts]),
            np.concatenate([part.missing_goes_right for part in parts]),
            np.concatenate(sets),
            np.concatenate([part.bits for part in parts]),
            vstack([part.leaves for part in parts], format="csr"),
            parts[0].precision,
        )

    @cached_property
    def depth(self) -> int:
        """The most splits on any path."""
        nodes, depth = self.roots, 0
        while len(nodes := nodes[self.inputs[nodes] >= 0]):
            nodes, depth = self.children[nodes].ravel(), depth + 1
        return depth

    def values(self, rows: Array, background: Array, players: Array, outputs: Array) -> Array:
        """Give the Shapley values of these outputs, as [row, player, output]."""
        from study.shapley import tree_kernel

        longest = min(self.depth, int(players.max()) + 1)  # the most players on a path
        # With `against` players that must stay out, the share of each of `needed` that must join.
        against, needed = np.indices((longest + 1, longest + 1))
        shares = np.where(needed > 0, beta(np.maximum(needed, 1), against + 1), 0.0)
        cells: Array = np.vstack([background, rows]).astype(self.precision)
        leaves = self.leaves[:, outputs]
        whole = self.roots, self.inputs, self.children, self.sets, players
        found = np.zeros((len(outputs), players.max() + 1, len(rows)))
        tree_kernel.add_values(
            *(_plain(part, np.int64) for part in (*whole, leaves.indptr, leaves.indices)),
            *(_plain(part, np.float64) for part in (leaves.data, self.thresholds, cells.T)),
            *(_plain(part, np.uint8) for part in (self.missing_goes_right, self.bits)),
            shares / len(background),
            found,
            *tree_kernel.room(self.depth, longest, len(background), len(rows)),
        )
        return found.T


def _plain(array: Array, kind: type) -> Array:
    """Any other type or layout would have the kernel compiled again."""
    return np.require(array, kind, ["C", "W"])
