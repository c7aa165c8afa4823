"""Forests of scikit-learn's trees, for `--engine sklearn` and as the compiled forest's oracle.

They cut a category's integer codes as if they were numbers, and keep scikit-learn's other rules.
"""

from collections.abc import Sequence
from itertools import product
from typing import Any, ClassVar

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from study.core.dataset import Array


def tree_labels(tree: Any, X: Array) -> Array:
    """The class numbers that a fitted tree gives to float32 rows. Ties go to the first."""
    return tree.tree_.value[:, 0].argmax(axis=1)[tree.tree_.apply(X)]


class VoteForest(ClassifierMixin, BaseEstimator):
    """Breiman's forest. scikit-learn's own averages probabilities instead of counting votes.

    `mtry=None` is floor(sqrt(M)). A node with at most `nodesize` distinct rows is not split.
    Sample weights enter the split criterion and the leaves, and leave the bootstrap as it is.
    """

    weighted_votes: ClassVar[bool] = False

    def __init__(
        self, ntree: int = 100, mtry: int | None = None, nodesize: int = 1, random_state: Any = None
    ) -> None:
        self.ntree = ntree
        self.mtry = mtry
        self.nodesize = nodesize
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> "VoteForest":
        X, y = validate_data(self, X, y, dtype=np.float32)
        check_classification_targets(y)
        if min(self.ntree, self.nodesize, 1 if self.mtry is None else self.mtry) < 1:
            raise ValueError("ntree, mtry and nodesize must be at least 1.")
        weights = _check_sample_weight(sample_weight, X, dtype=np.float64)
        self.classes_, y = np.unique(y, return_inverse=True)
        rng = check_random_state(self.random_state)
        self.estimators_, self.estimators_samples_, errors = [], [], []
        votes = np.zeros((len(y), len(self.classes_)))
        # The input was checked once, above. Checking it for each tree would double the time.
        with config_context(skip_parameter_validation=True, assume_finite=True):
            for _ in range(self.ntree):
                bag = rng.randint(len(y), size=len(y), dtype=np.int32)
                drawn = np.bincount(bag, minlength=len(y))
                tree = self._grow(X, y, drawn * weights, rng)
                unseen = np.flatnonzero(drawn == 0)
                labels = self._labels(tree, X[unseen])
                votes[unseen, labels] += 1
                errors.append(np.mean(labels != y[unseen]) if len(unseen) else 0.5)
                self.estimators_samples_.append(bag)
                self.estimators_.append(tree)
        self.tree_errors_ = np.array(errors)
        self.out_of_bag_votes_ = votes
        return self

    def _grow(self, X: Array, y: Array, weights: Array, rng: np.random.RandomState) -> Any:
        tree = DecisionTreeClassifier(
            max_features="sqrt" if self.mtry is None else min(self.mtry, X.shape[1]),
            min_samples_split=self.nodesize + 1,
            random_state=rng,
        )
        return tree.fit(X, y, sample_weight=weights, check_input=False)

    def _labels(self, tree: Any, X: Array) -> Array:
        return tree_labels(tree, X)

    def predict_proba(self, X: Any) -> Array:
        """Each class's share of the votes."""
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float32, reset=False)
        weights = 1 - self.tree_errors_
        if not (self.weighted_votes and weights.any()):
            weights = np.ones(len(weights))
        votes, rows = np.zeros((len(X), len(self.classes_))), np.arange(len(X))
        for tree, weight in zip(self.estimators_, weights, strict=True):
            votes[rows, self._labels(tree, X)] += weight
        return votes / weights.sum()

    def predict(self, X: Any) -> Array:
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]


def plain_votes(
    X: Array,
    y: Array,
    scored: Array | None,
    classes: int,
    ntrees: Sequence[int],
    nodesizes: Sequence[int],
    mtries: Sequence[int],
    seed: int,
    row_weights: Array | None = None,
) -> Array:
    """As `ForestGrower.sweep`, with one scikit-learn forest for each nodesize and mtry.

    In regression (no classes) a row's "votes" are the sum of its predictions and their number.
    """
    rows = np.ascontiguousarray(X if scored is None else scored, np.float32)
    shape = (len(ntrees), len(nodesizes), len(mtries), len(rows), classes or 2)
    stages = np.zeros(shape, np.int32 if classes else float)
    for (s, nodesize), (m, mtry) in product(enumerate(nodesizes), enumerate(mtries)):
        kind = RandomForestClassifier if classes else RandomForestRegressor
        forest = kind(
            ntrees[-1], max_features=mtry, min_samples_split=nodesize + 1, random_state=seed
        )
        # scikit-learn would apply class weights to the bootstrap, not to the splits.
        if classes and row_weights is not None:
            forest = VoteForest(ntrees[-1], mtry, nodesize, seed).fit(X, y, row_weights)
        else:
            forest.fit(X, y, row_weights)
        bags = forest.estimators_samples_ if scored is None else [[]] * ntrees[-1]
        votes = np.zeros(shape[-2:])
        for grown, (tree, bag) in enumerate(zip(forest.estimators_, bags, strict=True), start=1):
            voters = np.delete(np.arange(len(rows)), bag)
            if classes:
                votes[voters, forest.classes_[tree_labels(tree, rows[voters])]] += 1
            else:
                votes[voters, 0] += tree.predict(rows)[voters]
                votes[voters, 1] += 1
            if grown in ntrees:
                stages[ntrees.index(grown), s, m] = votes
    return stages
