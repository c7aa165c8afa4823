"""Brings a model's library objects into the form that the installed libraries expect.

scikit-learn and SciPy change how they store some objects. The change is made in memory, in either
direction, and only where the object goes on computing the same.
"""

import inspect
from functools import cache
from typing import Any

import numpy as np
from scipy.interpolate import BSpline
from sklearn.tree._tree import NODE_DTYPE

from study.models.archive import Archive, Node, nodes_within, path_of
from study.models.parts import Part
from study.models.trusted_list import trusted_path

# scikit-learn 1.10 lets a tree split on categories. These say that a column or a node does not.
_NO_CATEGORIES, _LEAF, _NUMERIC_SPLIT = -1, -1, 0
_NO_CHILD = -1
_TREE_ARGUMENTS = 3  # before 1.10, which adds each column's number of categories
_WITHOUT_CATEGORIES = dict.fromkeys(
    ["is_categorical_", "_categorical_counts", "_categorical_encoder", "_preprocessor"]
)


def adapt_stored_objects(archive: Archive) -> None:
    """Rewrite the stored trees and splines that could not be built from another version's file."""
    for node in archive.nodes:
        if node["__loader__"] == "TreeNode":
            _adapt_tree(archive, node)
        elif trusted_path(node) == "scipy.interpolate.BSpline":
            _rebuild_spline(archive, node)
    archive.list_nodes_again()


def _adapt_tree(archive: Archive, tree: Node) -> None:
    arguments = tree["__reduce__"]["args"]["content"]
    installed_has_categories = "split_kind" in NODE_DTYPE.names
    if (len(arguments) > _TREE_ARGUMENTS) == installed_has_categories:
        return
    state = tree["content"]["content"]
    stored = archive.plain_value(state["nodes"])
    nodes = np.zeros(stored.shape, NODE_DTYPE)
    for field in set(stored.dtype.names) & set(NODE_DTYPE.names):
        nodes[field] = stored[field]
    if installed_has_categories:
        nodes["split_kind"] = np.where(nodes["left_child"] == _NO_CHILD, _LEAF, _NUMERIC_SPLIT)
        columns = archive.plain_value(arguments[0])
        arguments.append(archive.node_for(np.full(columns, _NO_CATEGORIES, np.intp)))
    elif (archive.plain_value(arguments.pop()) != _NO_CATEGORIES).any():
        raise ValueError("its trees split on categories, which needs scikit-learn 1.10")
    state["nodes"] = archive.node_for(nodes)


def _rebuild_spline(archive: Archive, spline: Node) -> None:
    """From its numbers alone, since SciPy 1.16, 1.17 and 1.18 each wrap those in their own way."""
    dictionaries = (n["content"] for n in nodes_within(spline) if path_of(n) == "builtins.dict")
    state = {name.lstrip("_"): node for name, node in next(dictionaries, {}).items()}
    numbers = [archive.plain_value(state[name]) for name in ("t", "c", "k", "extrapolate", "axis")]
    spline.update(archive.node_for(BSpline.construct_fast(*numbers)))


def adapt_estimators(parts: list[Part]) -> None:
    """Adds what the installed scikit-learn reads, and the version that saved them did not have."""
    for part in parts:
        estimator, kinds = part.value, part.kinds
        if "BaseEstimator" not in kinds or not type(estimator).__module__.startswith("sklearn."):
            continue
        missing = _defaults_of(estimator.__class__)
        if hasattr(estimator, "n_features_in_"):
            missing = missing | _later_fitted_attributes(estimator, kinds)
        for name, value in missing.items():
            if not hasattr(estimator, name):
                setattr(estimator, name, value)
        if "SplineTransformer" in kinds and estimator.extrapolation == "periodic":
            for spline in getattr(estimator, "bsplines_", ()):
                spline.extrapolate = "periodic"  # from 1.10, the transformer leaves that to them


@cache
def _defaults_of(estimator: type) -> dict[str, Any]:
    parameters = inspect.signature(estimator).parameters.values()
    return {it.name: it.default for it in parameters if it.default is not it.empty}


def _later_fitted_attributes(estimator: Any, kinds: list[str]) -> dict[str, Any]:
    """Those that came after scikit-learn 1.7, at the values that predict as it did."""
    state = vars(estimator)
    if "BaseDecisionTree" in kinds or "BaseForest" in kinds:
        return _WITHOUT_CATEGORIES
    if "SplineTransformer" in kinds:
        return {"_unique_knot_mask": np.zeros(estimator.n_features_in_, bool)}
    if "SimpleImputer" in kinds and "statistics_" in state:
        return {"_fill_dtype": estimator.statistics_.dtype}
    if "_RidgeClassifierMixin" in kinds and "_label_binarizer" in state:
        return {"classes_": estimator._label_binarizer.classes_}
    return {}
