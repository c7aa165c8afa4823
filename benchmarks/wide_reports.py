"""Importance on wide tables, and the stability of a selection on real columns and on noise.

python benchmarks/wide_reports.py importance [TABLES]
python benchmarks/wide_reports.py stability [TABLES]
"""

import sys
import tempfile
import time

import numpy as np
import pandas as pd
from sklearn.model_selection import RepeatedStratifiedKFold
from threadpoolctl import threadpool_limits

import study
from study.analysis.importance import importances
from study.analysis.selection import Selection
from study.evaluation.column_ranking import ColumnRanker
from study.evaluation.treatments import make_split
from study.running.fitting import tune_and_fit
from study.running.one_trial import run_trial
from study.running.wide_importance import wide_importance

REAL = 5


def simulated(rows: int, columns: int, shift: float, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """The classes differ by `shift` standard deviations in the last columns."""
    X, y = np.random.default_rng(seed).normal(size=(rows, columns)), np.arange(rows) % 2
    X[:, -REAL:] += shift * y[:, None]
    return X, y


def share_of_time(result: study.Result, learner: str) -> float:
    """Of one trial's processor time, with its code loaded already."""
    trial, dataset = next(iter(result._run.plan.values())), result._run.datasets["data"]
    split = make_split(dataset, trial)
    fitted = tune_and_fit(trial, dataset, result._learners[learner], split)
    start = time.process_time()
    run_trial(trial, dataset, result._learners[learner])
    middle = time.process_time()
    wide_importance(fitted, dataset, split, 0)
    return (time.process_time() - middle) / (middle - start)


def importance(tables: int = 1) -> None:
    print("columns learner: share of the time, real among the first five, least real, most noise")
    for seed in range(tables):
        for columns in (500, 5000):
            X, y = simulated(200, columns, 1.0, seed)
            table = pd.DataFrame(X).add_prefix("x").assign(y=y)
            for learner in ("elastic-net", "svm", "rf"):
                with tempfile.TemporaryDirectory() as out:
                    options = {"repeats": 1, "jobs": 1, "verbose": False, "metric": "auc"}
                    result = study.compare(table, "y", learners=[learner], out=out, **options)
                (found,) = importances(result._found.main, "data").values()
                first = np.argsort(-found.mean)[:REAL] >= columns - REAL
                print(
                    f"{columns} {learner}: {share_of_time(result, learner):.0%}, "
                    f"{first.sum()}, {found.mean[-REAL:].min():.4f}, "
                    f"{found.mean[:-REAL].max():.4f}",
                    flush=True,
                )


def stability(tables: int = 10) -> None:
    print("rows columns shift: the index's median and range, tables with a noise column in 80%")
    for rows, columns, shift in ((100, 50, 0), (100, 2000, 0), (200, 2000, 1)):
        indices, has_steady_noise = [], []
        for seed in range(tables):
            X, y = simulated(rows, columns, shift, seed)
            ranker = ColumnRanker(X, y, np.zeros(columns, bool), True)
            splits = RepeatedStratifiedKFold(n_splits=5, n_repeats=2, random_state=0).split(X, y)
            kept = [{"kept": ranker.best(REAL, train, None)} for train, _ in splits]
            found = Selection(kept, columns)
            indices.append(found.stability)
            has_steady_noise.append(found.shares[: -REAL if shift else None].max() >= 0.8)
        print(
            f"{rows} {columns} {shift}: {np.median(indices):.2f} ({min(indices):.2f} to "
            f"{max(indices):.2f}), {np.mean(has_steady_noise):.0%}"
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        {"importance": importance, "stability": stability}[sys.argv[1]](*map(int, sys.argv[2:]))
