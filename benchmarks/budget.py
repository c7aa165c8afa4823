"""What each lever of `compare`'s budget costs in test error, in points.

    python benchmarks/budget.py spambase magic my/table.csv [--splits 5] [--learners rf,svm]

Each table is a packaged name, or a file whose last column is the class. The first --splits of
`compare`'s outer folds are tuned in full, with each lever alone, and with the whole budget. All
are scored on the same test rows, so the differences are paired. Their standard error treats the
splits as independent.
"""

import argparse
import time
from dataclasses import replace

import common
import pandas as pd

from study.running.one_trial import run_trial
from study.studies.request import Request, prepare
from study.studies.study_file import comparison_study

FULL = {"folds": 10, "tuning_rows": None, "wide_grid": False}


def measure(table, learners, splits):
    keys = {"datasets": [table], "repeats": 4}
    study = comparison_study("budget", learners, False, [], **keys)
    prepared = prepare(Request(study))
    for cell, trial in prepared.run.plan.items():
        if 5 * cell.repeat + cell.fold >= splits:
            continue
        dataset, learner = prepared.run.datasets[cell.dataset], prepared.learners[cell.learner]
        common.compile_for([(trial, dataset, learner)])
        pulled = {k: v for k in FULL if (v := getattr(trial.protocol, k)) != FULL[k]}
        if not pulled:
            continue
        levers = {name: {name: value} for name, value in pulled.items()} | {"budget": pulled}
        done = {}
        for lever, changes in {"full": {}, **levers}.items():
            changed = replace(trial, protocol=trial.protocol.model_copy(update=FULL | changes))
            if changed.key not in done:
                start = time.process_time()
                record = run_trial(changed, dataset, learner)
                assert record.error is None, record.error
                done[changed.key] = 100 * record.test_score, time.process_time() - start
            (error, seconds), (full_error, full_seconds) = (
                done[changed.key],
                next(iter(done.values())),
            )
            if lever != "full":
                yield lever, cell.dataset, cell.learner, error - full_error, full_seconds, seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+")
    parser.add_argument("--splits", type=int, default=5)
    parser.add_argument("--learners", default="rf,svm")
    options = parser.parse_args()
    learners = options.learners.split(",")
    frame = pd.DataFrame(
        [row for table in options.tables for row in measure(table, learners, options.splits)],
        columns=["lever", "table", "learner", "cost", "full seconds", "seconds"],
    )
    summary = {
        "pairs": ("cost", "size"),
        "points": ("cost", "mean"),
        "standard error": ("cost", "sem"),
        "full seconds": ("full seconds", "mean"),
        "seconds": ("seconds", "mean"),
    }
    common.print_table(frame.groupby(["lever", "table", "learner"]).agg(**summary))
    common.print_table(frame.groupby("lever").agg(**summary))


if __name__ == "__main__":
    main()
