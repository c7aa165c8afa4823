"""Unlike learners combined, by vote or under a second model."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from study.core.dataset import Array
from study.evaluation.folds import draw_folds
from study.learners.forest.estimators import ForestClassifier
from study.learners.naive_bayes import FlooredGaussianNB

LOGISTIC_STEPS = 1000


class CountedVote(VotingClassifier):
    """A hard vote that also gives each class's share of the votes, which AUC needs."""

    def predict_proba(self, X: Any) -> Array:
        if self.voting == "soft":
            return super().predict_proba(X)
        ballots = np.asarray(self.transform(X))
        return np.average(np.eye(len(self.classes_))[ballots], axis=1, weights=self.weights)


class EveryClassFolds:
    """Stratified folds that all train on every class, as stacking needs.

    The one row of a class of one is therefore also among the rows that predict it.
    """

    def __init__(self, folds: int) -> None:
        self.folds = folds

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.folds

    def split(self, X: Array, y: Array, groups: Any = None) -> Iterator[tuple[Array, Array]]:
        folds, alone = draw_folds(y, None, self.folds, seed=0), np.bincount(y)[y] == 1
        for fold in np.unique(folds):
            yield np.flatnonzero((folds != fold) | alone), np.flatnonzero(folds == fold)


def _members() -> list[tuple[str, Any]]:
    return [
        ("svm", SVC()),
        ("logistic", LogisticRegression(max_iter=LOGISTIC_STEPS)),
        ("bayes", FlooredGaussianNB()),
    ]


def build_voting(regression: bool, **params: Any) -> CountedVote:
    return CountedVote(_members()).set_params(**params)


def build_stacking(regression: bool, folds: int, **params: Any) -> StackingClassifier:
    members = [*_members(), ("forest", ForestClassifier(100))]
    judge = LogisticRegression(max_iter=LOGISTIC_STEPS)
    return StackingClassifier(members, judge, cv=EveryClassFolds(folds)).set_params(**params)
