"""The same tuning work in the fast engine, scikit-learn, randomForest with e1071, and ranger.

    python benchmarks/engines.py [--datasets a,b] [--folds N]

The work is the first repeat's forest trial and SVM trials (raw and scaled) of each dataset. Every
tool gets the same preprocessed folds, one thread, and the ntree and nodesize that the trial chose.
Only --folds of the ten folds are timed, and their time is scaled up to ten. R is left out if it is
absent (Debian: r-cran-randomforest r-cran-e1071 r-cran-ranger).
"""

import argparse
import shutil
import subprocess
from itertools import islice, product
from pathlib import Path
from tempfile import TemporaryDirectory

import common
import numpy as np
import pandas as pd
from common import timed
from sklearn.svm import SVC

from study.learners.forest.sweep import sweep_forest
from study.learners.forest.tuning import plain_votes
from study.learners.svm.sweep import sweep_svm

HAS_R = shutil.which("Rscript") is not None


def in_r(work, training, scored, *settings):
    """Seconds by R's own clock, so that starting R and reading the files do not count."""
    if not HAS_R:
        return np.nan
    with TemporaryDirectory() as folder:
        np.savetxt(Path(folder, "train.txt"), np.column_stack([training.y, training.X]))
        np.savetxt(Path(folder, "scored.txt"), scored)
        listed = [",".join(map(str, values)) for values in settings]
        command = ["Rscript", common.HERE / "engines.R", work, folder, *listed]
        return float(subprocess.run(command, check=True, capture_output=True, text=True).stdout)


def forest_seconds(problem, training, scored, ntrees, nodesizes, mtries):
    work = training.X, training.y, scored, problem.classes, ntrees, nodesizes, mtries, 0
    rows, grid = (training.X[:0] if scored is None else scored), (ntrees[-1:], nodesizes, mtries)
    return pd.Series(
        {
            "fast": timed(lambda: list(sweep_forest(*work)))[0],
            "sklearn": timed(plain_votes, *work)[0],
            "R": in_r("randomForest", training, rows, *grid),
            "ranger": in_r("ranger", training, rows, *grid),
        }
    )


def svm_seconds(training, scored, costs, gammas):
    def plain():
        for cost, gamma in product(costs, gammas):
            SVC(C=cost, gamma=gamma, max_iter=10**7).fit(training.X, training.y).predict(scored)

    e1071 = in_r("e1071", training, scored, costs, gammas)
    fast = timed(lambda: sweep_svm(training.X, training.y, scored, costs, gammas, max_steps=10**7))
    return pd.Series({"fast": fast[0], "sklearn": timed(plain)[0], "R": e1071, "ranger": e1071})


def trial_seconds(trial, dataset, learner, sampled):
    problem = common.problem_of(trial, dataset, learner)
    chosen, whole = learner.tune(learner, problem).params, problem.training()
    folds = [fold[:2] for fold in islice(problem.each_fold(), sampled)]
    if learner.name == "svm":
        seconds = sum(svm_seconds(*fold, *learner.grid.values()) for fold in folds)
        seconds *= trial.protocol.folds / sampled
    else:
        attributes = whole.X.shape[1]
        every_mtry = [chosen["ntree"]], [chosen["nodesize"]], list(range(1, attributes + 1))
        seconds = sum(forest_seconds(problem, *fold, *every_mtry) for fold in folds)
        seconds *= trial.protocol.folds / sampled
        curves = list(range(50, 501, 50)), learner.grid["nodesize"], [int(attributes**0.5)]
        seconds += forest_seconds(problem, whole, None, *curves)
    seconds["refit"] = timed(learner.fitter(problem), chosen, whole, 0)[0]
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--datasets", default="sonar,credit-g,vehicle,yeast")
    parser.add_argument("--folds", type=int, default=1, choices=range(1, 11))
    options = parser.parse_args()
    rows = {}
    for cell, *work in common.paper_trials(options.datasets.split(",")):
        if cell.preprocessing == "scaled" or (cell.learner, cell.preprocessing) == ("svm", "raw"):
            rows[cell.dataset, cell.learner, cell.preprocessing] = trial_seconds(
                *work, options.folds
            )
    table = pd.DataFrame(rows).T.rename(
        columns={"R": "randomForest/e1071", "ranger": "ranger/e1071"}
    )
    # The paper's study runs the forest under both preprocessings, at the same cost.
    weights = [2 if learner == "rf" else 1 for _, learner, _ in table.index]
    total = table.mul(weights, axis=0).sum(skipna=False)
    table.loc[("total", "rf twice", ""), :] = total
    common.print_table(table)
    print(f"\nSeconds a trial, from {options.folds} of 10 folds.")
    print("The fast engine tunes this many times faster:")
    print((total / total.fast).drop(["fast", "refit"]).round(1).to_string())
    whole = (total.sklearn + total.refit) / (total.fast + total.refit)
    print(f"Whole trials, with the refit that both engines share: {whole:.1f} times scikit-learn")


if __name__ == "__main__":
    main()
