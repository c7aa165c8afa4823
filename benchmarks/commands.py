"""How long each command keeps a user waiting, here and in another checkout.

    python benchmarks/commands.py [--against CHECKOUT] [--rows N] [--python]

The table is the tutorial's 180 rows, or a made-up one of N rows and 20 columns. With --python, the
twin of each command is called within one process, after the import.
"""

import argparse
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import common
import pandas as pd
from sklearn.datasets import make_classification

COMPARE = "compare mydata.csv --target diagnosis"
COMMANDS = {  # in this order, and how often
    "first compare": (f"{COMPARE} --name first", 1),
    "later compare": (COMPARE + " --name later-{}", 3),
    "nothing to compute": (COMPARE, 3),
    "dry run": (f"{COMPARE} --dry-run --name other", 3),
    "fit": ("fit mydata --learner rf --output model.skops", 1),
    "predict": ("predict model.skops mydata.csv", 3),
    "report": ("report mydata", 1),
    "status": ("status mydata", 3),
    "list": ("list", 3),
}
CALL = "study.compare('mydata.csv', target='diagnosis', out='.', verbose=False"
CALLS = {
    "first compare": CALL + ", name='first')",
    "later compare": CALL + ", name='mydata')",
    "nothing to compute": "result = " + CALL + ", name='mydata')",
    "fit": "model = study.fit(result, learner='rf')",
    "predict": "model.predict(pandas.read_csv('mydata.csv').drop(columns='diagnosis'))",
    "report": "result.report('pages')",
}


def write_table(folder, rows):
    if not rows:
        shutil.copy(common.HERE.parent / "docs/examples/mydata.csv", folder)
        return
    X, y = make_classification(rows, 20, n_informative=8, flip_y=0.1, random_state=0)
    table = pd.DataFrame(X.round(4)).add_prefix("x").assign(diagnosis=y)
    table.to_csv(Path(folder, "mydata.csv"), index=False)


def command_times(python, most_runs):
    def seconds(line):
        start = time.perf_counter()
        said = python("-m", "study", *line.split())
        taken = time.perf_counter() - start
        if "roughly" in said and "--dry-run" not in line:
            print(f"{taken:.1f} s, foretold as {said.split('roughly ')[1].splitlines()[0]}")
        return taken

    seconds("list")  # installing compiles the bytecode
    return {
        name: min(seconds(line.format(i)) for i in range(min(runs, most_runs)))
        for name, (line, runs) in COMMANDS.items()
        if most_runs > 2 or name not in ("first compare", "later compare")
    }


def call_times(python):
    timed = "start = time.perf_counter(); {}; print('took', time.perf_counter() - start)"
    lines = ["import time, pandas, study; study.compare", *map(timed.format, CALLS.values())]
    said = python("-c", "\n".join(lines)).splitlines()
    taken = [float(line.split()[1]) for line in said if line.startswith("took")]
    return dict(zip(CALLS, taken, strict=True))


def times(checkout, options):
    with TemporaryDirectory() as folder:
        write_table(folder, options.rows)
        settings = {"PYTHONPATH": str(checkout), "NUMBA_CACHE_DIR": str(Path(folder, "cache"))}

        def python(*words):
            command = [sys.executable, *words]
            return subprocess.check_output(
                command, cwd=folder, env=os.environ | settings, text=True
            )

        # A large table is computed only once, by the first run of "nothing to compute".
        return (
            call_times(python) if options.python else command_times(python, 3 - bool(options.rows))
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--against", type=Path)
    parser.add_argument("--rows", type=int)
    parser.add_argument("--python", action="store_true")
    options = parser.parse_args()
    found = pd.DataFrame({"here": times(common.HERE.resolve().parent, options)})
    if options.against:
        found["there"] = pd.Series(times(options.against.resolve(), options))
        found["share"] = found.here / found.there
    common.print_table(found, 2)
