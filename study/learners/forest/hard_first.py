"""A forest whose trees begin with the attributes that tell the most confused classes apart."""

from itertools import combinations
from typing import Any

import numpy as np

from study.core.dataset import Array
from study.learners.forest.plain_forest import VoteForest


def hard_first_order(X: Array, y: Array, weights: Array) -> Array:
    """The attributes, in the order in which a tree on these weighted rows splits on them.

    Class pairs are ranked by how often the nearest class mean, in standardised units, confuses
    them. Going down that ranking, and round again, each pair takes the unused attribute with the
    highest Fisher ratio for it.
    """
    drawn = weights > 0
    X, weights = X[drawn].astype(float), weights[drawn]
    classes, y = np.unique(y[drawn], return_inverse=True)
    if len(classes) < 2:
        return np.arange(X.shape[1])
    centred = X - np.average(X, axis=0, weights=weights)
    spread = np.sqrt(np.average(centred**2, axis=0, weights=weights))
    Z = centred / np.where(np.ptp(X, axis=0) > 0, spread, np.inf)
    members = np.eye(len(classes))[y].T * weights
    shares = members / members.sum(axis=1, keepdims=True)
    means = shares @ Z
    variances = shares @ (Z - means[y]) ** 2
    nearest = ((means**2).sum(axis=1) - 2 * Z @ means.T).argmin(axis=1)
    confused = members @ np.eye(len(classes))[nearest]
    confused = confused + confused.T
    pairs = sorted(combinations(range(len(classes)), 2), key=lambda pair: -confused[pair])
    order: list[int] = []
    for turn in range(X.shape[1]):
        a, b = pairs[turn % len(pairs)]
        fisher = (means[a] - means[b]) ** 2 / (variances[a] + variances[b] + 1e-12)
        fisher[order] = -1
        order.append(int(fisher.argmax()))
    return np.array(order)


class HardFirstForest(VoteForest):
    """Each tree splits on `hard_first_order` of its bootstrap sample, one attribute a depth."""

    weighted_votes = True
    mtry = None  # no attribute is drawn at random

    def __init__(self, ntree: int = 100, nodesize: int = 1, random_state: Any = None) -> None:
        self.ntree = ntree
        self.nodesize = nodesize
        self.random_state = random_state

    def _grow(self, X: Array, y: Array, weights: Array, rng: np.random.RandomState) -> Any:
        from study.learners.forest.ordered_tree import OrderedTree, grow_ordered

        nodes = 2 * np.count_nonzero(weights) + 1
        tree = OrderedTree(np.full(nodes, -1), np.zeros(nodes), *np.zeros((2, nodes), np.int64))
        columns = np.array(X.T, dtype=float, order="C")
        grow_ordered(columns, y, weights, hard_first_order(X, y, weights), self.nodesize, tree)
        return tree

    def _labels(self, tree: Any, X: Array) -> Array:
        from study.learners.forest.ordered_tree import ordered_labels

        return ordered_labels(tree, np.array(X, order="C"))
