"""The SVM's search and refit, in seconds of processor time.

    python benchmarks/svm.py regression
    python benchmarks/svm.py against OLDER_CHECKOUT [magic,yeast]
    python benchmarks/svm.py refit [ROWS] [COST] [GAMMA]

`regression` searches one fold of the regression study's tables here and in scikit-learn. `against`
searches one fold of the paper's trials, over the full grid, here and in another checkout. `refit`
fits a made-up table of ten attributes, in which a twentieth of the labels are wrong.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from itertools import product

import common
import numpy as np
import pandas as pd
from sklearn.datasets import make_classification
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVR

from study.learners.svm.estimators import SupportVectorClassifier, standardised
from study.learners.svm.search import svm_axes
from study.learners.svm.sweep import sweep_svm, sweep_svr
from study.options.keywords import options_from
from study.options.runs import StudyOptions
from study.studies.request import prepare, study_request

CAP = 10**7
IN_OLDER_CHECKOUT = """
import sys, time, numpy as np
try:
    from study.kernels.svm_sweep import sweep_svm
except ImportError:
    from study.learners.svm.sweep import sweep_svm
sweep_svm(np.eye(2), np.arange(2), np.eye(2), [1.0], [1.0], max_steps=10)
work = list(np.load(sys.argv[1]).values())
start = time.process_time()
labels = sweep_svm(*work, max_steps=10**7)[0]
np.savez(sys.argv[1], seconds=time.process_time() - start, labels=labels)
"""


def timed(work):
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def compile_all():
    X = np.random.default_rng(0).random((5000, 10))
    for rows in (100, 5000):
        sweep_svm(X[:rows], np.arange(rows) % 2, X[:1], [1.0, 64.0], [8.0], max_steps=CAP)


def regression_row(problem, learner):
    fold, scored, _ = next(problem.each_fold())
    X, y, axes = fold.X, standardised(fold.y).values, svm_axes(learner.space, True).values()
    fast, (ours, _) = timed(lambda: sweep_svr(X, y, scored, *axes, max_steps=CAP))
    models = [SVR(C=c, gamma=g, epsilon=e, max_iter=CAP) for c, g, e in product(*axes)]
    plain, theirs = timed(lambda: [model.fit(X, y).predict(scored) for model in models])
    gap = abs(ours.ravel() - np.ravel(theirs)).max()
    return len(y), len(models), fast, plain, plain / fast, gap


def regression():
    scope = {"study": "regression", "repeats": 1, "experiments": ["generalisation"]}
    prepared, rows = prepare(study_request(options_from(StudyOptions, scope))), {}
    learner = prepared.learners["svm"]
    for cell, trial in prepared.run.plan.items():
        if cell.learner == "svm":
            problem = common.problem_of(trial, prepared.run.datasets[cell.dataset], learner)
            rows[cell.dataset, cell.preprocessing] = regression_row(problem, learner)
    names = ["rows", "grid", "fast", "sklearn", "times", "largest gap, in SD"]
    common.print_table(pd.DataFrame(rows, index=names).T, 3)


def against_row(checkout, problem, learner):
    fold, scored, _ = next(problem.each_fold())
    work = fold.X, fold.y, scored, *learner.grid.values()
    here, (labels, _, _) = timed(lambda: sweep_svm(*work, max_steps=CAP))
    with tempfile.TemporaryDirectory() as folder:
        np.savez(path := f"{folder}/work.npz", *work)
        command = [sys.executable, "-B", "-c", IN_OLDER_CHECKOUT, path]
        subprocess.run(command, cwd=folder, env=os.environ | {"PYTHONPATH": checkout}, check=True)
        older = dict(np.load(path))
    there = float(older["seconds"])
    return len(fold.y), here, there, there / here, 100 * np.mean(labels == older["labels"])


def against(checkout, datasets="magic"):
    rows = {
        (cell.dataset, cell.preprocessing): against_row(
            os.path.realpath(checkout), common.problem_of(*work), work[2]
        )
        for cell, *work in common.paper_trials(datasets.split(","))
        if cell.learner == "svm" and cell.preprocessing in ("raw", "scaled")
    }
    names = ["rows", "here", "older", "times", "same labels %"]
    common.print_table(pd.DataFrame(rows, index=names).T, 3)


def refit(rows=80_000, cost=8, gamma=2):
    shape = {"n_informative": 8, "n_redundant": 0, "n_clusters_per_class": 4, "flip_y": 0.1}
    X, y = make_classification(int(rows), 10, random_state=0, **shape)
    X = minmax_scale(np.clip(X / X.std(axis=0), -3, 3))
    seconds, model = timed(lambda: SupportVectorClassifier(float(cost), float(gamma)).fit(X, y))
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"{seconds:.1f} s, {len(model.support_)} support vectors, {megabytes} MB")


if __name__ == "__main__":
    compile_all()
    {"regression": regression, "against": against, "refit": refit}[sys.argv[1]](*sys.argv[2:])
