"""The checks of scikit-learn's trees, and of the boosting that walks them by itself."""

from typing import Any

import numpy as np

from study.learners.saved_classes import require, require_branches, require_indices, require_shape

LEAF = -1  # as a left child
BITSET_WORDS = 8  # of 32 bits, so a bit for each of 256 categories


def check_tree(tree: Any) -> None:
    """Check that every path of a tree ends in a leaf, and reads only columns that exist."""
    # First, since the tree's arrays are views of this length.
    require(0 < tree.node_count == tree.capacity, "a tree's number of nodes is wrong")
    require(tree.n_outputs > 0 and tree.max_n_classes > 0, "a tree has no answers")
    left, right = tree.children_left, tree.children_right
    splits = np.flatnonzero(left != LEAF)
    require_branches(splits, left[splits], right[splits], tree.node_count)
    require((right[left == LEAF] == LEAF).all(), "a tree's leaf has a child")
    require_indices(tree.feature[splits], tree.n_features, "a tree's column")
    # `decision_path` makes room by this depth.
    require(tree.compute_node_depths().max() - 1 <= tree.max_depth, "a tree's depth is wrong")


def check_decision_tree(estimator: Any) -> None:
    """Check that a tree has its estimator's columns, since rows are checked only against those."""
    if hasattr(estimator, "tree_"):
        require(estimator.tree_.n_features == estimator.n_features_in_, "a tree has other columns")


def check_gradient_boosting(model: Any) -> None:
    """Check that all trees have the same columns, and the initial answer the right shape.

    Only its first tree checks the rows, and its initial estimator makes room for the answers.
    """
    if not hasattr(model, "estimators_"):
        return
    columns = model.estimators_[0, 0].n_features_in_
    for estimator in model.estimators_.flat:
        require(estimator.tree_.n_features == columns, "a tree has other columns")
    initial = model._raw_predict_init(np.ones((1, columns), np.float32))
    require_shape(initial, (1, *model.estimators_.shape[1:]), "boosting's first answer")


def check_histogram_boosting(model: Any) -> None:
    """Check the nodes and the sets of levels of histogram-based boosting's trees."""
    if not hasattr(model, "_predictors"):
        return
    columns, is_categorical = model.n_features_in_, model._bin_mapper.is_categorical_
    require_shape(is_categorical, (columns,), "boosting's column types")
    if model._preprocessor is not None:
        masks = [mask for name, _, mask in model._preprocessor.transformers_ if name != "remainder"]
        require(sum(map(np.count_nonzero, masks)) == columns, "boosting's encoder drops columns")
    for tree in (tree for stage in model._predictors for tree in stage):
        require_shape(tree.nodes, (len(tree.nodes),), "a tree's nodes")
        splits = np.flatnonzero(tree.nodes["is_leaf"] == 0)
        nodes, bitsets = tree.nodes[splits], tree.raw_left_cat_bitsets
        require_branches(splits, nodes["left"], nodes["right"], len(tree.nodes))
        require_indices(nodes["feature_idx"], columns, "a tree's column")
        by_level = nodes[nodes["is_categorical"] != 0]
        require_shape(bitsets, (len(bitsets), BITSET_WORDS), "a tree's level sets")
        require_indices(by_level["bitset_idx"], len(bitsets), "a tree's level set")
        require(is_categorical[by_level["feature_idx"]].all(), "a tree has levels for a number")
