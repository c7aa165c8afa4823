"""Made-up tables on which neither of two learners is better, and learners quick enough for them.

One learner gets the left half of the columns and a copy of it gets the right half. The halves have
the same distribution, so the true difference is exactly zero, whatever the learner and the metric.
Against the baseline, no column has any signal.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.spatial.distance import cdist
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    LeaveOneGroupOut,
    LeaveOneOut,
    ShuffleSplit,
    TimeSeriesSplit,
)

from study.core.dataset import Array, Column, Dataset
from study.core.roles.centres import Centres
from study.core.roles.places import Places
from study.data.users_splits import with_splitter
from study.learners.forest.sweep import ForestGrower

HALF = 5  # columns for each learner
TRAINING_FILE_ROWS = 100
TIME_GAP = 10  # rows

# From training rows, their targets, the rows to predict and a seed. Targets are one column of
# values, or an indicator column for each class, so that one function serves both tasks.
Learner = Callable[[Array, Array, Array, int], Array]


def centroid(X: Array, Y: Array, scored: Array, _: int) -> Array:
    counts = Y.sum(axis=0)
    distances = cdist(scored, Y.T @ X / np.maximum(counts, 1)[:, None], "sqeuclidean")
    return np.where(counts > 0, -distances, -1e9)


def neighbours(count: int) -> Learner:
    def predict(X: Array, Y: Array, scored: Array, _: int) -> Array:
        nearest = np.argpartition(cdist(scored, X, "sqeuclidean"), count)[:, :count]
        return Y[nearest].mean(axis=1)

    return predict


def stump(X: Array, Y: Array, scored: Array, _: int) -> Array:
    """Cuts one column at its mean."""
    middle = X.mean(axis=0)
    column = np.abs((X - middle).T @ Y[:, -1]).argmax()
    high = X[:, column] > middle[column]
    return np.where(scored[:, [column]] > middle[column], Y[high].mean(0), Y[~high].mean(0))


def tree(X: Array, Y: Array, scored: Array, seed: int) -> Array:
    """One unpruned tree of the product's forest, with its bootstrap and its random columns."""
    return next(ForestGrower(X, Y.argmax(axis=1), Y.shape[1]).sweep(scored, [1], [1], [2], seed))[
        0, 0
    ]


def linear(X: Array, Y: Array, scored: Array, _: int) -> Array:
    middle = X.mean(axis=0)
    centred = X - middle
    return Y.mean(axis=0) + (scored - middle) @ np.linalg.solve(centred.T @ centred, centred.T @ Y)


def erratic(X: Array, Y: Array, scored: Array, seed: int) -> Array:
    """A fit as good as its seed, like a network that may not converge. It sees 1 to 5 columns."""
    seen = 1 + seed % HALF
    return centroid(X[:, :seen], Y, scored[:, :seen], seed)


def baseline(X: Array, Y: Array, scored: Array, _: int) -> Array:
    return np.tile(Y.mean(axis=0), (len(scored), 1))


@dataclass(frozen=True)
class Null:
    learner: Learner
    metric: str = "error"
    rows: int = 200
    signal: float = 0.5  # the gap between classes, or the slope, in each column
    shares: tuple[float, ...] = (0.5, 0.5)  # of the classes; empty for regression
    resampling: str = "cv"  # or holdout, time, blocks, file for a separate test file, or given
    splitter: Any = None  # what gives those splits
    repeats: int | None = None  # by default the product's
    folds: int | None = None  # of cv
    groups: int = 0
    unequal_groups: bool = False
    groups_are: str = ""  # centres, or clumps on a map
    memory: float = 0  # in time: the correlation of each row with the one before
    against_baseline: bool = False
    likeness: float = 0  # the correlation of each column's noise with that of its twin
    alike_but_for_noise: bool = False  # the halves differ only in one column, which has no signal
    handicap: float = 0  # the share of the signal that the right half lacks: then it is no null

    def table(self, rng: np.random.Generator) -> Dataset:
        if self.resampling == "file":
            return self._with_test_file(rng)
        groups = self._groups(rng)
        X, y = self._draw(self.rows, groups, rng)
        if self.alike_but_for_noise:
            X[:, HALF:] = X[:, :HALF]
            X[:, [HALF - 1, -1]] = rng.normal(size=(self.rows, 2))
        time = np.arange(self.rows) if self.resampling in ("time", "blocks") else None
        dataset = self._dataset(X, y, groups=groups, time=time, time_gap=TIME_GAP)
        dataset = replace(dataset, time_has_direction=self.resampling != "blocks")
        if self.groups_are == "centres":
            names = list(map(str, range(self.groups)))
            return replace(dataset, groups=None, centres=Centres("site", names, groups, True))
        if self.groups_are == "clumps":
            at = rng.random((self.groups, 2))[groups]
            return replace(dataset, places=Places(["x", "y"], at, False, "", self.groups, True))
        if self.resampling == "given":
            return with_splitter(dataset, self.splitter, pd.DataFrame(X), int(rng.integers(2**31)))
        return dataset

    def _with_test_file(self, rng: np.random.Generator) -> Dataset:
        """A test file's verdict is about these very fits. So all tables have one training file,
        and its halves are equal."""
        half, y = self._draw(TRAINING_FILE_ROWS, None, np.random.default_rng(0))
        test_X, test_y = self._draw(self.rows, None, rng)
        X, y = np.vstack([np.tile(half[:, :HALF], 2), test_X]), np.append(y, test_y)
        return self._dataset(X, y, is_test=np.arange(len(y)) >= TRAINING_FILE_ROWS)

    def _groups(self, rng: np.random.Generator) -> Array | None:
        if not self.groups:
            return None
        if not self.unequal_groups:
            return np.arange(self.rows) % self.groups
        sizes = rng.lognormal(size=self.groups)
        others = rng.choice(self.groups, self.rows - self.groups, p=sizes / sizes.sum())
        return rng.permutation(np.append(np.arange(self.groups), others))

    def _draw(self, rows: int, groups: Array | None, rng: np.random.Generator) -> tuple[Array, ...]:
        X = _series(rng.normal(size=(rows, 2 * HALF)), self.memory)
        X[:, HALF:] = self.likeness * X[:, :HALF] + np.sqrt(1 - self.likeness**2) * X[:, HALF:]
        # How much each column tells differs between groups, and drifts in time.
        signal = np.full(X.shape, float(self.signal))
        signal[:, HALF:] *= 1 - self.handicap
        if groups is not None:
            signal += rng.normal(0, 0.7, (self.groups, 2 * HALF))[groups]
        if self.memory and self.signal:
            signal += 0.4 * _series(rng.normal(size=X.shape), self.memory)
        if not self.shares:
            return X, (signal * X).sum(axis=1) + _series(rng.standard_t(5, rows), self.memory)
        y = np.searchsorted(np.cumsum(self.shares), (np.arange(rows) + 0.5) / rows)
        if self.memory:
            y = y[_series(rng.normal(size=rows), self.memory).argsort().argsort()]
        if len(self.shares) == 2:
            return X + signal * (y[:, None] - 0.5), y
        return X + signal * (y[:, None] == np.arange(2 * HALF) % HALF), y

    def _dataset(self, X: Array, y: Array, **structure: Any) -> Dataset:
        return Dataset(
            name="null",
            X=X,
            y=y,
            columns=tuple(Column(str(column)) for column in range(X.shape[1])),
            classes=tuple(map(str, range(len(self.shares)))),
            source_rows=np.arange(1, len(y) + 1),
            positive=1 if len(self.shares) == 2 else None,
            **structure,
        )


def _series(noise: Array, memory: float) -> Array:
    """A first-order autoregression down the rows, with the variance of the noise."""
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], noise, axis=0) if memory else noise


RARE, UNEVEN, THREE = (0.9, 0.1), (0.7, 0.3), (1 / 3, 1 / 3, 1 / 3)
WITH_RARE = (0.5, 0.3, 0.15, 0.03, 0.02)

# The method was worked out on these, with other seeds than the benchmark's.
DESIGN = {
    "centroid": Null(centroid, rows=300),
    "centroid, no signal": Null(centroid, rows=300, signal=0),
    "centroid, no signal, 60 rows": Null(centroid, rows=60, signal=0),
    "1 neighbour": Null(neighbours(1)),
    "15 neighbours": Null(neighbours(15)),
    "stump, no signal": Null(stump, signal=0),
    "AUC": Null(centroid, "auc"),
    "AUC, 20 positives": Null(centroid, "auc", shares=RARE),
    "AUC, 20 positives, no signal": Null(centroid, "auc", signal=0, shares=RARE),
    "AUC, 60 rows": Null(centroid, "auc", rows=60, signal=0.3, shares=UNEVEN),
    "RMSE, heavy tails": Null(linear, "rmse", signal=0.3, shares=()),
    "6 groups": Null(centroid, rows=300, groups=6),
    "30 groups": Null(centroid, rows=300, groups=30),
    "average precision, 20 positives": Null(centroid, "average-precision", shares=RARE),
    "macro F1, rare classes": Null(centroid, "macro-f1", signal=1.5, shares=WITH_RARE),
    "balanced accuracy, rare classes": Null(
        centroid, "balanced-accuracy", signal=1.5, shares=WITH_RARE
    ),
    "time": Null(centroid, rows=400, resampling="time", memory=0.8),
    "test file": Null(centroid, resampling="file", repeats=1),
    "against the baseline, AUC": Null(centroid, "auc", signal=0, against_baseline=True),
    "erratic fits, 2,000 rows, 1 repeat": Null(erratic, rows=2000, signal=1, repeats=1),
}

# These were first run when the method was settled.
FRESH = {
    "tree": Null(tree),
    "tree, 3 classes, macro F1": Null(tree, "macro-f1", rows=150, signal=1.5, shares=THREE),
    "5 neighbours, 3 classes": Null(neighbours(5), rows=150, signal=1, shares=THREE),
    "1 neighbour, no signal, 1 repeat": Null(neighbours(1), signal=0, repeats=1),
    "linear, few errors, 80 rows": Null(linear, rows=80, signal=1.8),
    "stump, hold-out": Null(stump, resampling="holdout"),
    "recall, 30 positives": Null(centroid, "recall", rows=150, shares=(0.8, 0.2)),
    "balanced accuracy, 20 positives, no signal": Null(
        centroid, "balanced-accuracy", signal=0, shares=RARE
    ),
    "AUC, 8 positives": Null(linear, "auc", rows=160, shares=(0.95, 0.05)),
    "AUC, 15 neighbours, no signal": Null(neighbours(15), "auc", rows=120, signal=0),
    "AUC, hold-out, no signal": Null(linear, "auc", signal=0, shares=RARE, resampling="holdout"),
    "average precision, no signal": Null(linear, "average-precision", signal=0, shares=UNEVEN),
    "MAE, 5 neighbours": Null(neighbours(5), "mae", signal=0.3, shares=()),
    "SSE, stump, hold-out": Null(stump, "sse", signal=0.3, shares=(), resampling="holdout"),
    "12 unequal groups": Null(centroid, rows=300, groups=12, unequal_groups=True),
    "8 groups, AUC": Null(linear, "auc", rows=240, groups=8),
    "30 unequal groups, RMSE": Null(
        linear, "rmse", rows=300, shares=(), groups=30, unequal_groups=True
    ),
    "time, no signal, 5 neighbours": Null(
        neighbours(5), rows=400, signal=0, resampling="time", memory=0.9
    ),
    "log-loss, 30 positives": Null(linear, "log-loss", shares=(0.85, 0.15)),
    "log-loss, 15 neighbours, 3 classes": Null(neighbours(15), "log-loss", signal=1, shares=THREE),
    "Brier score, 15 neighbours, no signal": Null(neighbours(15), "brier", signal=0, shares=UNEVEN),
    "R², 5 neighbours": Null(neighbours(5), "r2", signal=0.3, shares=()),
    "time, MAE": Null(linear, "mae", rows=400, shares=(), resampling="time", memory=0.95),
    "time and 20 groups, AUC": Null(
        centroid, "auc", rows=400, resampling="time", groups=20, memory=0.5
    ),
    "test file, AUC, 20 positives": Null(linear, "auc", shares=RARE, resampling="file", repeats=1),
    "test file, tree, 10 seeds": Null(tree, resampling="file", repeats=10),
    "against the baseline, 1 neighbour": Null(neighbours(1), signal=0, against_baseline=True),
    "against the baseline, 3 classes": Null(
        centroid, "balanced-accuracy", rows=150, signal=0, shares=THREE, against_baseline=True
    ),
}

# Nearly identical learners. Their difference comes largely from the training rows, which is where
# intervals from cross-validation are known to fail. The last four are also nearly perfect.
ALIKE = {
    "centroid, alike columns": Null(centroid, likeness=0.99),
    "centroid, one noise column": Null(centroid, alike_but_for_noise=True),
    "linear, one noise column, 1,000 rows": Null(linear, rows=1000, alike_but_for_noise=True),
    "5 neighbours, alike columns": Null(neighbours(5), likeness=0.99),
    "stump, one noise column": Null(stump, signal=0.3, alike_but_for_noise=True),
    "AUC, alike columns": Null(linear, "auc", likeness=0.99),
    "AUC, one noise column": Null(linear, "auc", alike_but_for_noise=True),
    "RMSE, alike columns": Null(linear, "rmse", signal=0.3, shares=(), likeness=0.99),
    "RMSE, one noise column": Null(linear, "rmse", shares=(), alike_but_for_noise=True),
    "MAE, one noise column, 60 rows": Null(
        linear, "mae", rows=60, shares=(), alike_but_for_noise=True
    ),
    "RMSE, alike columns, 2 repeats": Null(
        linear, "rmse", rows=60, signal=0.3, shares=(), likeness=0.99, repeats=2
    ),
    "AUC, alike columns, no signal, 2 repeats": Null(
        linear, "auc", rows=100, signal=0, likeness=0.9, repeats=2
    ),
    "stump, alike columns, 2 repeats": Null(stump, signal=0.3, likeness=0.9, repeats=2),
    "few errors, 1 neighbour": Null(neighbours(1), rows=120, signal=2, likeness=0.9),
    "few errors, hold-out": Null(linear, rows=150, signal=2, likeness=0.9, resampling="holdout"),
    "few errors, AUC": Null(centroid, "auc", rows=120, signal=1.6, likeness=0.9),
    "few errors, rare classes": Null(
        centroid, "balanced-accuracy", signal=4, shares=WITH_RARE, likeness=0.9
    ),
}

# Other ways to split. The stump without a signal is the most unstable learner that we found, and
# the factor for many folds was worked out on it, with other seeds than the benchmark's.
_given = partial(Null, resampling="given")
OTHER_SPLITS = {
    "blocks": Null(centroid, rows=400, resampling="blocks", memory=0.8),
    "50 folds, stump, no signal": Null(stump, signal=0, repeats=1, folds=50),
    "KFold(10), stump, no signal": _given(stump, signal=0, splitter=KFold(10, shuffle=True)),
    "KFold(20), stump, no signal": _given(stump, signal=0, splitter=KFold(20, shuffle=True)),
    "30 groups left out in turn, stump, no signal": _given(
        stump, signal=0, groups=30, splitter=LeaveOneGroupOut()
    ),
    "GroupKFold, 5 neighbours": _given(neighbours(5), groups=20, splitter=GroupKFold()),
    "ShuffleSplit(20), AUC": _given(linear, "auc", splitter=ShuffleSplit(20)),
    "TimeSeriesSplit, MAE": _given(linear, "mae", shares=(), splitter=TimeSeriesSplit()),
    "LeaveOneOut, stump, MAE": _given(stump, "mae", rows=60, shares=(), splitter=LeaveOneOut()),
    "8 centres, AUC": Null(linear, "auc", rows=320, groups=8, groups_are="centres"),
    "20 clumps, 5 neighbours": Null(neighbours(5), groups=20, groups_are="clumps"),
}
