"""Writes each learner that has exact values as a sum of linear terms, RBF kernels or trees."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import Any, Protocol

import numpy as np
from scipy.sparse import csr_array
from sklearn import ensemble, linear_model, tree
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.utils import gen_batches

from study.core.dataset import Array
from study.learners.ensemble_studies.weighted_forests import WeightedVoteForest
from study.learners.forest.estimators import ForestClassifier, ForestRegressor
from study.learners.forest.plain_forest import VoteForest, tree_labels
from study.learners.general.bagged_trees import RandomCutsClassifier, RandomCutsRegressor
from study.learners.general.catboost import CatBoost
from study.learners.general.lightgbm import LightGBM
from study.learners.general.xgboost import XGBoost
from study.learners.linear.elastic_net import ElasticNetModel
from study.learners.svm.estimators import SupportVectorClassifier, SupportVectorRegressor
from study.shapley.rbf import RbfSum
from study.shapley.tree_formats import (
    from_lightgbm,
    from_our_forest,
    from_plain_trees,
    from_sklearn,
)
from study.shapley.trees import TreeSum

VOTES = "the share of the trees' votes"
LEAF_SHARES = "the class's share of the training rows in a leaf"
SKLEARN_TREES = (tree.DecisionTreeClassifier, tree.DecisionTreeRegressor)


class Terms(Protocol):
    """A model's outputs, up to a constant, in a form whose Shapley values are known."""

    def values(self, rows: Array, background: Array, players: Array, outputs: Array) -> Array:
        """Give the values of these outputs, as [row, player, output]."""


@dataclass(frozen=True)
class ExactModel:
    """A learner's own outputs, and the terms that they are made of.

    A classifier with a `scale` has an output for each class. One without gives decision values.
    """

    terms: Terms
    outputs: Callable[[Array], Array]
    scale: str = ""
    log_odds_per_decision: float = 1.0  # in the learner's own probabilities


@dataclass(frozen=True)
class LinearSum:
    """A weighted sum of the inputs."""

    weights: Array  # [output, input]

    def values(self, rows: Array, background: Array, players: Array, outputs: Array) -> Array:
        by_player = csr_array((np.ones(len(players)), (np.arange(len(players)), players)))
        centred = rows - background.mean(axis=0)
        return np.stack([(centred * self.weights[output]) @ by_player for output in outputs], -1)


def _with_decisions(model: Any, terms: Terms) -> ExactModel:
    return ExactModel(terms, getattr(model, "decision_function", model.predict))


def _with_shares(model: Any, terms: Terms, scale: str) -> ExactModel:
    return ExactModel(terms, getattr(model, "predict_proba", model.predict), scale)


def _linear(model: Any) -> ExactModel:
    linear = model.model_ if isinstance(model, ElasticNetModel) else model
    if hasattr(linear, "regressor_"):  # it was fitted to a standardised target
        weights = linear.regressor_.coef_ * linear.transformer_.scale_
    else:
        weights = linear.coef_
    return _with_decisions(model, LinearSum(np.atleast_2d(weights)))


def _svm_regressor(model: Any) -> ExactModel:
    vectors, weights, _ = model.machines()
    return _with_decisions(model, RbfSum(vectors, model.unit_ * weights, model.gamma, model.unit_))


def _svm_classifier(model: Any) -> ExactModel:
    """Votes among more than two classes are no sum of kernels, but the margins behind them are."""
    (vectors, weights, intercepts), classes = model.machines(), len(model.classes_)
    if classes == 2:
        return _with_decisions(model, RbfSum(vectors, -weights, model.gamma))
    first, second = np.transpose(list(combinations(range(classes), 2)))
    means = (np.eye(classes)[:, first] - np.eye(classes)[:, second]) / (classes - 1)
    weights, intercepts = means @ weights, means @ intercepts

    def margins(X: Array) -> Array:
        batches = gen_batches(len(X), max(2**21 // len(vectors), 1))
        sums = [rbf_kernel(X[batch], vectors, model.gamma) @ weights.T for batch in batches]
        return np.concatenate(sums) + intercepts

    scale = "the class's mean margin against the other classes"
    return ExactModel(RbfSum(vectors, weights, model.gamma), margins, scale)


def _our_forest(model: Any) -> ExactModel:
    return _with_shares(model, from_our_forest(model), VOTES)


def _lightgbm(model: Any) -> ExactModel:
    unit = model.unit_ if model.regression else 1.0
    return _with_decisions(model, from_lightgbm(model.booster_, unit))


def _converted_booster(model: Any) -> ExactModel:
    unit = model.unit_ if model.regression else 1.0
    return _with_decisions(model, from_plain_trees(model.trees_, len(model.intercept_), unit))


def _averaged_trees(model: Any) -> ExactModel | None:
    """One of scikit-learn's trees, or a forest or bag of them."""
    members = getattr(model, "estimators_", [model])
    if not all(isinstance(member, SKLEARN_TREES) for member in members):
        return None
    outputs, trees = len(getattr(model, "classes_", [None])), []
    for place, member in enumerate(members):
        found = member.tree_.value[:, 0]
        leaves = np.zeros((len(found), outputs))
        # A member of a bag may have seen only some classes, and only some columns.
        leaves[:, member.classes_ if found.shape[1] < outputs else slice(None)] = found
        trees.append(from_sklearn(member, leaves / len(members)))
        if hasattr(model, "estimators_features_"):
            columns = np.append(model.estimators_features_[place], -1)
            trees[-1] = replace(trees[-1], inputs=columns[trees[-1].inputs])
    return _with_shares(model, TreeSum.joined(trees), LEAF_SHARES)


def _vote_shares(members: list[Any], weights: Array, classes: int, X: Array) -> Array:
    rows, votes = np.asarray(X, np.float32), np.zeros((len(X), classes))
    for member, weight in zip(members, weights, strict=True):
        votes[np.arange(len(X)), tree_labels(member, rows)] += weight
    return votes


def _voting_trees(model: Any) -> ExactModel | None:
    """AdaBoost, or our forest of scikit-learn's trees."""
    members, classes = model.estimators_, len(model.classes_)
    if not all(isinstance(member, SKLEARN_TREES) for member in members):
        return None
    weights = getattr(model, "estimator_weights_", np.ones(len(members)))[: len(members)]
    weights = weights / weights.sum()
    trees = [
        from_sklearn(member, weight * np.eye(classes)[member.tree_.value[:, 0].argmax(axis=1)])
        for member, weight in zip(members, weights, strict=True)
    ]
    shares = partial(_vote_shares, members, weights, classes)
    return ExactModel(TreeSum.joined(trees), shares, VOTES)


def _gradient_boosting(model: Any) -> ExactModel | None:
    if model.init not in (None, "zero"):  # it starts from another model, not from a constant
        return None
    steps = model.learning_rate * np.eye(model.estimators_.shape[1])
    trees = [
        from_sklearn(member, member.tree_.value[:, 0] * steps[output])
        for (_, output), member in np.ndenumerate(model.estimators_)
    ]
    found = _with_decisions(model, TreeSum.joined(trees))
    return replace(found, log_odds_per_decision=2.0) if model.loss == "exponential" else found


CONVERTERS: dict[Callable[[Any], ExactModel | None], tuple[type, ...]] = {
    _linear: (
        ElasticNetModel,
        linear_model.LogisticRegression,
        linear_model.LinearRegression,
        linear_model.Ridge,
        linear_model.Lasso,
        linear_model.ElasticNet,
    ),
    _svm_classifier: (SupportVectorClassifier,),
    _svm_regressor: (SupportVectorRegressor,),
    _our_forest: (
        ForestClassifier,
        ForestRegressor,
        RandomCutsClassifier,
        RandomCutsRegressor,
        WeightedVoteForest,
    ),
    _lightgbm: (LightGBM,),
    _converted_booster: (XGBoost, CatBoost),
    _averaged_trees: (
        *SKLEARN_TREES,
        ensemble.RandomForestClassifier,
        ensemble.RandomForestRegressor,
        ensemble.ExtraTreesClassifier,
        ensemble.ExtraTreesRegressor,
        ensemble.BaggingClassifier,
        ensemble.BaggingRegressor,
    ),
    _voting_trees: (VoteForest, ensemble.AdaBoostClassifier),
    _gradient_boosting: (ensemble.GradientBoostingClassifier, ensemble.GradientBoostingRegressor),
}


def exact_model(model: Any) -> ExactModel | None:
    """Convert a fitted estimator, if its class is listed. A subclass may predict otherwise."""
    found = (convert(model) for convert, kinds in CONVERTERS.items() if type(model) in kinds)
    return next(found, None)
