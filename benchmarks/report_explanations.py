"""The share of a `compare` run, with its report, that goes to explaining the best learner.

Everything runs in this process on one thread, and processor time is measured. The time to start
Python and its workers is not counted, so the share of a whole command is smaller.

    python benchmarks/report_explanations.py [small] [long] [wide]
"""

import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from unittest.mock import patch

import pandas as pd
from sklearn.datasets import make_classification
from threadpoolctl import threadpool_limits

import study
from study.reporting.render import figure_files
from study.running import one_trial

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support import in_this_process

SHAPES = {"long": (3_000, 15), "wide": (120, 1_000)}
FIGURES = ("shapley-beeswarm", "partial-dependence")


def table_of(name):
    if name == "small":
        return pd.read_csv(Path(__file__).parents[1] / "docs/examples/mydata.csv")
    X, y = make_classification(*SHAPES[name], n_informative=5, random_state=0)
    return pd.DataFrame(X).add_prefix("x").assign(y=y)


def timed(module, name, seconds, key_of):
    """Patch a function so that its time is added to `seconds`, under a key from its arguments."""
    function = getattr(module, name)

    def call(*arguments):
        start = time.process_time()
        answer = function(*arguments)
        seconds[key_of(*arguments)] += time.process_time() - start
        return answer

    return patch.object(module, name, call)


def measure(name):
    seconds, start = Counter(), time.process_time()
    with (
        tempfile.TemporaryDirectory() as out,
        threadpool_limits(1),
        patch("study.running.workflow.local_pool", in_this_process),
        timed(one_trial, "held_out_shapley", seconds, lambda *given: given[-1].learner.name),
        timed(
            figure_files, "render", seconds, lambda figure, *_: figure.name in FIGURES and "figures"
        ),
    ):
        result = study.compare(table_of(name), out=out, report=True, verbose=False)
    total = time.process_time() - start
    assert all(figure in result.figures for figure in FIGURES)
    del seconds[False]
    parts = ", ".join(f"{key} {own:.2f} s" for key, own in seconds.items())
    print(f"{name}: {seconds.total() / total:.1%} of {total:.1f} s ({parts})", flush=True)


if __name__ == "__main__":
    for name in sys.argv[1:] or ["small", *SHAPES]:
        measure(name)
