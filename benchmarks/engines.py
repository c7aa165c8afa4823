"""Whole trials in the fast engine, against the same work in plain scikit-learn.

    python benchmarks/engines.py [paper|weights|regression] [DATASET ...]

The work is each dataset's first repeat. The fast engine's trials are run whole. scikit-learn would
take hours, so its time is scaled up from a sample: one of the ten folds, 20 trees at up to four
values of mtry, and a fifth of the SVM's grid. Both get one thread, and are timed by processor time.
"""

import sys
from dataclasses import replace
from itertools import product

import common
import numpy as np
import pandas as pd
from common import timed

from study.data.packaged.catalog import catalog
from study.learners.forest.plain_forest import plain_votes
from study.running.one_trial import run_trial

TREES, MTRIES, EVERY = 20, 4, 5
DATASETS = {
    "paper": [name for name, entry in catalog().items() if entry.number],
    "weights": [name for name, e in catalog().items() if e.number and e.task == "binary"],
    "regression": ["diabetes", "skillcraft"],
}


def plain_forest_seconds(problem, learner, chosen):
    def per_tree(training, scored, nodesizes, mtries):
        work = training.X, training.y, scored, problem.classes, [TREES], nodesizes, mtries, 0
        return timed(plain_votes, *work, training.row_weights)[0] / TREES

    whole, attributes = problem.training(), problem.X.shape[1]
    fold, scored, _ = next(problem.each_fold())
    usual = int(attributes**0.5) if problem.classes else max(attributes // 3, 1)
    mtries = sorted({round(m) for m in np.linspace(1, attributes, MTRIES)})
    settling = 500 * per_tree(whole, None, learner.grid["nodesize"], [usual])
    searching = per_tree(fold, scored, [chosen["nodesize"]], mtries) * attributes / len(mtries)
    refitting = per_tree(whole, scored, [chosen["nodesize"]], [chosen["mtry"]])
    return settling + chosen["ntree"] * (searching * len(problem.fold_training) + refitting)


def plain_svm_seconds(problem, learner, chosen):
    fold, scored, _ = next(problem.each_fold())
    fit = learner.fitter(replace(problem, engine="sklearn"))
    costs, gammas = enumerate(learner.grid["cost"]), enumerate(learner.grid["gamma"])
    sample = [
        {"cost": c, "gamma": g} for (i, c), (j, g) in product(costs, gammas) if (i + j) % EVERY == 0
    ]
    searching = timed(lambda: [fit(params, fold, 0).predict(scored) for params in sample])[0]
    refitting = timed(fit, chosen, problem.training(), 0)[0]
    return searching * EVERY * len(problem.fold_training) + refitting


def main(kind="paper", *datasets):
    rows, learners = [], None if kind == "paper" else ["rf"]
    work = common.paper_trials(list(datasets) or DATASETS[kind], learners=learners)
    for number, (cell, trial, dataset, learner) in enumerate(work):
        if cell.preprocessing == "standardised" or (learners and cell.preprocessing != "raw"):
            continue
        trial = replace(trial, remedy="class-weights") if kind == "weights" else trial
        if not number:
            run_trial(trial, dataset, learner)  # loads the compiled code
        fast, record = timed(run_trial, trial, dataset, learner)
        estimate = plain_forest_seconds if cell.learner == "rf" else plain_svm_seconds
        plain = estimate(common.problem_of(trial, dataset, learner), learner, record.params)
        rows.append((cell.dataset, cell.learner, fast, plain))
    frame = pd.DataFrame(rows, columns=["dataset", "learner", "fast", "sklearn"])
    table = frame.groupby("dataset", sort=False)[["fast", "sklearn"]].sum()
    table["times"] = table.sklearn / table.fast
    by_learner = frame.groupby(["dataset", "learner"]).sum()
    table = table.join((by_learner.sklearn / by_learner.fast).unstack())
    common.print_table(pd.concat([table, table.agg(["median", "min"])]), 1)


if __name__ == "__main__":
    main(*sys.argv[1:])
