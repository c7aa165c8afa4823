"""How long each command keeps a user waiting on 180 rows, here and in another checkout.

python benchmarks/commands.py [CHECKOUT]
"""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import common
import pandas as pd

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


def times(checkout):
    with TemporaryDirectory() as folder:
        shutil.copy(common.HERE.parent / "docs/examples/mydata.csv", folder)
        settings = {"PYTHONPATH": str(checkout), "NUMBA_CACHE_DIR": str(Path(folder, "cache"))}

        def seconds(line):
            start, command = time.perf_counter(), [sys.executable, "-m", "study", *line.split()]
            said = subprocess.check_output(
                command, cwd=folder, env=os.environ | settings, text=True
            )
            taken = time.perf_counter() - start
            if "roughly" in said and "--dry-run" not in line:
                print(f"{taken:.1f} s, foretold as {said.split('roughly ')[1].splitlines()[0]}")
            return taken

        seconds("list")  # installing compiles the bytecode
        return {
            name: min(seconds(line.format(i)) for i in range(n))
            for name, (line, n) in COMMANDS.items()
        }


if __name__ == "__main__":
    found = pd.DataFrame({"here": times(common.HERE.resolve().parent)})
    if sys.argv[1:]:
        found["there"] = pd.Series(times(Path(sys.argv[1]).resolve()))
        found["share"] = found.here / found.there
    common.print_table(found, 2)
