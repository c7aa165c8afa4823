"""Imputation, scaling and encoding, learned from training rows alone."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from study.model.dataset import Array

Encoding = Literal["codes", "one-hot"]
COLUMN_STEP = 2.0**32  # above any level's code


@dataclass(frozen=True)
class Levels:
    """The codes seen in training. All columns share one sorted list, so no step loops over them."""

    columns: Array  # the categorical ones
    counts: Array  # how many levels each of them has
    seen: Array  # a code, plus COLUMN_STEP for each categorical column before its own

    def renumbered(self, codes: Array, fill: Array) -> Array:
        """Each code's place among its column's seen ones. An unseen code takes that of `fill`."""
        steps = COLUMN_STEP * np.arange(len(self.columns))
        places = np.minimum(np.searchsorted(self.seen, codes + steps), len(self.seen) - 1)
        is_seen = self.seen[places] == codes + steps
        places = np.where(is_seen, places, np.searchsorted(self.seen, fill + steps))
        return places - (np.cumsum(self.counts) - self.counts)


@dataclass(frozen=True)
class Preprocessor:
    levels: Levels
    fill: Array
    low: Array
    high: Array
    shift: Array
    divisor: Array

    def clean(self, X: Array) -> Array:
        """Filled and scaled, one column an attribute. An unseen level counts as missing."""
        X = np.where(np.isnan(X), self.fill, X)
        if len(columns := self.levels.columns):
            X[:, columns] = self.levels.renumbered(X[:, columns], self.fill[columns])
        return (np.clip(X, self.low, self.high) - self.shift) / self.divisor + 0.0

    def encode(self, cleaned: Array, encoding: Encoding) -> Array:
        if encoding == "codes" or not len(self.levels.columns):
            return cleaned
        widths = np.ones(cleaned.shape[1], int)
        widths[self.levels.columns] = np.where(self.levels.counts > 2, self.levels.counts, 1)
        source = np.repeat(np.arange(len(widths)), widths)
        level = np.arange(len(source)) - (np.cumsum(widths) - widths)[source]
        copies = cleaned.take(source, axis=1)
        return np.ascontiguousarray(np.where(widths[source] > 1, copies == level, copies), float)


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


def fit_preprocessor(
    X: Array, categorical: Array, kind: str, clip_sd: float | None = None
) -> Preprocessor:
    """`kind` is raw, scaled (clip to mean +- clip_sd SD, then 0-1) or standardised."""
    columns = X.shape[1]
    fill = np.zeros(columns)
    fill[~categorical] = _medians(X[:, ~categorical])
    levels, fill[categorical] = _levels_and_modes(X, categorical)
    low, high = np.full(columns, -np.inf), np.full(columns, np.inf)
    shift, divisor = np.zeros(columns), np.ones(columns)
    if kind != "raw":
        numeric = ~categorical
        filled = np.where(np.isnan(X), fill, X)[:, numeric]
        centre, spread = filled.mean(axis=0), filled.std(axis=0)
        if kind == "scaled":
            low[numeric], high[numeric] = centre - clip_sd * spread, centre + clip_sd * spread
            filled = np.clip(filled, low[numeric], high[numeric])
            centre, spread = filled.min(axis=0), np.ptp(filled, axis=0)
        shift[numeric] = centre
        # Dividing by infinity makes a constant column 0, in scored rows too.
        divisor[numeric] = np.where(np.ptp(filled, axis=0) > 0, spread, np.inf)
    return Preprocessor(levels, fill, low, high, shift, divisor)
