"""How long each command keeps a user waiting, beside the script that they would otherwise write.

    python benchmarks/commands.py [small] [long] [wide] [--against CHECKOUT]

Each command is timed once on the clock, from the command line and within a Python process that has
done its imports. The scripts are in `command_peers.py`. Where there is none, the peer is the same
command in another checkout. The small table alone takes about a minute.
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
import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

ROOT = common.HERE.resolve().parent
SHAPES = {"small": None, "long": (10_000, 20), "wide": (100, 2_000)}  # None is the tutorial's
COMPARE = "compare data.csv --target diagnosis"
CALL = "study.compare('data.csv', 'diagnosis', verbose=False"
COMMANDS = {  # in this order: each command, and its twin in Python
    "compare": (COMPARE, f"run = {CALL})"),
    "compare --select": (f"{COMPARE} --select 3 --name few", f"{CALL}, select=3)"),
    "fit": ("fit data --learner rf --output m.skops", "m = study.fit(run, 'rf')"),
    "predict": ("predict m.skops data.csv", "study.predict(m, 'data.csv')"),
    "validate": ("validate new.csv --model m.skops", "study.validate('new.csv', m)"),
    "explain": ("explain m.skops new.csv", "study.explain(m, 'new.csv')"),
    "analyse": ("analyse errors.csv --lower-is-better", ""),
    "report": ("report data", "run.report('pages')"),
    "export word": ("export word data", "run.export_word('pages')"),
    "status": ("status data", "study.load('data').status"),
    "list": ("list", "study.available()"),
    "a wrong option": (f"{COMPARE} --seed -1", ""),
}
SCRIPTS = ("compare", "compare --select", "fit", "predict", "validate", "analyse")
IN_CHECKOUT = ("compare", "report", "export word", "status", "list", "a wrong option")


def write_tables(folder, shape):
    """Write the table, new rows that are like it, and a table of scores."""
    rng = np.random.default_rng(0)
    if shape:
        X, y = make_classification(*shape, n_informative=8, flip_y=0.1, random_state=0)
        table = pd.DataFrame(X.round(4)).add_prefix("x").assign(diagnosis=y)
        table.to_csv(folder / "data.csv", index=False)
    else:
        table = pd.read_csv(shutil.copy(ROOT / "docs/examples/mydata.csv", folder / "data.csv"))
    by_class = table.groupby("diagnosis")  # shuffling each column within a class makes new rows
    new = by_class.transform(lambda cells: rng.permutation(cells.to_numpy()))
    new.assign(diagnosis=table.diagnosis).head(1000).to_csv(folder / "new.csv", index=False)
    errors = pd.DataFrame(rng.uniform(0.1, 0.3, (20, 4)).round(3), columns=list("ABCD"))
    errors.rename(index="table {}".format).to_csv(folder / "errors.csv", index_label="dataset")


def python(folder, checkout, *words):
    """Run Python in the folder, and give its seconds on the clock and what it printed."""
    settings, start = os.environ | {"PYTHONPATH": str(checkout)}, time.perf_counter()
    done = subprocess.run(
        [sys.executable, *words], cwd=folder, env=settings, text=True, capture_output=True
    )
    if done.returncode and "--seed" not in words:
        sys.exit(f"{words} failed: {done.stderr}")
    return time.perf_counter() - start, done.stdout


def command_times(folder, checkout, names):
    lines = {name: COMMANDS[name][0].split() for name in names}
    return {name: python(folder, checkout, "-m", "study", *lines[name])[0] for name in names}


def call_times(folder):
    calls = {name: call for name, (_, call) in COMMANDS.items() if call}
    timed = "start = time.perf_counter(); {}; print('took', time.perf_counter() - start)"
    lines = ["import time, study; study.compare", *map(timed.format, calls.values())]
    said = python(folder, ROOT, "-c", "\n".join(lines))[1].splitlines()
    taken = [float(line.split()[1]) for line in said if line.startswith("took")]
    return dict(zip(calls, taken, strict=True))


def script_seconds(folder, name):
    """A script that does a sample of its work prints the seconds that the rest would take."""
    seconds, rest = python(folder, ROOT, str(ROOT / "benchmarks/command_peers.py"), name)
    return seconds + float(rest or 0)


def times(shape, against):
    with TemporaryDirectory() as scratch:
        here, there = Path(scratch, "here"), Path(scratch, "there")
        for folder in (here, there):
            folder.mkdir()
            write_tables(folder, shape)
        found = {"command": command_times(here, ROOT, COMMANDS), "in Python": call_times(here)}
        found["script"] = {name: script_seconds(here, name) for name in SCRIPTS}
        if against:
            found["checkout"] = command_times(there, against.resolve(), IN_CHECKOUT)
    return pd.DataFrame(found)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("tables", nargs="*", default=["small"], help=", ".join(SHAPES))
    parser.add_argument("--against", type=Path)
    options = parser.parse_args()
    for table in options.tables:
        common.print_table(times(SHAPES[table], options.against).rename_axis(table), 2)
