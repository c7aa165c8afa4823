"""Made `format-2-calibration/` under commit 41d78a0, whose calibration had a fault.

    python make_calibration_models.py FOLDER

A high dose tells most of the ill rows. Where those were few, the solver did not converge, and ended
at its smallest slope or at another wrong one.
"""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import study

HERE = Path(__file__).parent
# Each model's share of ill rows, the share of those that the dose tells, and its table's seed.
RECIPES = {
    "healthy": (0.4, 0.6, 0),
    "smallest-slope": (0.03, 0.93, 1),
    "other-slope": (0.12, 0.85, 0),
}


def training_table(ill_share, told_share, seed, rows=600):
    rng = np.random.default_rng(seed)
    is_ill = rng.random(rows) < ill_share
    is_told = is_ill & (rng.random(rows) < told_share)
    return pd.DataFrame(
        {
            "dose": np.where(is_told, 3.0, 1.0),
            "weight": rng.uniform(0, 4, rows).round(3),
            "outcome": np.where(is_ill, "ill", "well"),
        }
    )


def fitted(table, output=None):
    with tempfile.TemporaryDirectory() as scratch:
        small = {"repeats": 1, "folds": 2, "jobs": 1, "verbose": False, "out": scratch}
        grids = {"rf": {"ntree": [10], "nodesize": [1], "mtry": [2]}}
        result = study.compare(table, "outcome", learners=["rf"], grids=grids, **small)
        return study.fit(result, output=output, verbose=False)


def main(folder):
    folder, lines = Path(folder), []
    folder.mkdir()
    rows = pd.read_csv(HERE / "new-rows.csv")
    for name, recipe in RECIPES.items():
        model = fitted(training_table(*recipe), folder / f"{name}.skops")
        (folder / f"{name}.card.md").unlink()
        columns = study.predict(model, rows, verbose=False).to_dict("list")
        lines.append(f"{json.dumps(name)}: {json.dumps(columns)}")
    (folder / "predictions.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
