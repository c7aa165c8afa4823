"""Makes the benchmark's shipped results, a learner at a time. Run it as `tox -e rivals`.

    python benchmarks/rivals.py [LEARNER ...]

Without names it makes those that are missing or stale. The splits are drawn only if their file is
missing: users' stored benchmarks rest on them. Times are processor times, so other work may run.
"""

import json
import sys
from statistics import median

import common
import numpy as np
import pandas as pd
from loky import ProcessPoolExecutor

from study.data.packaged import rivals
from study.evaluation.resampling import given as splits
from study.learners.registry import LEARNERS
from study.running.one_trial import run_trial
from study.running.runner import speed_test
from study.running.versions import versions
from study.studies.benchmark import METRICS, RIVALS, benchmark_study, benchmark_tables
from study.studies.request import Request, prepare
from study.studies.study_file import read_study

FEW_ROWS = 1000  # a smaller table gets a second repeat, unless its test blocks are fixed
TRIALS_A_SPEED_TEST = 25


def draw_splits():
    table = benchmark_study(["majority"], read_study("wide")[0]["datasets"])
    table["protocol"]["benchmark"] = False
    run, drawn = prepare(Request(table)).run, {}
    for name, data in run.datasets.items():
        resampling = run.study.resampling_on(data, "generalisation")
        repeats = 1 + (len(data.y) < FEW_ROWS and data.time is None)
        sides = np.full((repeats, resampling.folds, len(data.y)), splits.UNUSED, np.uint8)
        for split in np.ndindex(sides.shape[:2]):
            train, test = resampling.split(*split)
            sides[split][train], sides[split][test] = splits.TRAINED, splits.TESTED
        drawn[name] = sides[..., np.argsort(data.source_rows)]
    np.savez_compressed(splits.FILE, **drawn)


def revision():
    plan = prepare(Request(benchmark_study(["rf"], ["iris"]))).run.plan
    return next(iter(plan.values())).revision


def measure(number, work):
    common.compile_for([work])
    seconds, record = common.timed(run_trial, *work)
    if record.error:
        raise RuntimeError(f"{work[1].name}: {record.error}")
    row = {name: record.measures[name] for name in METRICS}  # in full, so that ties stay ties
    row |= {"seconds": round(seconds, 3), "params": json.dumps(record.params)}
    return row, None if number % TRIALS_A_SPEED_TEST else common.timed(speed_test)[0]


def make(name, pool):
    prepared = prepare(Request(benchmark_study([name], benchmark_tables())))
    run, learner = prepared.run, prepared.learners[name]
    work = [(trial, run.datasets[cell.dataset], learner) for cell, trial in run.plan.items()]
    rows, speed_tests = zip(*pool.map(measure, range(len(work)), work), strict=True)
    places = [(cell.dataset, cell.repeat, cell.fold) for cell in run.plan]
    frame = pd.DataFrame(places, columns=["dataset", "repeat", "fold"]).join(pd.DataFrame(rows))
    frame.to_csv(rivals.FOLDER / f"{name}.csv", index=False, lineterminator="\n")
    made = {
        "settings": learner.settings,
        "revision": revision(),
        "speed_test": round(median(filter(None, speed_tests)), 4),
        "versions": versions(),
    }
    (rivals.FOLDER / f"{name}.json").write_text(json.dumps(made) + "\n", encoding="utf-8")
    print(f"{name}: {len(frame)} trials, {frame.seconds.sum():.0f} s", flush=True)


def is_current(name):
    if not (rivals.FOLDER / f"{name}.json").exists():
        return False
    made = rivals.rival_provenance(name)
    return (made["settings"], made["revision"]) == (LEARNERS[name].settings, revision())


if __name__ == "__main__":
    if not splits.FILE.exists():
        draw_splits()
    with ProcessPoolExecutor() as workers:
        for rival in sys.argv[1:] or [name for name in RIVALS if not is_current(name)]:
            make(rival, workers)
