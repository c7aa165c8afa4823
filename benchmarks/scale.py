"""How the search grows with the rows: one fold of a scaled trial, in both engines.

    python benchmarks/scale.py [spambase,magic]

The fast engine searches its whole grid. scikit-learn would take hours, so its time is scaled up
from a sample: the forest at the middle mtry, and the SVM at three low Costs of one Gamma.
High Costs are far slower, so the SVM's figure errs in scikit-learn's favour.
"""

import sys

import common
import pandas as pd
from common import timed
from sklearn.svm import SVC

from study.learners.forest.sweep import sweep_forest
from study.learners.forest.tuning import plain_votes
from study.learners.svm.sweep import sweep_svm

NTREE = 100


def forest(problem, learner, fold, scored):
    work = fold.X, fold.y, scored, problem.classes, [NTREE], [1]
    mtries = list(range(1, fold.X.shape[1] + 1))
    middle = timed(plain_votes, *work, [mtries[len(mtries) // 2]], 0)[0]
    return timed(lambda: list(sweep_forest(*work, mtries, 0)))[0], middle * len(mtries)


def svm(problem, learner, fold, scored):
    costs, gammas = learner.grid.values()
    cheap = sum(
        timed(lambda c=cost: SVC(C=c, gamma=gammas[7]).fit(fold.X, fold.y).predict(scored))[0]
        for cost in costs[2:5]
    )
    fast = timed(lambda: sweep_svm(fold.X, fold.y, scored, costs, gammas, max_steps=10**7))[0]
    return fast, cheap / 3 * len(costs) * len(gammas)


def main(datasets="spambase,magic"):
    rows = {}
    for cell, *work in common.paper_trials(datasets.split(",")):
        if cell.preprocessing == "scaled":
            problem = common.problem_of(*work)
            fold, scored, _ = next(problem.each_fold())
            seconds = {"rf": forest, "svm": svm}[cell.learner](problem, work[2], fold, scored)
            rows[cell.dataset, cell.learner] = len(fold.y), *seconds
            print(cell.dataset, cell.learner, *seconds, flush=True)
    common.print_table(pd.DataFrame(rows, index=["rows", "fast", "sklearn, estimated"]).T)


if __name__ == "__main__":
    main(*sys.argv[1:])
