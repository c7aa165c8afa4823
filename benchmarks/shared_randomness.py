"""How far sharing randomness across mtry raises the minimum of the forest's CV curve.

    python benchmarks/shared_randomness.py

The oracle's forests are independent from one mtry to the next. A sweep of one mtry with a seed of
its own is such a forest, and is fast enough to cover all 20 datasets.
"""

import common
import numpy as np
import pandas as pd

from study.learners.forest.sweep import ForestGrower

NTREE, REPEATS = 100, 2


def cv_curves(problem):
    shared, independent = [], []
    for fold, scored, seed in problem.each_fold():
        grower = ForestGrower(fold.X, fold.y, problem.classes, fold.categorical)
        work = scored, [NTREE], [1]
        mtries = range(1, fold.X.shape[1] + 1)
        shared.append(next(grower.sweep(*work, mtries, seed))[0].argmax(axis=-1))
        alone = [next(grower.sweep(*work, [m], 1000 * seed + m))[0, 0] for m in mtries]
        independent.append(np.argmax(alone, axis=-1))
    return problem.cv_scores(shared), problem.cv_scores(independent)


def main():
    rows = []
    for cell, *work in common.paper_trials(None, REPEATS):
        if (cell.learner, cell.preprocessing) == ("rf", "raw"):
            shared, independent = cv_curves(common.problem_of(*work))
            rows.append([shared.min() - independent.min(), shared.mean() - independent.mean()])
    gaps = 100 * pd.DataFrame(rows, columns=["minimum", "mean over mtry"])
    common.print_table(gaps.agg(["mean", "sem", "count"]), 3)
    print("Shared less independent, in points of CV error.")


if __name__ == "__main__":
    main()
