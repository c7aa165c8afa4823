"""One forest trial with every mtry, in this checkout and in another.

    python benchmarks/forest_trial.py OTHER_CHECKOUT TABLE.csv ...

The number of trees and nodesize are pinned, so that both do the same work.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import common
import pandas as pd

STUDY = """
learners = ["rf"]
repeats = 1
experiment.generalisation.preprocessing = ["raw"]
learner.rf.grid = { ntree = [200], nodesize = [1] }
"""


def seconds(checkout, tables):
    with TemporaryDirectory() as folder:
        datasets = json.dumps([str(Path(table).resolve()) for table in tables])
        Path(folder, "s.toml").write_text(f"datasets = {datasets}{STUDY}")
        subprocess.run(
            [sys.executable, "-m", "study", "run", "--study", "s.toml", "--jobs", "1"],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": str(Path(checkout).resolve())},
            check=True,
            capture_output=True,
        )
        return pd.read_csv(Path(folder, "results/s/scores.csv"), index_col="dataset").seconds


def main(other, *tables):
    table = pd.DataFrame(
        {"other": seconds(other, tables), "this": seconds(common.HERE.parent, tables)}
    )
    common.print_table(table.assign(times=table.other / table.this))


if __name__ == "__main__":
    main(*sys.argv[1:])
