"""Imputation, scaling and encoding, learned from training rows alone."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from study.model.dataset import Array

Encoding = Literal["codes", "one-hot"]


@dataclass(frozen=True)
class Preprocessor:
    levels: dict[int, Array]  # for each categorical column, the codes seen in training
    fill: Array
    low: Array
    high: Array
    shift: Array
    divisor: Array

    def clean(self, X: Array) -> Array:
        """Filled and scaled, one column an attribute. An unseen level counts as missing."""
        X = np.where(np.isnan(X), self.fill, X)
        for column, seen in self.levels.items():
            known = np.where(np.isin(X[:, column], seen), X[:, column], self.fill[column])
            X[:, column] = np.searchsorted(seen, known)
        return (np.clip(X, self.low, self.high) - self.shift) / self.divisor + 0.0

    def encode(self, cleaned: Array, encoding: Encoding) -> Array:
        if encoding == "codes" or not self.levels:
            return cleaned
        widths = [len(self.levels.get(column, ())) for column in range(cleaned.shape[1])]
        return np.column_stack(
            [
                values[:, None] == np.arange(width) if width > 2 else values
                for values, width in zip(cleaned.T, widths, strict=True)
            ]
        ).astype(float)


def fit_preprocessor(
    X: Array, categorical: Array, kind: str, clip_sd: float | None = None
) -> Preprocessor:
    """`kind` is raw, scaled (clip to mean +- clip_sd SD, then 0-1) or standardised."""
    columns = X.shape[1]
    levels, fill = {}, np.zeros(columns)
    for column, values in enumerate(X.T):
        present = values[~np.isnan(values)]
        present = present if len(present) else np.zeros(1)
        if categorical[column]:
            levels[column], counts = np.unique(present, return_counts=True)
            fill[column] = levels[column][counts.argmax()]
        else:
            fill[column] = np.median(present)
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
