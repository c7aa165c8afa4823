"""Imputation, scaling and encoding, learned from training rows alone."""

from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from study.core.dataset import Array

Encoding = Literal["codes", "one-hot", "frame"]
COLUMN_STEP = 2.0**32  # above any level's code
BLANK = 2.0**31  # the code of a missing cell, where that is a level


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


class Preprocessor(TransformerMixin, BaseEstimator):
    """From a dataset's cells to a learner's input.

    Parameters
    ----------
    categorical
        A mask of the columns that hold the codes of categories.
    kind
        "raw", "scaled" (clip, then map to 0-1) or "standardised".
    clip_sd
        How many standard deviations from the mean "scaled" clips at. None clips nothing.
    encoding
        Of categories: "codes", "one-hot", or "frame", which leaves them and missing cells alone.
    marked
        A mask of the columns whose missing cells keep their signal: as a level of a category, or
        as one more column, of 0 and 1, for a number.
    always_fills
        Impute under "frame" too.
    """

    def __init__(
        self,
        categorical: Array,
        kind: str = "raw",
        clip_sd: float | None = 3.0,
        encoding: Encoding = "codes",
        marked: Array | None = None,
        always_fills: bool = False,
    ) -> None:
        self.categorical = categorical
        self.kind = kind
        self.clip_sd = clip_sd
        self.encoding = encoding
        self.marked = marked
        self.always_fills = always_fills

    @property
    def sources(self) -> Array:
        """For each cleaned column, the dataset's column that it comes from."""
        columns = np.arange(len(self.categorical))
        if self.marked is None:
            return columns
        return np.append(columns, columns[self.marked & ~self.categorical])

    def _with_marks(self, X: Array) -> Array:
        if self.marked is None:
            return X
        is_missing = np.isnan(X)
        X = np.where(is_missing & self.marked & self.categorical, BLANK, X)
        return np.column_stack([X, is_missing[:, self.marked & ~self.categorical]])

    def fit(self, X: Array, y: Any = None) -> Self:
        X = self._with_marks(X)
        columns = X.shape[1]
        self.categorical_ = (
            np.append(self.categorical, [True] * (columns - len(self.categorical))) > 0
        )
        numeric, self.fill_ = ~self.categorical_, np.zeros(columns)
        self.fill_[numeric] = _medians(X[:, numeric])
        self.levels_, self.fill_[~numeric] = _levels_and_modes(X, ~numeric)
        self.low_, self.high_ = np.full(columns, -np.inf), np.full(columns, np.inf)
        self.shift_, self.divisor_ = np.zeros(columns), np.ones(columns)
        filled = np.where(np.isnan(X), self.fill_, X)[:, numeric]
        if self.kind == "raw" and self.encoding == "codes":
            # No tree's splits depend on a column's origin or unit, but single precision does.
            lowest, spread = filled.min(axis=0), np.ptp(filled, axis=0)
            self.shift_[numeric] = np.where(np.abs(lowest) > 2**12 * spread, lowest, 0)
            self.divisor_[numeric] = power_of_two_scale(spread)
        elif self.kind != "raw":
            centre, spread = filled.mean(axis=0), filled.std(axis=0)
            if self.kind == "scaled":
                reach = np.inf if self.clip_sd is None else self.clip_sd * spread
                self.low_[numeric], self.high_[numeric] = centre - reach, centre + reach
                filled = np.clip(filled, centre - reach, centre + reach)
                centre, spread = filled.min(axis=0), np.ptp(filled, axis=0)
            self.shift_[numeric] = centre
            # Dividing by infinity makes a constant column 0, in scored rows too.
            self.divisor_[numeric] = np.where(np.ptp(filled, axis=0) > 0, spread, np.inf)
        return self

    def clean(self, X: Array) -> Array:
        """Filled and scaled, one column an attribute. An unseen level counts as missing."""
        X = self._with_marks(X)
        if self.encoding != "frame" or self.always_fills:
            X = np.where(np.isnan(X), self.fill_, X)
        if self.encoding != "frame" and len(columns := self.levels_.columns):
            X[:, columns] = self.levels_.renumbered(X[:, columns], self.fill_[columns])
        return (np.clip(X, self.low_, self.high_) - self.shift_) / self.divisor_ + 0.0

    @property
    def widths(self) -> Array:
        """How many of the learner's inputs each cleaned column becomes."""
        widths = np.ones(len(self.fill_), int)
        if self.encoding == "one-hot":
            widths[self.levels_.columns] = np.where(self.levels_.counts > 2, self.levels_.counts, 1)
        return widths

    def encode(self, cleaned: Array) -> Array:
        if self.encoding != "one-hot" or not len(self.levels_.columns):
            return cleaned
        widths = self.widths
        source = np.repeat(np.arange(len(widths)), widths)
        level = np.arange(len(source)) - (np.cumsum(widths) - widths)[source]
        copies = cleaned.take(source, axis=1)
        return np.ascontiguousarray(np.where(widths[source] > 1, copies == level, copies), float)

    def transform(self, X: Array) -> Array:
        return self.encode(self.clean(X))


def rows_without_outliers(X: Array, categorical: Array, most_sd: float) -> Array:
    """A mask of the rows whose numbers all lie within `most_sd` SD of their columns' means."""
    z_scores = Preprocessor(categorical, "standardised").fit(X).clean(X)[:, ~categorical]
    return np.abs(z_scores).max(axis=1, initial=0) <= most_sd
