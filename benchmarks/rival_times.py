"""Times a sample of the benchmark's trials, and holds their results against the shipped ones.

    [PYTHONPATH=CHECKOUT] python benchmarks/rival_times.py LEARNER [TABLE ...]

It runs each table's first trial, in processor time on one core. That includes any compiling.
"""

import json
import sys

import common
import pandas as pd

from study.data.packaged import rivals
from study.running.one_trial import run_trial
from study.studies.benchmark import METRICS, benchmark_study
from study.studies.request import Request, prepare

TABLES = ["anneal", "autos", "kr-vs-kp", "vehicle", "yeast"]

if __name__ == "__main__":
    name, tables = sys.argv[1], sys.argv[2:] or TABLES
    prepared, found = prepare(Request(benchmark_study([name], tables))), {}
    shipped = rivals.rival_trials(name).query("repeat == 0 and fold == 0").set_index("dataset")
    for cell, trial in prepared.run.plan.items():
        if (cell.repeat, cell.fold) == (0, 0):
            work = trial, prepared.run.datasets[cell.dataset], prepared.learner_of(cell)
            seconds, record = common.timed(run_trial, *work)
            expected = shipped.loc[cell.dataset]
            found[cell.dataset] = {
                "seconds": seconds,
                "same winner": record.params == json.loads(expected.params),
                "largest gap": f"{max(abs(record.measures[m] - expected[m]) for m in METRICS):.0e}",
            }
    common.print_table(pd.DataFrame.from_dict(found, orient="index"))
