"""Fits bagged AutoGluon on one core, for `blend.py`. Run it in an environment of its own:

    pip install "autogluon.tabular[lightgbm,catboost,xgboost,fastai]"
    python benchmarks/autogluon_peer.py FOLDER

It answers each split in FOLDER that has no answer yet.
"""

import sys
import tempfile
import time
from pathlib import Path

import common  # noqa: F401
import numpy as np
import pandas as pd
import torch
from autogluon.tabular import TabularPredictor

SECONDS = 30


def answer(path):
    table = pd.read_parquet(path)
    is_test = table.pop("_is_test")
    train, test = table[~is_test], table[is_test].drop(columns="_target")
    is_regression, start = table["_target"].dtype.kind == "f", time.process_time()
    kind = "binary" if train["_target"].nunique() == 2 else "multiclass"
    with tempfile.TemporaryDirectory() as folder:
        predictor = TabularPredictor(
            "_target",
            "regression" if is_regression else kind,
            "root_mean_squared_error" if is_regression else "log_loss",
            path=folder,
            verbosity=0,
        ).fit(
            train,
            time_limit=SECONDS,
            num_bag_folds=5,
            num_cpus=1,
            ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
        )
        if is_regression:
            answers = predictor.predict(test).to_numpy()
        else:
            classes = range(table["_target"].max() + 1)
            answers = predictor.predict_proba(test).reindex(columns=classes, fill_value=0)
        models = predictor.model_names()
    seconds = time.process_time() - start
    np.savez(path.with_suffix(".npz"), answers=np.array(answers), seconds=seconds, models=models)
    print(path.stem, f"{seconds:.0f} s", len(models), "models", flush=True)


if __name__ == "__main__":
    torch.set_num_threads(1)
    for split in sorted(Path(sys.argv[1]).glob("*.parquet")):
        if not split.with_suffix(".npz").exists():
            answer(split)
