"""The forest of R's randomForest, as scikit-learn estimators."""

from collections.abc import Sequence
from math import isqrt
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from study.core.dataset import Array


def most_voted(votes: Array, seed: int) -> Array:
    """The class with the most votes. The seed draws which of two classes wins a tie."""
    order = np.random.default_rng(seed).permutation(votes.shape[-1])
    return order[votes[..., order].argmax(axis=-1)]


class _Forest(BaseEstimator):
    cuts_at_random: ClassVar[bool] = False

    def __init__(
        self,
        ntree: int = 500,
        mtry: int | None = None,
        nodesize: int | None = None,
        categorical: Sequence[int] | None = None,
        random_state: Any = None,
    ) -> None:
        self.ntree = ntree
        self.mtry = mtry
        self.nodesize = nodesize
        self.categorical = categorical
        self.random_state = random_state

    def _grow(self, X: Array, y: Array, classes: int, sample_weight: Any) -> tuple[Array, Array]:
        """Grow the forest, and give each row's votes from the trees that did not draw it.

        Also gives, for each tree, how many rows it did not draw, and how many of them it misses.
        """
        from study.learners.forest.prediction import add_out_of_bag_votes, make_room
        from study.learners.forest.sweep import ForestGrower, tree_seeds

        usual = (isqrt(X.shape[1]), 1) if classes else (max(X.shape[1] // 3, 1), 5)
        mtry = usual[0] if self.mtry is None else min(self.mtry, X.shape[1])
        nodesize = usual[1] if self.nodesize is None else self.nodesize
        if min(self.ntree, mtry, nodesize) < 1:
            raise ValueError("ntree, mtry and nodesize must be at least 1.")
        rows, weights = np.arange(len(y)), None
        if sample_weight is not None:
            weights = _check_sample_weight(
                sample_weight, X, dtype=np.float64, ensure_non_negative=True
            )
            rows = np.flatnonzero(weights)
            weights = weights[rows]
        categories = () if self.cuts_at_random else self.categorical or ()
        self.is_categorical_ = np.isin(np.arange(X.shape[1]), list(categories))
        is_number = isinstance(self.random_state, int | np.integer)
        self.seed_ = int(
            self.random_state if is_number else check_random_state(self.random_state).randint(2**31)
        )
        grower = ForestGrower(
            X[rows], y[rows], classes, self.is_categorical_, weights, self.cuts_at_random
        )
        trees, impurity_decrease = grower.keep(self.ntree, nodesize, mtry, self.seed_)
        self.trees_, self.levels_ = trees._asdict(), grower.ranked.levels
        impurity_decrease = impurity_decrease.clip(min=0)
        self.feature_importances_ = impurity_decrease / (impurity_decrease.sum() or 1)
        self.leaves_ = float((trees.attribute < 0).sum() / self.ntree)
        seeds = tree_seeds(self.seed_, 0 if self.cuts_at_random else self.ntree)
        order = np.concatenate([rows[grower.by_class], np.delete(np.arange(len(y)), rows)])
        votes, tallies = np.zeros((len(y), classes or 2)), np.zeros((self.ntree, 2), np.int64)
        bootstraps = y[order].astype(float), seeds, np.ones(len(rows), np.int32)
        add_out_of_bag_votes(
            *self._for_kernel(X[order]), *bootstraps, not classes, votes, tallies, make_room()
        )
        return votes[np.argsort(order)], tallies.T

    def _for_kernel(self, X: Array) -> tuple[Any, Array, Array]:
        """Give the trees, the columns' numbers of levels and the rows, as compiled code needs."""
        from study.learners.forest.sweep import check_input
        from study.learners.forest.working_memory import Trees

        check_input(X, self.is_categorical_)
        parts = {name: np.require(part, None, ["C", "W"]) for name, part in self.trees_.items()}
        levels = np.require(self.levels_, None, ["C", "W"])
        return Trees(**parts), levels, np.require(X, np.float64, ["C", "W"])

    def _tree_weights(self) -> Array:
        return np.ones(len(self.trees_["roots"]))

    def _mean_votes(self, X: Any) -> Array:
        """Give each class's share of the votes, or in regression first the mean prediction."""
        from study.learners.forest.prediction import add_votes, make_room

        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        classes, weights = len(getattr(self, "classes_", ())), self._tree_weights()
        if len(weights) != len(self.trees_["roots"]):
            raise ValueError("The forest needs one weight for each tree.")
        votes = np.zeros((len(X), classes or 2))
        add_votes(*self._for_kernel(X), weights, not classes, votes, make_room())
        return votes / weights.sum()


class ForestClassifier(ClassifierMixin, _Forest):
    """A random forest of unpruned Gini trees, in which each tree casts one vote.

    Parameters
    ----------
    ntree
        The number of trees.
    mtry
        The number of attributes that a node chooses from. By default the square root of all.
    nodesize
        A node with at most this many distinct rows is not split. By default 1.
    categorical
        The numbers of the columns that hold categories, as whole numbers from 0.
    random_state
        The seed of every draw.

    Attributes
    ----------
    feature_importances_
        Each attribute's share of the fall in impurity.
    oob_score_
        The accuracy on the training rows, each judged by the trees that did not draw it.

    Sample weights enter the splits and the leaves, and leave the bootstrap as it is.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, y = np.unique(y, return_inverse=True)
        votes, (unseen, wrong) = self._grow(X, y, len(self.classes_), sample_weight)
        voted = votes.any(axis=1)
        is_right = most_voted(votes[voted], self.seed_) == y[voted]
        self.oob_score_ = float(is_right.mean()) if voted.any() else np.nan
        self.oob_share_ = float(np.mean(unseen)) / len(y)
        self.tree_errors_ = np.where(unseen, wrong / np.maximum(unseen, 1), 0.5)
        return self

    def predict_proba(self, X: Any) -> Array:
        """Each class's share of the votes."""
        return self._mean_votes(X)

    def predict(self, X: Any) -> Array:
        winners = most_voted(self.predict_proba(X), self.seed_)
        return self.classes_[winners]


class ForestRegressor(RegressorMixin, _Forest):
    """A random forest for a quantity, with the parameters of `ForestClassifier`.

    By default `mtry` is a third of the attributes, and `nodesize` is 5. It counts each copy of a
    row that the bootstrap drew. `oob_score_` is the R² of `oob_prediction_`.
    """

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        summed, counts = self._grow(X, y, 0, sample_weight)[0].T
        voted = counts > 0
        self.oob_prediction_ = np.where(voted, summed / np.maximum(counts, 1), np.nan)
        is_defined = voted.sum() > 1
        self.oob_score_ = r2_score(y[voted], self.oob_prediction_[voted]) if is_defined else np.nan
        return self

    def predict(self, X: Any) -> Array:
        return self._mean_votes(X)[:, 0].copy()
