"""Times `predict`, `validate` and the reading of a table beside the scripts that they replace.

    python benchmarks/reading_and_predicting.py
    python benchmarks/reading_and_predicting.py --all
    python benchmarks/reading_and_predicting.py --rows 100000 --models logistic

Each side runs as a command of its own, with its imports. The tables are synthetic. Ours and the
peer's models are trained on the same 1,000 rows, and the peer's have the settings that ours chose.
"""

import argparse
import compileall
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC

import study
from study.models.model_files import read_model

TRAINING_ROWS = 1000
LEVELS = {"sex": 2, "region": 5, "plan": 4, "job": 12}
USUAL = ("predict", "csv")  # all that the forest and the SVM do without --all, as they take long
OPENING = """
import sys, joblib, pandas as pd
model, path = joblib.load(sys.argv[1]), sys.argv[2]
table = pd.read_csv(path) if path.endswith(".csv") else pd.read_parquet(path)
risks = model.predict_proba(table)
"""
PEERS = {
    "predict": OPENING
    + """
found = pd.DataFrame(risks, columns=[f"p_{label}" for label in model.classes_])
found.insert(0, "prediction", model.classes_[risks.argmax(axis=1)])
found.to_csv(sys.argv[3], index=False) if path.endswith(".csv") else found.to_parquet(sys.argv[3])
""",
    "validate": OPENING
    + """
from sklearn import calibration, metrics
events, risks = table["outcome"] == "yes", risks[:, 1]
print(metrics.roc_auc_score(events, risks), metrics.brier_score_loss(events, risks))
print(metrics.classification_report(events, risks >= 0.5))
metrics.RocCurveDisplay.from_predictions(events, risks).figure_.savefig("roc.png")
calibration.CalibrationDisplay.from_predictions(events, risks).figure_.savefig("calibration.png")
""",
    "read": "import sys, pandas, sklearn.ensemble; pandas.read_csv(sys.argv[1])",
}


def mixed_table(rows: int, seed: int) -> pd.DataFrame:
    """Fifteen columns of numbers, some with gaps, four of categories, and the outcome."""
    rng = np.random.default_rng(seed)
    normal = rng.normal(size=(15, rows))
    columns = {f"x{i}": (10 * x + 50).round(i % 5) for i, x in enumerate(normal)}
    for name in ("x1", "x7", "x13"):
        columns[name][rng.random(rows) < 0.05] = np.nan
    for name, count in LEVELS.items():
        columns[name] = rng.choice([f"{name} {chr(97 + i)}" for i in range(count)], rows)
    signal = normal[:4].sum(axis=0) + normal[4] * normal[5] + rng.logistic(size=rows)
    return pd.DataFrame(columns | {"outcome": np.where(signal > 0.5, "yes", "no")})


def wide_table(rows: int, columns: int) -> pd.DataFrame:
    values = np.random.default_rng(2).normal(size=(rows, columns - 1)).round(3)
    outcome = np.where(values[:, :5].sum(axis=1) > 0, "yes", "no")
    return pd.DataFrame(values).add_prefix("gene").assign(outcome=outcome)


def save(table: pd.DataFrame, path: Path) -> None:
    """As `to_csv` would write it, in a tenth of the time."""
    with path.open("wb") as file:
        file.write(",".join(table.columns).encode() + b"\n")
        options = pa.csv.WriteOptions(include_header=False, quoting_style="none")
        pa.csv.write_csv(pa.Table.from_pandas(table), file, options)


def peer_of(learner: str, ours: object) -> object:
    """The scikit-learn pipeline that does the work of our model."""
    if learner == "logistic":
        estimator = LogisticRegression()
    elif learner == "rf":
        settings = {"max_features": ours.mtry, "min_samples_split": (ours.nodesize or 1) + 1}
        estimator = RandomForestClassifier(ours.ntree, **settings, random_state=0)
    else:
        estimator = CalibratedClassifierCV(SVC(C=ours.cost, gamma=ours.gamma), ensemble=False)
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    columns = make_column_transformer(
        (numbers, [f"x{i}" for i in range(15)]),
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), list(LEVELS)),
    )
    return make_pipeline(columns, estimator)


def prepare(folder: Path, rows: int, learners: list[str]) -> None:
    """Write the tables, and both sides' models."""
    compileall.compile_dir(Path(study.__file__).parent, quiet=1)  # as installing it would
    training, new = mixed_table(TRAINING_ROWS, 0), mixed_table(rows, 1)
    save(new, folder / "new.csv")
    new.to_parquet(folder / "new.parquet")
    save(new[:100_000], folder / "long.csv")
    save(wide_table(200, min(20_000, rows // 50)), folder / "wide.csv")
    save(training, folder / "training.csv")
    quick = {"repeats": 1, "outer_folds": 2, "folds": 3, "jobs": 1, "report": False}
    for learner in learners:
        path, quiet = folder / f"{learner}.skops", {"out": folder / learner, "verbose": False}
        result = study.compare(folder / "training.csv", learners=learner, **quick, **quiet)
        study.fit(result, output=path, verbose=False)
        ours = read_model(path, ())
        ours.predict(training)  # so that its code is compiled
        peer = peer_of(learner, ours.estimator).fit(training, training["outcome"])
        joblib.dump(peer, folder / f"{learner}.joblib")


def measure(folder: Path, *arguments: str) -> tuple[float, float, float]:
    """A Python command's seconds on the clock and of processor time, and its peak megabytes."""
    # A child's peak starts from its parent's size, so a small process stands between.
    between = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "used = resource.getrusage(resource.RUSAGE_CHILDREN);"
        "print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1000)"
    )
    command, start = [sys.executable, "-c", between, sys.executable, *arguments], time.time()
    printed = subprocess.check_output(command, cwd=folder)
    processor, peak = map(float, printed.split())
    return time.time() - start, processor, peak


def compare(folder: Path, work: str, ours: list[str], peer: list[str]) -> None:
    """Print one row of the table."""
    own, other = measure(folder, "-m", "study", *ours), measure(folder, "-c", *peer)
    cells = [f"{clock:.1f} s ({cpu:.1f}), {peak:,.0f} MB" for clock, cpu, peak in (own, other)]
    ratios = f"{other[0] / own[0]:.2f}× ({other[1] / own[1]:.2f}×)"
    print(f"| {work} | {' | '.join(cells)} | {ratios} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--models", nargs="*", default=["logistic", "rf", "svm"])
    parser.add_argument("--all", action="store_true", help="every command, model and format")
    given = parser.parse_args()
    with TemporaryDirectory() as name:
        prepare(folder := Path(name), given.rows, given.models)
        print("| Work | Ours: clock (processor), peak | The peer | Speed-up |\n|---|--:|--:|--:|")
        for table in ("long", "wide"):
            ours = ["compare", f"{table}.csv", "--learners", "logistic", "--dry-run"]
            compare(folder, f"Reading the {table} table", ours, [PEERS["read"], f"{table}.csv"])
        for learner in given.models:
            for kind in ("csv", "parquet"):
                new, model = f"new.{kind}", f"{learner}.skops"
                commands = {
                    "predict": [model, new, "--output", f"ours.{kind}", "--overwrite"],
                    "validate": [new, "--model", model],
                }
                for command, ours in commands.items():
                    if not (given.all or learner == "logistic" or (command, kind) == USUAL):
                        continue
                    peer = [PEERS[command], f"{learner}.joblib", new, f"peer.{kind}"]
                    compare(folder, f"`{command}`, {learner}, {kind}", [command, *ours], peer)


if __name__ == "__main__":
    main()
