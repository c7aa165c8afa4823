"""The steps that bring a table's cells into the form that a learner takes.

Each step learns from training rows alone, and knows which of its input columns each of its output
columns comes from. `preprocessing.py` puts them in order.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.base import OneToOneFeatureMixin, clone
from sklearn.preprocessing import KernelCenterer, Normalizer

from study.core.dataset import Array

COLUMN_STEP = 2.0**32  # above any level's code
BLANK = 2.0**31  # the code of a missing cell, where that is a level
MIXED = -1  # the source of an output column that is made from several inputs
BY_ROW = (KernelCenterer, Normalizer)  # they keep the columns' names, and yet mix their values


class Step(ABC):
    """One transformation of the columns. Missing cells are NaN, and categories are codes."""

    # Once it is fitted, for each output column:
    sources_: Array  # the input column that it comes from, or MIXED
    categorical_: Array  # whether it holds the codes of categories

    def fit_transform(self, X: Array, y: Array | None, categorical: Array) -> Array:
        """Learn from these training rows, and transform them. `categorical` is a mask of X."""
        self.sources_, self.categorical_ = np.arange(X.shape[1]), categorical
        self._learn(X)
        return self.transform(X)

    @abstractmethod
    def _learn(self, X: Array) -> None:
        """A step that changes the columns also sets `sources_` and `categorical_` anew."""

    @abstractmethod
    def transform(self, X: Array) -> Array:
        """Apply what was learned to any rows."""


@dataclass(eq=False)
class KeepColumns(Step):
    """Passes on the selected columns alone. `kept` has their places, rising."""

    kept: Array

    def _learn(self, X: Array) -> None:
        self.sources_, self.categorical_ = self.kept, self.categorical_[self.kept]

    def transform(self, X: Array) -> Array:
        return X.take(self.kept, axis=1)


@dataclass(eq=False)
class MarkMissing(Step):
    """Lets a learner see which cells were missing, in the columns of the mask `marked`.

    A missing category becomes a level of its own. A numeric column gets a second one, of 0 and 1.
    """

    marked: Array

    def _learn(self, X: Array) -> None:
        self.numbers_ = np.flatnonzero(self.marked & ~self.categorical_)
        self.sources_ = np.append(self.sources_, self.numbers_)
        self.categorical_ = np.append(self.categorical_, np.ones(len(self.numbers_), bool))

    def transform(self, X: Array) -> Array:
        is_missing = np.isnan(X)
        X = np.where(is_missing & self.marked & self.categorical_[: X.shape[1]], BLANK, X)
        return np.column_stack([X, is_missing[:, self.numbers_]])


@dataclass(frozen=True)
class Levels:
    """The codes seen in training. All columns share one sorted list, so no step loops over them."""

    columns: Array  # the categorical ones
    counts: Array  # how many levels each of them has
    seen: Array  # a code, plus COLUMN_STEP for each categorical column before its own

    @property
    def by_column(self) -> list[Array]:
        """Each categorical column's seen codes, rising."""
        return np.split(self.seen % COLUMN_STEP, np.cumsum(self.counts))[:-1]

    def renumbered(self, codes: Array, fill: Array) -> Array:
        """Each code's place among its column's seen ones. An unseen code takes that of `fill`."""
        steps = COLUMN_STEP * np.arange(len(self.columns))
        places = np.minimum(np.searchsorted(self.seen, codes + steps), len(self.seen) - 1)
        is_seen = self.seen[places] == codes + steps
        places = np.where(is_seen, places, np.searchsorted(self.seen, fill + steps))
        return places - (np.cumsum(self.counts) - self.counts)


def _medians(X: Array) -> Array:
    """Of each column's present cells, or 0 if it has none. `np.nanmedian` is far slower."""
    ordered, present = np.sort(X, axis=0), np.count_nonzero(~np.isnan(X), axis=0)
    columns = np.arange(X.shape[1])
    middle = (ordered[(present - 1) // 2, columns] + ordered[present // 2, columns]) / 2
    return np.where(present > 0, middle, 0.0)


def _levels_and_modes(X: Array, categorical: Array) -> tuple[Levels, Array]:
    codes = X[:, categorical]
    codes[0, np.isnan(codes).all(axis=0)] = 0  # an empty column has the one level 0
    keys = codes + COLUMN_STEP * np.arange(codes.shape[1])
    seen, times = np.unique(keys[~np.isnan(keys)], return_counts=True)
    owner = (seen // COLUMN_STEP).astype(int)
    counts = np.bincount(owner, minlength=codes.shape[1])
    commonest = np.lexsort((-times, owner))[np.cumsum(counts) - counts]
    return Levels(np.flatnonzero(categorical), counts, seen), seen[commonest] % COLUMN_STEP


def power_of_two_scale(spread: Any) -> Any:
    """A power of two to divide by, where numbers are too small or large for scikit-learn's trees.

    Those work in single precision, and have fixed thresholds of their own. The division is exact.
    """
    exponent = np.frexp(spread)[1]
    return np.ldexp(1.0, np.where((exponent < -6) | (exponent > 40), exponent, 0))


@dataclass(eq=False)
class FillMissing(Step):
    """Imputes a missing number by the median, and a missing category by the commonest level.

    With `renumbers`, the levels seen in training are numbered from 0, and an unseen one counts as
    missing. Both can be turned off, for a user's estimator that takes the table as it is.
    """

    fills: bool = True
    renumbers: bool = True

    def _learn(self, X: Array) -> None:
        numeric, self.fill_ = ~self.categorical_, np.zeros(X.shape[1])
        self.fill_[numeric] = _medians(X[:, numeric])
        self.levels_, self.fill_[~numeric] = _levels_and_modes(X, ~numeric)

    def transform(self, X: Array) -> Array:
        if self.fills:
            X = np.where(np.isnan(X), self.fill_, X)
        if self.renumbers and len(columns := self.levels_.columns):
            X[:, columns] = self.levels_.renumbered(X[:, columns], self.fill_[columns])
        return X


@dataclass(eq=False)
class Scale(Step):
    """Clips, shifts and divides each numeric column.

    The `kind` is "standardised" for z-scores, "scaled" for the range 0 to 1 after clipping at
    `clip_sd` standard deviations, "for trees" for what single precision needs, or "raw".
    """

    kind: str
    clip_sd: float | None = None

    def _learn(self, X: Array) -> None:
        numeric, columns = ~self.categorical_, X.shape[1]
        self.low_, self.high_ = np.full(columns, -np.inf), np.full(columns, np.inf)
        self.shift_, self.divisor_ = np.zeros(columns), np.ones(columns)
        if self.kind == "raw":
            return
        if np.isnan(numbers := X[:, numeric]).any():  # they were left for a user's estimator
            numbers[:] = np.where(np.isnan(numbers), _medians(numbers), numbers)
        if self.kind == "for trees":
            # No tree's splits depend on a column's origin or unit, but single precision does.
            lowest, spread = numbers.min(axis=0), np.ptp(numbers, axis=0)
            self.shift_[numeric] = np.where(np.abs(lowest) > 2**12 * spread, lowest, 0)
            self.divisor_[numeric] = power_of_two_scale(spread)
            return
        centre, spread = numbers.mean(axis=0), numbers.std(axis=0)
        if self.kind == "scaled":
            reach = np.inf if self.clip_sd is None else self.clip_sd * spread
            self.low_[numeric], self.high_[numeric] = centre - reach, centre + reach
            numbers = np.clip(numbers, centre - reach, centre + reach)
            centre, spread = numbers.min(axis=0), np.ptp(numbers, axis=0)
        self.shift_[numeric] = centre
        # Dividing by infinity makes a constant column 0, in scored rows too.
        self.divisor_[numeric] = np.where(np.ptp(numbers, axis=0) > 0, spread, np.inf)

    def transform(self, X: Array) -> Array:
        X = np.clip(X, self.low_, self.high_)
        X -= self.shift_
        X /= self.divisor_
        X += 0.0
        return X


@dataclass(eq=False)
class OneHot(Step):
    """Turns a category of more than two levels into one column of 0 and 1 for each level."""

    levels: Levels

    def _learn(self, X: Array) -> None:
        self.widths_ = np.ones(X.shape[1], int)  # how many columns each input becomes
        self.widths_[self.levels.columns] = np.where(self.levels.counts > 2, self.levels.counts, 1)
        self.sources_ = np.repeat(self.sources_, self.widths_)
        self.categorical_ = np.zeros(len(self.sources_), bool)

    def transform(self, X: Array) -> Array:
        if not len(self.levels.columns):
            return X
        widths, sources = self.widths_, self.sources_
        level = np.arange(len(sources)) - (np.cumsum(widths) - widths)[sources]
        copies = np.ascontiguousarray(X.take(sources, axis=1), float)
        np.copyto(copies, copies == level, where=widths[sources] > 1)
        return copies


@dataclass(eq=False)
class UsersStep(Step):
    """A scikit-learn transformer of the user's, such as PCA or SelectKBest. It may use the target.

    If it keeps no column, the learner gets one constant column, and so can only guess.
    """

    transformer: Any
    seed: int

    def fit_transform(self, X: Array, y: Array | None, categorical: Array) -> Array:
        fitted = self.transformer = seeded(clone(self.transformer), self.seed)
        # Not `fit` and then `transform`, since TargetEncoder treats its training rows otherwise.
        has_own_way = hasattr(fitted, "fit_transform")
        rows = self._input(X.copy())
        found = (
            fitted.fit_transform(rows, y) if has_own_way else fitted.fit(rows, y).transform(rows)
        )
        found = self._as_numbers(found, len(X))
        self._learn(found)
        return found

    def _learn(self, X: Array) -> None:
        self.sources_, self.categorical_ = np.full(X.shape[1], MIXED), np.zeros(X.shape[1], bool)
        if _keeps_columns_apart(self.transformer) and X.shape[1] == self.transformer.n_features_in_:
            self.sources_ = np.arange(X.shape[1])
        elif hasattr(self.transformer, "get_support") and self.transformer.get_support().any():
            self.sources_ = np.flatnonzero(self.transformer.get_support())

    def transform(self, X: Array) -> Array:
        return self._as_numbers(self.transformer.transform(self._input(X)), len(X))

    def _input(self, X: Array) -> Any:
        return X

    def _as_numbers(self, found: Any, rows: int) -> Array:
        found = np.ascontiguousarray(found.toarray() if issparse(found) else found, float)
        if found.ndim != 2 or len(found) != rows or not np.isfinite(found).all():
            raise ValueError(
                f"The step {type(self.transformer).__name__} must give one row of finite numbers "
                "for each row that it gets."
            )
        return found if found.shape[1] else np.zeros((rows, 1))


def _keeps_columns_apart(transformer: Any) -> bool:
    """Whether each output depends on the input in its place alone."""
    kind = type(transformer)
    is_known = kind.__module__.startswith("sklearn.preprocessing") and kind not in BY_ROW
    return is_known and isinstance(transformer, OneToOneFeatureMixin)


def seeded(model: Any, seed: int) -> Any:
    """The estimator, with this seed for every `random_state` in it that the user left open."""
    unseeded = [
        name
        for name, value in model.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    model.set_params(**dict.fromkeys(unseeded, seed))
    return model
