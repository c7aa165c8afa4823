"""Saves small models with the installed study, and writes down what they predict.

    python make_models.py FOLDER [MODEL ...]

`format-1/` was made by commit c95aed8, and `format-2-every-learner/` by commit 41d78a0, under
scikit-learn 1.9.1. Never make a folder again: it
stands for the files that users have. A new format gets a new folder.
"""

import json
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

import study
from study.learners.registry import LEARNERS
from study.learners.svm.estimators import SupportVectorClassifier

HERE = Path(__file__).parent
TASKS = ("binary", "multiclass", "regression")
GRIDS = {
    "rf": {"ntree": [5], "nodesize": [1]},
    "svm": {"cost": [2.0], "gamma": [0.5]},
    "lightgbm": {"num_leaves": [4], "min_child_samples": [5], "n_estimators": [4]},
    "xgboost": {"max_depth": [3], "min_child_weight": [0.25], "n_estimators": [4]},
    "catboost": {"depth": [3], "n_estimators": [4]},
    "mlp": {"width": [4], "depth": [1], "decay": [0.01], "epochs": [30]},
    "knn": {"n_neighbors": [3]},
    "stacking": {"forest__ntree": [5]},
}


def training_table(task):
    rng = np.random.default_rng(0)
    dose, weight = rng.uniform(0, 4, (2, 72)).round(2)
    site = rng.integers(11, size=72)  # more levels than one byte of a level set holds
    level = dose + weight / 2 + 2 * (site % 3 == 0) + rng.normal(0, 0.3, 72)
    targets = {
        "binary": np.where(level > 4.2, "ill", "well"),
        "multiclass": np.array(["low", "middle", "high"])[np.digitize(level, [2.8, 4.4])],
        "regression": level.round(3),
    }
    table = pd.DataFrame({"dose": dose, "weight": weight, "site": [f"site {n}" for n in site]})
    table.loc[[3, 20], "weight"], table.loc[[5, 40], "site"] = np.nan, None
    return table.assign(outcome=targets[task])


def small_grid(name):
    settings = LEARNERS[name].params | LEARNERS[name].grid
    return GRIDS.get(name, {size: [3] for size in ("n_estimators", "ntree") if size in settings})


def small_member(member):
    few_trees = {"n_estimators": [4]} if "n_estimators" in member.params | member.grid else {}
    return replace(member, grid=member.grid | GRIDS.get(member.name, few_trees))


def users_pipeline():
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(), FunctionTransformer(np.log1p)), ["dose", "weight"]),
        (OneHotEncoder(handle_unknown="ignore", sparse_output=False), ["site"]),
    )
    boosting = HistGradientBoostingClassifier(max_iter=4, min_samples_leaf=5)
    return make_pipeline(columns, SelectKBest(k=5), boosting)


def recipes():
    """Each model's name, with its task and its options for `compare`."""
    for name, learner in LEARNERS.items():
        if learner.members:
            LEARNERS[name] = replace(learner, members=tuple(map(small_member, learner.members)))
        for task in learner.tasks:
            yield f"{name}-{task}", task, {"learners": [name], "grids": {name: small_grid(name)}}
    for task in TASKS:
        options = {"learners": ["rf"], "grids": {"rf": GRIDS["rf"]}, "engine": "sklearn"}
        yield f"rf-engine-sklearn-{task}", task, options
    yield "pipeline-binary", "binary", {"learners": [users_pipeline()]}
    # These ask for fewer columns than they were trained on.
    sparse = {
        "learners": ["elastic-net"],
        "grids": {"elastic-net": {"alpha": [0.1], "l1_ratio": [1]}},
    }
    yield "sparse-net-regression", "regression", dict(sparse)
    yield "sparse-net-behind-step-binary", "binary", sparse | {"steps": SelectKBest(k=1)}
    empty = {"elastic-net": {"alpha": [100], "l1_ratio": [1]}}
    yield "empty-net-multiclass", "multiclass", sparse | {"grids": empty}
    yield (
        "selected-svm-binary",
        "binary",
        {"learners": ["svm"], "grids": {"svm": GRIDS["svm"]}, "select": 2},
    )
    # As `svm` is fitted on a large table.
    own_solver = SupportVectorClassifier(gamma=0.5, max_libsvm_rows=0)
    yield "svm-own-solver-multiclass", "multiclass", {"learners": [own_solver]}


def main(folder, *chosen, recipes=recipes):
    folder, expected = Path(folder), {}
    folder.mkdir(exist_ok=True)
    rows = pd.read_csv(HERE / "new-rows.csv")
    for name, task, options in recipes():
        if chosen and name not in chosen:
            continue
        with tempfile.TemporaryDirectory() as scratch:
            small = {"repeats": 1, "folds": 2, "jobs": 1, "verbose": False, "out": scratch}
            options["task"] = "regression" if task == "regression" else "classification"
            result = study.compare(training_table(task), "outcome", **small, **options)
            model = study.fit(result, output=folder / f"{name}.skops", verbose=False)
        (folder / f"{name}.card.md").unlink()
        expected[name] = study.predict(model, rows, verbose=False).to_dict("list")
    lines = [f"{json.dumps(name)}: {json.dumps(columns)}" for name, columns in expected.items()]
    (folder / "predictions.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
