"""What fitted trees and bagged models tell about themselves."""

from typing import Any

import numpy as np

from study.core.dataset import Array
from study.learners.forest.estimators import ForestClassifier, ForestRegressor
from study.learners.forest.plain_forest import VoteForest
from study.learners.learner import Inspection
from study.learners.problem import Training


def inspect_trees(model: Any, training: Training) -> Inspection:
    """Measure the leaves and the columns' importance of scikit-learn's tree or forest."""
    trees = [member.tree_ for member in getattr(model, "estimators_", [model])]
    importance = np.mean([tree.compute_feature_importances() for tree in trees], axis=0)
    measures = {"leaves": float(np.mean([tree.n_leaves for tree in trees]))}
    if isinstance(model, VoteForest):
        measures |= _out_of_bag(model, model.out_of_bag_votes_, training.y)
    return Inspection(measures, {"importance": importance.round(4).tolist()})


def inspect_forest(model: Any, training: Training) -> Inspection:
    """Measure a forest's leaves, its columns' importance and any out-of-bag error."""
    if not isinstance(model, ForestClassifier | ForestRegressor):
        return inspect_trees(model, training)
    measures = {"leaves": model.leaves_}
    if isinstance(model, ForestClassifier) and not np.isnan(model.oob_score_):
        measures |= {"out_of_bag_error": 1 - model.oob_score_, "out_of_bag_share": model.oob_share_}
    return Inspection(measures, {"importance": model.feature_importances_.round(4).tolist()})


def inspect_bagging(model: Any, training: Training) -> Inspection:
    """Measure the training error and the out-of-bag error of bagged classifiers."""
    if not hasattr(model, "classes_"):
        return Inspection({}, {})
    X, y = training.X, training.y
    fitted = {"training_error": float(np.mean(model.predict(X) != y))}
    if isinstance(model, ForestClassifier):
        return Inspection(inspect_forest(model, training).measures | fitted, {})
    # scikit-learn's own oob_score_ counts a row that every member drew as the first class.
    votes = np.zeros((len(y), len(model.classes_)))
    members = model.estimators_, model.estimators_samples_, model.estimators_features_
    for member, bag, features in zip(*members, strict=True):
        unseen = np.delete(np.arange(len(y)), bag)
        shares = member.predict_proba(X[:, features])[unseen]
        votes[np.ix_(unseen, member.classes_)] += shares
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
