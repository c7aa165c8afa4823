"""What the benchmarks share. Import it first: it keeps BLAS to one thread, as in a worker."""

import os
import platform
import time
from pathlib import Path

os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "MKL_NUM_THREADS": "1"}

HERE = Path(__file__).parent


def timed(work, *arguments):
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result


def paper_trials(datasets, repeats=1):
    """The paper's generalisation trials, as (slot, trial, dataset, learner)."""
    from study.request import Request, prepare
    from study.study_file import read_study

    scope = {"datasets": datasets, "repeats": repeats, "experiments": ["generalisation"]}
    prepared = prepare(Request(*read_study("paper"), **scope))
    for learner in prepared.learners.values():
        learner.compile()
    return [
        (slot, trial, prepared.run.datasets[slot.dataset], prepared.learners[slot.learner])
        for slot, trial in prepared.run.plan.items()
    ]


def problem_of(trial, dataset, learner):
    from study.experiments.treatments import make_split
    from study.running.one_trial import make_problem

    return make_problem(trial, dataset, learner, make_split(dataset, trial))


def print_table(frame, digits=2):
    print(f"\n{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    print(frame.round(digits).to_string())
