"""What fitted trees and bagged models tell about themselves."""

from typing import Any

import numpy as np

from study.learners.forest.vote_forest import VoteForest
from study.learners.learner import Inspection
from study.learners.problem import Training
from study.model.dataset import Array

DRAWN_DEPTH = 3


def inspect_trees(model: Any, training: Training) -> Inspection:
    trees = [member.tree_ for member in getattr(model, "estimators_", [model])]
    importance = np.mean([tree.compute_feature_importances() for tree in trees], axis=0)
    measures = {"leaves": float(np.mean([tree.n_leaves for tree in trees]))}
    if isinstance(model, VoteForest):
        measures |= _out_of_bag(model, model.out_of_bag_votes_, training.y)
    return Inspection(measures, {"importance": importance.round(4).tolist()})


def inspect_bagging(model: Any, training: Training) -> Inspection:
    if not hasattr(model, "classes_"):
        return Inspection({}, {})
    X, y = training.X, training.y
    # scikit-learn's own oob_score_ counts a row that every member drew as the first class.
    votes = np.zeros((len(y), len(model.classes_)))
    members = model.estimators_, model.estimators_samples_, model.estimators_features_
    wrong = []
    for member, bag, features in zip(*members, strict=True):
        unseen = np.delete(np.arange(len(y)), bag)
        shares = member.predict_proba(X[:, features])[unseen]
        votes[np.ix_(unseen, member.classes_)] += shares
        wrong.extend(model.classes_[member.classes_[shares.argmax(axis=1)]] != y[unseen])
    fitted = {
        "training_error": float(np.mean(model.predict(X) != y)),
        "out_of_bag_member_error": sum(map(int, wrong)) / max(len(wrong), 1),
    }
    return Inspection(_out_of_bag(model, votes, y) | fitted, {})


def _out_of_bag(model: Any, votes: Array, y: Array) -> dict[str, float]:
    voted = votes.any(axis=1)
    if not voted.any():
        return {}
    drawn = [np.count_nonzero(np.bincount(bag)) for bag in model.estimators_samples_]
    return {
        "out_of_bag_error": float(np.mean(model.classes_[votes.argmax(axis=1)][voted] != y[voted])),
        "out_of_bag_share": 1 - float(np.mean(drawn)) / len(y),
    }


def inspect_weighted_votes(model: VoteForest, training: Training) -> Inspection:
    heaviest = model.estimators_[int(np.argmin(model.tree_errors_))].tree_
    details = {
        "tree_errors": model.tree_errors_.round(4).tolist(),
        "heaviest_tree": _top_of(heaviest, model.classes_, node=0, depth=0),
    }
    return Inspection({"leaves": inspect_trees(model, training).measures["leaves"]}, details)


def _top_of(tree: Any, classes: Array, node: int, depth: int) -> dict[str, Any]:
    is_leaf = tree.children_left[node] < 0
    drawn = {
        "rows": int(tree.n_node_samples[node]),
        "label": int(classes[tree.value[node, 0].argmax()]),
        "leaf": bool(is_leaf),
    }
    if is_leaf or depth == DRAWN_DEPTH:
        return drawn
    children = tree.children_left[node], tree.children_right[node]
    return drawn | {
        "attribute": int(tree.feature[node]),
        "threshold": float(tree.threshold[node]),
        "children": [_top_of(tree, classes, child, depth + 1) for child in children],
    }
