"""The refitted SVM: scikit-learn's on small tables, and our own solver's on large ones."""

from copy import copy
from itertools import combinations
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.svm import SVC, SVR
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from study.core.dataset import Array
from study.learners.svm.products import has_near_tie, sums_by_products

# Above that, LIBSVM can take many minutes at a large Cost. A rough estimate, which can move a
# score: the two solvers stop at different points within the same tolerance.
MAX_LIBSVM_ROWS = 5000
# More rows than this are predicted by compiled code, which is quickest but must be loaded. Fewer
# get exactly LIBSVM's labels and order of scores, as the committed runs' test sets must.
MAX_LIBSVM_PREDICTIONS = 1200
MOST_ERROR = 1e-6  # a decision that rounding may have moved further is left to LIBSVM


def with_margins(votes: Array, margins: Array) -> Array:
    """Add to each class's votes a fraction that only breaks ties, as scikit-learn does."""
    return votes + margins / (3 * (np.abs(margins) + 1))


class Standardised(NamedTuple):
    """A target's standardised values, with the mean and the deviation that undo that."""

    values: Array
    centre: float
    unit: float


def standardised(y: Array) -> Standardised:
    """Standardise a target, so that its unit changes no digit of the result."""
    centre = float(np.mean(y))
    reach = float(np.abs(y - centre).max())  # dividing by it first keeps the squares finite
    unit = (reach and reach * float(np.std((y - centre) / reach))) or 1.0
    # Rounding hides the last digits, in which alone one unit's values differ from another's.
    return Standardised(np.round((y - centre) / unit, 8), centre, unit)


class _Machines(BaseEstimator):
    """The base of both SVMs. A machine is the model of one pair of classes, or of a regression.

    Once fitted it holds either `libsvm_`, or plain arrays for one machine after another.

    Machine m has the entries from `starts_[m]` to `starts_[m + 1]` of `weights_`, and of `rows_`,
    which point into `support_vectors_`.
    """

    cost: float
    gamma: float
    max_iter: int
    _has_wide_rows = False

    def _keep_libsvm(self, model: Any) -> None:
        self.libsvm_, self.support_, self.n_iter_ = model, model.support_, np.ravel(model.n_iter_)

    def _solve(self, X: Array, goals: Any, epsilon: float) -> None:
        """`goals` gives each machine's row numbers and its Goal."""
        from study.learners.svm.working_sets import solve_once

        rows, weights, intercepts, steps = [], [], [], []
        for numbers, goal in goals:
            settings = float(self.cost), float(self.gamma), float(epsilon), int(self.max_iter)
            solver, taken = solve_once(goal, X[numbers], *settings)
            rows.append(numbers[solver.weights != 0])
            weights.append(solver.weights[solver.weights != 0])
            intercepts.append(solver.intercept)
            steps.append(taken)
        self.libsvm_ = None
        self.support_, self.rows_ = np.unique(np.concatenate(rows), return_inverse=True)
        self.support_vectors_, self.weights_ = X[self.support_], np.concatenate(weights)
        self.starts_ = np.cumsum([0, *map(len, rows)])
        self.intercepts_, self.n_iter_ = np.array(intercepts), np.array(steps)

    def _decide(self, machine: int, X: Array) -> Array:
        from study.learners.svm.kernel_rows import kernel_sums

        part = slice(*self.starts_[machine : machine + 2])
        vectors, weights = self.support_vectors_[self.rows_[part]], self.weights_[part].copy()
        return kernel_sums(vectors, weights, X, float(self.gamma)) + self.intercepts_[machine]

    def for_wide_rows(self) -> Self:
        """A copy that predicts by our own code however few the rows, which is quicker if wide."""
        quick = copy(self)
        quick._has_wide_rows = True
        return quick

    def _follows_libsvm(self, X: Array) -> bool:
        is_little = len(X) <= MAX_LIBSVM_PREDICTIONS and not self._has_wide_rows
        return self.libsvm_ is not None and is_little

    def _decisions(self, X: Array) -> Array:
        """As [machine, row], and positive for the first class of a pair."""
        from study.learners.svm.kernel_rows import shared_kernel_sums

        if self.libsvm_ is None:
            return np.array([self._decide(machine, X) for machine in range(len(self.intercepts_))])
        vectors, weights, intercepts = self.machines()
        return shared_kernel_sums(vectors, weights, X, float(self.gamma)) + intercepts[:, None]

    def machines(self) -> tuple[Array, Array, Array]:
        """Give the support vectors, their weights as [machine, vector], and the intercepts."""
        if (model := self.libsvm_) is None:
            weights = np.zeros((len(self.intercepts_), len(self.support_vectors_)))
            machine = np.repeat(np.arange(len(weights)), np.diff(self.starts_))
            weights[machine, self.rows_] = self.weights_
            return self.support_vectors_, weights, self.intercepts_
        weights = model._dual_coef_
        if len(weights) > 1:  # LIBSVM packs each vector's weights against the other classes
            owner = np.repeat(np.arange(len(weights) + 1), model.n_support_)
            pairs = combinations(range(len(weights) + 1), 2)
            weights = np.array(
                [weights[b - 1] * (owner == a) + weights[a] * (owner == b) for a, b in pairs]
            )
        return model.support_vectors_, weights, model._intercept_

    def _checked(self, X: Array) -> Array:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False)


class SupportVectorClassifier(ClassifierMixin, _Machines):
    """An RBF-SVM with one-against-one voting."""

    breaks_ties_ = False  # in a model of our own solver that was saved without it

    def __init__(
        self,
        cost: float = 1.0,
        gamma: float = 1.0,
        max_iter: int = 10_000_000,
        max_libsvm_rows: float = MAX_LIBSVM_ROWS,
    ) -> None:
        self.cost, self.gamma = cost, gamma
        self.max_iter, self.max_libsvm_rows = max_iter, max_libsvm_rows

    def fit(self, X: Array, y: Array, sample_weight: Array | None = None) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64, order="C")
        (self.classes_, codes), self.breaks_ties_ = np.unique(y, return_inverse=True), True
        if len(X) <= self.max_libsvm_rows or len(self.classes_) < 2:  # SVC refuses one class
            model = SVC(C=self.cost, gamma=self.gamma, max_iter=self.max_iter)
            self._keep_libsvm(model.fit(X, y, sample_weight))
            return self
        from study.learners.svm.dual import two_classes

        check_classification_targets(y)
        weights = _check_sample_weight(sample_weight, X, dtype=np.float64, ensure_non_negative=True)

        def goal(first: int, second: int) -> Any:
            rows = np.flatnonzero((codes == first) | (codes == second))
            return rows, two_classes(np.where(codes[rows] == first, 1.0, -1.0), weights[rows])

        self._solve(X, (goal(*pair) for pair in self._pairs()), 0.0)
        return self

    def _pairs(self) -> list[tuple[int, int]]:
        return list(combinations(range(len(self.classes_)), 2))

    def _decisions_and_doubts(self, X: Array, ranks: bool) -> tuple[Array, Array]:
        """Give the decisions, and mark the rows on which LIBSVM's last digits could matter.

        They can decide a vote, and with `ranks` the order of two rows.
        """
        if not self._follows_libsvm(X):
            return self._decisions(X), np.zeros(len(X), bool)
        if len(self.libsvm_.n_support_) < len(self.classes_):  # it drops a class without weight
            return np.zeros((len(self._pairs()), len(X))), np.ones(len(X), bool)
        vectors, weights, intercepts = self.machines()
        with np.errstate(all="ignore"):  # a row that overflows is marked
            decisions, errors = sums_by_products(vectors, weights, X, float(self.gamma))
        decisions += intercepts[:, None]
        is_sure = (errors < MOST_ERROR) & (np.abs(decisions) > errors).all(axis=0)
        if ranks:
            is_sure &= ~has_near_tie(decisions[0], np.fmin(errors, MOST_ERROR))
        return decisions, ~is_sure

    def _votes_and_margins(self, by_pair: Array) -> Array:
        """Each as [class, row]."""
        votes, margins = found = np.zeros((2, len(self.classes_), by_pair.shape[1]))
        for (first, second), decisions in zip(self._pairs(), by_pair, strict=True):
            votes[first] += decisions > 0
            votes[second] += decisions <= 0
            margins[first] += decisions
            margins[second] -= decisions
        return found

    def decision_function(self, X: Array) -> Array:
        """With two classes, positive for the second. With more, about each class's votes."""
        X = self._checked(X)
        decisions, in_doubt = self._decisions_and_doubts(X, ranks=len(self.classes_) == 2)
        if len(self.classes_) == 2:
            found = -decisions[0]
        else:
            votes, margins = self._votes_and_margins(decisions)
            found = (with_margins(votes, margins) if self.breaks_ties_ or self.libsvm_ else votes).T
        if in_doubt.any():
            found[in_doubt] = self.libsvm_.decision_function(X[in_doubt])
        return found

    def predict(self, X: Array) -> Array:
        X = self._checked(X)
        decisions, in_doubt = self._decisions_and_doubts(X, ranks=False)
        labels = self.classes_[self._votes_and_margins(decisions)[0].argmax(axis=0)]
        if in_doubt.any():
            labels[in_doubt] = self.libsvm_.predict(X[in_doubt])
        return labels


class SupportVectorRegressor(RegressorMixin, _Machines):
    """Epsilon-SVR on the standardised target, so Cost and epsilon are in standard deviations."""

    def __init__(
        self,
        cost: float = 1.0,
        gamma: float = 1.0,
        epsilon: float = 0.1,
        max_iter: int = 10_000_000,
        max_libsvm_rows: float = MAX_LIBSVM_ROWS,
    ) -> None:
        self.cost, self.gamma, self.epsilon = cost, gamma, epsilon
        self.max_iter, self.max_libsvm_rows = max_iter, max_libsvm_rows

    def fit(self, X: Array, y: Array, sample_weight: Array | None = None) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64, order="C", y_numeric=True)
        targets, self.centre_, self.unit_ = standardised(y)
        if len(X) <= self.max_libsvm_rows:
            model = SVR(C=self.cost, gamma=self.gamma, epsilon=self.epsilon, max_iter=self.max_iter)
            self._keep_libsvm(model.fit(X, targets, sample_weight))
        else:
            from study.learners.svm.dual import regression

            weights = _check_sample_weight(sample_weight, X, ensure_non_negative=True)
            self._solve(X, [(np.arange(len(X)), regression(targets, weights))], self.epsilon)
        return self

    def predict(self, X: Array) -> Array:
        X = self._checked(X)
        values = self.libsvm_.predict(X) if self._follows_libsvm(X) else self._decisions(X)[0]
        return self.centre_ + self.unit_ * values
