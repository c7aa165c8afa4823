"""Whether calibration ever makes a learner's log-loss clearly worse than its own probabilities'.

    python benchmarks/calibration_harm.py [--learners a,b] [--datasets a,b]

Each classifier that has probabilities is tuned and fitted on five of the benchmark's splits of each
table. Each model then scores the test rows with and without its calibration.
"""

import argparse
from dataclasses import replace
from itertools import product

import common
import numpy as np
import pandas as pd

from study.data.packaged.catalog import catalog
from study.evaluation.treatments import make_split
from study.learners.probabilities import has_probabilities
from study.learners.registry import LEARNERS
from study.running.fitting import tune_and_fit
from study.studies.benchmark import benchmark_study, benchmark_tables
from study.studies.request import Request, prepare

WITH_PROBABILITIES = [
    name
    for name, learner in LEARNERS.items()
    if "binary" in learner.tasks and has_probabilities(learner.example(regression=False))
]


def losses(trial, dataset, learner):
    """Of each test row, as [own or calibrated, row]."""
    split = make_split(dataset, trial)
    fitted = tune_and_fit(trial, dataset, learner, split)
    X, truth = fitted.training.transform(dataset.X[split.test]), dataset.y[split.test]
    # Its own votes keep their floor, without which any calibration would look better.
    untouched = replace(fitted.risks, slope=1.0, offsets=0 * fitted.risks.offsets)
    found = np.array([rule.probabilities(fitted.model, X) for rule in (untouched, fitted.risks)])
    return -np.log(found[:, np.arange(len(X)), truth].clip(1e-15))


def first_repeat(name, table):
    prepared = prepare(Request(benchmark_study([name], [table])))
    rest = prepared.run.datasets[table], prepared.learners[name]
    return [(trial, *rest) for trial in prepared.run.plan.values() if trial.repeat == 0]


def harm(trials):
    """The learner's own log-loss, its rise by calibration, and whether that is clearly worse.

    That is by more than a tenth, by more than 0.02, and by three standard errors.
    """
    own, calibrated = np.hstack([losses(*trial) for trial in trials])
    rises = calibrated - own
    noise = max(0.1 * own.mean(), 0.02, 3 * rises.std() / np.sqrt(len(rises)))
    return own.mean(), rises.mean(), rises.mean() > noise


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--learners", default=",".join(WITH_PROBABILITIES))
    parser.add_argument("--datasets", default=",".join(benchmark_tables()))
    options, rows = parser.parse_args(), []
    for name, table in product(options.learners.split(","), options.datasets.split(",")):
        if catalog()[table].task in LEARNERS[name].tasks:
            own, rise, is_worse = harm(first_repeat(name, table))
            rows.append([name, rise, is_worse])
            print(f"{name} {table} {own:.3f} {rise:+.3f}", "WORSE" * int(is_worse), flush=True)
    found = pd.DataFrame(rows, columns=["learner", "rise", "is_worse"])
    summary = {"tables": ("rise", "size"), "median_rise": ("rise", "median")}
    summary |= {"worst_rise": ("rise", "max"), "clearly_worse": ("is_worse", "sum")}
    common.print_table(found.groupby("learner", sort=False).agg(**summary), 3)


if __name__ == "__main__":
    main()
