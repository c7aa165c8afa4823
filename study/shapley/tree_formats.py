"""Reads the trees of our forest, scikit-learn and the boosting packages into one plain form."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from study.core.dataset import Array
from study.shapley.trees import TreeSum

# In the `decision_type` of a split in LightGBM's text:
BY_CATEGORY, MISSING_GOES_LEFT, KNOWS_MISSING = 1, 2, 8


def from_our_forest(forest: Any) -> TreeSum:
    """Its outputs are the classes' shares of the votes, or the mean of the trees' answers."""
    inputs, child, value, sets, roots = (
        forest.trees_[name] for name in ("attribute", "child", "value", "sets", "roots")
    )
    nodes, leaves = np.arange(len(inputs)), np.flatnonzero(inputs < 0)
    if hasattr(forest, "classes_"):
        weights, outputs = forest._tree_weights(), len(forest.classes_)
        votes = (weights / weights.sum())[np.searchsorted(roots, leaves, "right") - 1]
        entries = votes, (leaves, value[leaves].astype(int))
    else:
        entries, outputs = (value[leaves] / len(roots), (leaves, 0 * leaves)), 1
    levels = np.where(inputs < 0, 0, forest.levels_[inputs])
    return TreeSum(
        roots,
        inputs,
        (nodes + child)[:, None] + np.arange(2),
        value,
        np.zeros(len(nodes), bool),
        np.column_stack([8 * np.where(levels, value, 0).astype(np.int64), levels]),
        np.unpackbits(sets.astype(np.uint8), bitorder="little"),
        csr_array(entries, shape=(len(nodes), outputs)),
    )


def from_sklearn(estimator: Any, values: Array) -> TreeSum:
    """One decision tree, whose leaves are given the `values`, as [node, output]."""
    tree = estimator.tree_
    is_leaf = tree.children_left < 0
    return TreeSum(
        np.zeros(1, int),
        np.where(is_leaf, -1, tree.feature),
        np.column_stack([tree.children_left, tree.children_right]),
        tree.threshold,
        tree.missing_go_to_left == 0,
        np.zeros((tree.node_count, 2), int),
        np.zeros(0, bool),
        csr_array(values * is_leaf[:, None]),
        np.float32,
    )


def from_plain_trees(trees: dict[str, Array], outputs: int, unit: float) -> TreeSum:
    """The arrays that `xgboost` and `catboost` keep. The outputs are raw scores, times `unit`."""
    nodes, places = np.nonzero(trees["values"])
    tree = np.searchsorted(trees["roots"], nodes, "right") - 1
    output = (tree * trees["values"].shape[1] + places) % outputs
    entries = unit * trees["values"][nodes, places].astype(float), (nodes, output)
    return TreeSum(
        trees["roots"],
        trees["inputs"],
        trees["children"],
        trees["thresholds"],
        trees["missing_goes_right"],
        trees["sets"],
        trees["bits"],
        csr_array(entries, shape=(len(trees["inputs"]), outputs)),
        np.float32,
    )


def from_lightgbm(booster: Any, unit: float) -> TreeSum:
    """Its outputs are the raw scores, times `unit`."""
    blocks = booster.model_to_string().partition("\nend of trees")[0].split("\nTree=")[1:]
    outputs = unit * np.eye(booster.num_model_per_iteration())
    return TreeSum.joined(
        [_lightgbm_tree(block, outputs[place % len(outputs)]) for place, block in enumerate(blocks)]
    )


def _lightgbm_tree(text: str, outputs: Array) -> TreeSum:
    """The text numbers splits and leaves apart. Here the leaves follow the splits."""
    entries = dict(line.split("=") for line in text.split("\n") if "=" in line)

    def numbers(key: str, kind: type = np.int64) -> Array:
        return np.array(entries.get(key, "").split(), kind)

    values, thresholds = numbers("leaf_value", float), numbers("threshold", float)
    kinds, splits = numbers("decision_type"), len(values) - 1
    children = np.column_stack([numbers("left_child"), numbers("right_child")])
    by_category = kinds & BY_CATEGORY > 0
    # A split that has met no missing number takes one for 0.
    missing_goes_right = np.where(
        kinds & KNOWS_MISSING, kinds & MISSING_GOES_LEFT == 0, thresholds < 0
    )
    sets, bounds = np.zeros((splits, 2), int), 32 * numbers("cat_boundaries")
    own_set = thresholds[by_category].astype(int)
    sets[by_category] = np.column_stack([bounds[own_set], np.diff(bounds)[own_set]])

    def with_leaves(of_splits: Array, fill: int = 0) -> Array:
        blank = np.full((len(values), *of_splits.shape[1:]), fill, of_splits.dtype)
        return np.concatenate([of_splits, blank])

    return TreeSum(
        np.zeros(1, int),
        with_leaves(numbers("split_feature"), -1),
        with_leaves(np.where(children < 0, splits + ~children, children)),
        with_leaves(thresholds),
        with_leaves(missing_goes_right | by_category),
        with_leaves(sets),
        np.unpackbits(numbers("cat_threshold").astype("<u4").view(np.uint8), bitorder="little"),
        csr_array(np.outer(np.append(np.zeros(splits), values), outputs)),
    )
