"""A learner of your own: any class with scikit-learn's interface."""

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin


class NearestMedian(ClassifierMixin, BaseEstimator):
    def __init__(self, power=2):
        self.power = power

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        self.medians_ = np.array([np.median(X[y == label], axis=0) for label in self.classes_])
        return self

    def _distances(self, X):
        return (np.abs(X[:, None] - self.medians_) ** self.power).sum(axis=2)

    def predict(self, X):
        return self.classes_[self._distances(X).argmin(axis=1)]

    def decision_function(self, X):
        """Needed only for AUC: higher for the second of two classes."""
        distances = self._distances(X)
        return distances[:, 0] - distances[:, 1]
