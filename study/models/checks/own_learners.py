"""The checks of study's own estimators."""

from math import comb
from typing import Any

import numpy as np

from study.core.dataset import Array
from study.data.schema.saved_schema import SHARES
from study.models.checks.indices import require, require_branches, require_indices, require_shape
from study.models.stored_names import kinds_of


def check_trained_model(model: Any) -> None:
    require("preprocessor" in kinds_of(type(model.preprocessor)), "it has no preprocessor")
    columns = len(model.reading["columns"])
    require_shape(model.preprocessor.categorical, (columns,), "the column types")
    if training := model.reading.get("training"):
        for name in ("gaps", "medians", "nonzero"):
            require_shape(training[name], (columns,), "the training statistics")
        require_shape(training["quantiles"], (len(SHARES), columns), "the training statistics")
    if seen := model.reading.get("seen"):
        require(0 <= seen["twins"] <= len(seen["digests"]), "its training rows' digests are wrong")


def _require_vectors(count: int, **arrays: Array) -> None:
    for name, array in arrays.items():
        require_shape(array, (count,), f"a tree's {name}")
        require(array.dtype.kind in "iuf" and array.dtype.isnative, f"a tree's {name} is no number")


def _require_whole(values: Array, sizes: Any, what: str) -> None:
    """For indices that are kept as floats."""
    is_inside = (values >= 0) & (values < sizes) & (values == np.floor(values))
    require(is_inside.all(), f"{what} is out of range")


def check_forest(forest: Any) -> None:
    if not hasattr(forest, "trees_"):
        return
    attribute, child, value, sets, roots = (
        forest.trees_[name] for name in ("attribute", "child", "value", "sets", "roots")
    )
    nodes, columns, levels = len(attribute), forest.n_features_in_, forest.levels_
    _require_vectors(nodes, attribute=attribute, child=child, value=value)
    _require_vectors(columns, levels=levels)
    _require_vectors(len(sets), sets=sets)
    _require_vectors(max(len(roots), 1), roots=roots)
    require_indices(roots, nodes, "a tree's root")
    splits = np.flatnonzero(attribute >= 0)
    require_indices(attribute[splits], columns, "a tree's column")
    require_indices(child[splits], nodes, "a tree's child node")
    first = splits + child[splits]
    require_branches(splits, first, first + 1, nodes)

    # Only in a categorical column is a negative value refused before it indexes a set.
    require_shape(forest.is_categorical_, (columns,), "a forest's column types")
    require_indices(levels, 2**31, "a column's number of levels")
    is_matched = forest.is_categorical_.dtype == bool and forest.is_categorical_[levels > 0].all()
    require(is_matched, "a forest has levels for a column of numbers")
    require_indices(sets, 256, "a byte of a level set")
    counts = levels[attribute[splits]].astype(np.int64)
    last_byte = (counts[counts > 0] - 1) // 8
    _require_whole(value[splits[counts > 0]], len(sets) - last_byte, "a tree's level set")

    if hasattr(forest, "classes_"):
        _require_whole(value[attribute < 0], len(forest.classes_), "a leaf's class")
        require_shape(forest.tree_errors_, roots.shape, "the trees' errors")


def check_vote_forest(forest: Any) -> None:
    """It hands rows straight to its trees, past their own check of the number of columns."""
    for tree in getattr(forest, "estimators_", ()):
        if "ordered-tree" in kinds_of(type(tree)):
            _check_ordered_tree(tree, forest.n_features_in_, len(forest.classes_))
        else:
            require(tree.tree_.n_features == forest.n_features_in_, "a tree has other columns")


def _check_ordered_tree(tree: Any, columns: int, classes: int) -> None:
    _require_vectors(len(tree.attribute), **tree._asdict())
    splits = np.flatnonzero(tree.attribute >= 0)
    require_branches(splits, tree.left[splits], tree.left[splits] + 1, len(tree.attribute))
    require_indices(tree.attribute[splits], columns, "a tree's column")
    require_indices(tree.label, classes, "a leaf's class")


def check_svm(svm: Any) -> None:
    if getattr(svm, "libsvm_", "not fitted") is not None:  # scikit-learn's has its own check
        return
    machines = comb(len(svm.classes_), 2) if hasattr(svm, "classes_") else 1
    vectors, entries = len(svm.support_vectors_), len(svm.rows_)
    require_shape(svm.support_vectors_, (vectors, svm.n_features_in_), "the support vectors")
    require_shape(svm.rows_, (entries,), "an SVM's rows")
    require_shape(svm.weights_, (entries,), "an SVM's weights")
    require_shape(svm.starts_, (machines + 1,), "an SVM's machines")
    require_shape(svm.intercepts_, (machines,), "an SVM's intercepts")
    require_indices(svm.rows_, vectors, "a support vector's number")
    require_indices(svm.starts_, entries + 1, "a machine's first support vector")
