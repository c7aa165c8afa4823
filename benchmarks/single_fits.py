"""One fit and one prediction of the forest and of the SVM, against scikit-learn-intelex.

    python benchmarks/single_fits.py PEER_PYTHON [TABLE ...]

PEER_PYTHON is that of an environment with scikit-learn-intelex. Times are on one core.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import common
import numpy as np
import pandas as pd

from study.learners.forest.estimators import ForestClassifier
from study.learners.svm.estimators import SupportVectorClassifier

TABLES = ["heart-h", "vehicle", "qsar-biodeg", "cmc", "kr-vs-kp", "spambase", "magic"]


def times(name, peer):
    trial, dataset, learner = common.compare_trials(name, "svm")[0]
    training = common.problem_of(trial, dataset, learner).training()
    X, y, new = training.X, training.y, training.transform(dataset.X)
    ours = {"rf": ForestClassifier(100), "svm": SupportVectorClassifier(8, 1 / X.shape[1])}
    found = {}
    with TemporaryDirectory() as folder:
        np.savez(table := Path(folder, "table.npz"), X=X, y=y, new=new)
        lines = subprocess.check_output([peer, common.HERE / "peer_fits.py", table]).splitlines()
    for (kind, model), line in zip(ours.items(), lines, strict=True):
        fit, predict = map(float, line.split())
        found[kind, "fit ms"] = 1000 * common.least_seconds(model.fit, X, y)
        found[kind, "speed-up"] = 1000 * fit / found[kind, "fit ms"]
        found[kind, "predict ms"] = 1000 * common.least_seconds(model.predict, new)
        found[kind, "speed-up "] = 1000 * predict / found[kind, "predict ms"]
    return found


if __name__ == "__main__":
    table = pd.DataFrame({name: times(name, sys.argv[1]) for name in sys.argv[2:] or TABLES}).T
    table.loc["median"] = table.median()
    common.print_table(table, 2)
