"""How often each test finds the gap between the forest and the tuned SVM, in real tables' samples.

The true gap comes from rows outside each sample. Where it is near zero no test can find it, so
power is also given for a gap moved to where the corrected t-test finds it a quarter of the time.

In time, the tables are made up, and one of two like learners gets columns that tell less.
"""

import zlib
from collections import defaultdict
from dataclasses import replace
from functools import partial

import numpy as np
from calibration_alarms import null_pair
from calibration_nulls import Null, centroid, linear
from calibration_trials import Pair, run_pair

from study.analysis.held_out import HeldOut
from study.core.dataset import Array, Dataset
from study.data.packaged.catalog import load_packaged
from study.evaluation.folds import draw_folds
from study.learners.forest.sweep import ForestGrower
from study.learners.svm.sweep import sweep_svm
from study.metrics.registry import METRICS

SETTINGS = [("magic", 120), ("magic", 400), ("spambase", 120), ("spambase", 300)]
SETTINGS += [("skillcraft", 200)]
OUTSIDE_ROWS = 1000
TREES, TUNING_FOLDS, MAX_STEPS = 100, 3, 10**6
COSTS, GAMMAS = [0.25, 1, 4, 16, 64], np.array([1 / 16, 1 / 4, 1, 4])  # gammas times the columns

_IN_TIME = Null(centroid, rows=400, signal=0.8, resampling="time", memory=0.8, handicap=0.5)
IN_TIME = {
    "error, no memory": replace(_IN_TIME, memory=0),
    "error": _IN_TIME,
    "error, 2,000 rows": replace(_IN_TIME, rows=2000),
    "AUC": replace(_IN_TIME, metric="auc"),
    "MAE": replace(_IN_TIME, learner=linear, metric="mae", shares=()),
}


def forest(table: Dataset, train: Array, test: Array, seed: int) -> Array:
    """Like `svm`, gives scores that are positive for the second class."""
    mtry = int(np.sqrt(table.X.shape[1]))
    grower = ForestGrower(table.X[train], table.y[train], 2)
    votes = next(grower.sweep(table.X[test], [TREES], [1], [mtry], seed))[0, 0]
    return votes[:, 1] - votes[:, 0]


def svm(table: Dataset, train: Array, test: Array, seed: int) -> Array:
    middle, spread = table.X[train].mean(axis=0), table.X[train].std(axis=0)
    X, scored = ((table.X[rows] - middle) / np.where(spread, spread, 1) for rows in (train, test))
    y, gammas = table.y[train], GAMMAS / X.shape[1]
    folds, errors = draw_folds(y, None, TUNING_FOLDS, seed), np.zeros((len(COSTS), len(gammas)))
    for fold in range(TUNING_FOLDS):
        held = folds == fold
        labels = sweep_svm(X[~held], y[~held], X[held], COSTS, gammas, max_steps=MAX_STEPS)[0]
        errors += (labels != y[held]).sum(axis=-1)
    cost, gamma = np.unravel_index(errors.argmin(), errors.shape)
    return sweep_svm(X, y, scored, [COSTS[cost]], [gammas[gamma]], max_steps=MAX_STEPS)[1][0, 0]


def population(name: str) -> Dataset:
    """Complete rows without copies, in two classes. A numeric target is cut at its median."""
    table = load_packaged(name)
    y = table.y if table.classes else (table.y > np.median(table.y)).astype(int)
    rows = np.unique(table.X, axis=0, return_index=True)[1]
    rows = rows[np.isfinite(table.X[rows]).all(axis=1)]
    return _rows_of(replace(table, y=y, classes=("0", "1"), positive=1), rows)


def _rows_of(table: Dataset, rows: Array) -> Dataset:
    return replace(table, X=table.X[rows], y=table.y[rows], source_rows=table.source_rows[rows])


def _for_error(pair: Pair) -> Pair:
    first, second = (
        [HeldOut(split.rows, split.responses > 0) for split in splits]
        for splits in (pair.first, pair.second)
    )
    return replace(pair, first=first, second=second, metric=METRICS["error"])


def measure_power(name: str, rows: int, samples: int, seed: int) -> list[dict[str, object]]:
    """One line for each metric and test."""
    table, found = population(name), defaultdict(list)
    for number in range(samples):
        rng = np.random.default_rng([seed, zlib.crc32(name.encode()), rows, number])
        drawn, outside = np.split(rng.permutation(len(table.y))[: rows + OUTSIDE_ROWS], [rows])
        sample = _rows_of(table, drawn)
        predictors = partial(forest, sample), partial(svm, sample)
        for scheme in ("holdout", "cv"):
            by_auc = run_pair(sample, predictors, METRICS["auc"], scheme, None, rng)
            train = drawn[by_auc.resampling.split(0, 0)[0]]
            scores = np.array([learner(table, train, outside, number) for learner in (forest, svm)])
            for pair, responses in ((_for_error(by_auc), scores > 0), (by_auc, scores)):
                gap = np.subtract(*pair.metric.compute(table.y[outside], responses, 1))
                tests = {f"units, {scheme}": pair.by_clusters()}
                if scheme == "holdout":
                    tests["corrected t"] = pair.by_corrected_t()
                for test, estimate in tests.items():
                    found[pair.metric.name, test].append((gap, estimate.low, estimate.high))
    return [
        {"metric": metric, "sample": f"{name}, {rows}", "test": test}
        | _rates(np.array(intervals, float), np.array(found[metric, "corrected t"], float))
        for (metric, test), intervals in found.items()
    ]


def _rates(intervals: Array, corrected: Array) -> dict[str, float]:
    """In percent, from each sample's gap on outside rows and the two ends of its interval."""
    gaps, low, high = intervals.T
    gap = gaps.mean()
    moved_gap = np.nanquantile(_gap_needed(corrected, np.sign(gap)), 0.25)
    needed = _gap_needed(intervals, np.sign(gap))
    return {
        "true gap": 100 * gap,
        "power": 100 * np.mean(abs(gap) > needed),
        "power, moved gap": 100 * np.mean(moved_gap > needed),
        "misses true gap": 100 * np.mean((low > gap) | (high < gap)),
    }


def _gap_needed(intervals: Array, direction: float) -> Array:
    """For each sample, the smallest true gap at which its interval would exclude zero."""
    gaps, low, high = intervals.T
    return gaps.mean() - low if direction > 0 else high - gaps.mean()


def measure_power_in_time(name: str, tables: int, seed: int) -> dict[str, float]:
    """In percent. The true gap is the mean over all tables, and their spread its true error."""
    pairs = [
        null_pair(IN_TIME[name], np.random.default_rng([seed, zlib.crc32(name.encode()), table]))
        for table in range(tables)
    ]
    ours, corrected = [p.by_clusters() for p in pairs], [p.by_corrected_t() for p in pairs]
    seen = np.array([estimate.mean for estimate in ours])
    gap, is_right = seen.mean(), seen * seen.mean() > 0
    return {
        "true gap": 100 * gap,
        "known variance": 100 * np.mean(is_right & (abs(seen) > 1.96 * seen.std(ddof=1))),
        "corrected t": 100 * np.mean(is_right & [e.significant for e in corrected]),
        "units": 100 * np.mean(is_right & [e.significant for e in ours]),
        "no verdict": 100 * np.mean([e.p is None for e in ours]),
        "misses true gap": 100 * np.mean([not e.low <= gap <= e.high for e in ours if e.p]),
    }
