"""Small data and in-process runs for the tests."""

from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

import study
from study.core.dataset import make_dataset
from study.core.protocol import Protocol
from study.core.trial import Record, Trial
from study.data.packaged.catalog import load_packaged
from study.learners.registry import LEARNERS
from study.options.keywords import options_from
from study.options.runs import StudyOptions
from study.running.job import run_job
from study.running.one_trial import run_trial
from study.running.pools import Pool
from study.studies.definition import LearnerSpec
from study.studies.request import Request, prepare, study_request
from study.studies.study_file import default_study
from study.studies.study_learners import adjusted

ROOT = Path(__file__).parent.parent
SMALL = {
    "rf": {"grid": {"ntree": [30], "nodesize": [1, 5]}},
    "svm": {"grid": {"cost": [0.5, 8.0], "gamma": [0.125, 0.5]}},
}
ONE_TREE_SHAPE = {
    "xgboost": {"max_depth": [3], "min_child_weight": [1]},
    "catboost": {"depth": [3]},
}


def learner(name, **spec):
    return adjusted(LEARNERS[name], LearnerSpec(**spec or SMALL.get(name, {})))


def trial_on(dataset, **changes):
    fields = {
        "fingerprint": dataset.fingerprint,
        "seed": 0,
        "repeat": 0,
        "test_fraction": 1 / 3,
        "folds": 3,
        "treatment": "none",
        "level": 0.0,
        "treatment_options": {"noise": "flip", "trigger": 0.5},
        "preprocessing": "scaled",
        "clip_sd": 3.0,
        "remedy": "none",
        "learner_digest": "",
        "metric": "error" if dataset.classes else "rmse",
        "engine": "fast",
    }
    fields |= changes
    protocol = {name: fields.pop(name) for name in Protocol.model_fields if name in fields}
    return Trial(protocol=Protocol(**protocol), **fields)


def record_of(dataset, model, **changes):
    dataset = load_packaged(dataset) if isinstance(dataset, str) else dataset
    model = learner(model) if isinstance(model, str) else model
    record = run_trial(trial_on(dataset, **changes), dataset, model)
    assert record.error is None, record.error
    return record


def blobs(counts=(60, 60), columns=4, shift=1.0, seed=0, name="blobs", **keys):
    rng = np.random.default_rng(seed)
    y = np.repeat(np.arange(len(counts)), counts)
    X = pd.DataFrame(rng.normal(size=(len(y), columns)) + shift * y[:, None])
    return make_dataset(name, X, pd.Series(y), **keys)


def planned(datasets, **keys):
    """A prepared study of Dataset objects."""
    given = {dataset.name: dataset for dataset in datasets}
    table = default_study(name="test", datasets=list(given), **keys)
    return prepare(Request(table, given_datasets=given))


def prepared_study(name, **keywords):
    return prepare(study_request(options_from(StudyOptions, {"study": name, **keywords})))


def computed(prepared):
    """The run with every trial done, in this process."""
    run = prepared.run
    work = {trial.key: (cell, trial) for cell, trial in run.plan.items()}
    records = {
        key: run_trial(trial, run.datasets[cell.dataset], prepared.learner_of(cell))
        for key, (cell, trial) in work.items()
    }
    return replace(run, records=records, covers_study=True)


def scripted(run, scores):
    """The run with made-up records: `scores(cell)` gives the CV and the test score."""
    surface = {"axes": {}, "scores": 0}
    sizes = {"n_train": 200, "n_test": 100, "changed": 10}
    records = {}
    for cell, trial in run.plan.items():
        cv, test = scores(cell)
        records[trial.key] = Record(
            trial.key,
            1.0,
            cv_score=cv,
            test_score=test,
            measures=sizes,
            surface=surface,
            truth=[0, 1],
            predictions=[0, 1],
        )
    return replace(run, records=records, covers_study=True)


def checks_of(subject, level=None):
    """The code and facts of each check that a dataset, a table of new rows or a result has."""
    checks = subject.checks
    rows = checks.itertuples() if isinstance(checks, pd.DataFrame) else checks
    return [(row.code, row.facts) for row in rows if level in (None, row.level)]


def has_check(subject, code, **facts):
    """Whether it has a check of this code with these facts, among any others."""
    return any(
        own == code and own_facts | facts == own_facts for own, own_facts in checks_of(subject)
    )


def scores_of(folder):
    """scores.csv without what may differ between equal runs."""
    frame = pd.read_csv(Path(folder) / "scores.csv").drop(columns="seconds")
    return frame.sort_values(["key", "experiment", "preprocessing"]).reset_index(drop=True)


@contextmanager
def in_this_process(jobs, forks):
    """Stands in for the workers, which take seconds to start."""

    def submit(job):
        future = Future()
        future.set_result(run_job(job))
        return future

    yield Pool(submit, lambda: 1)


def compared(*arguments, **keys):
    """A small `study.compare`."""
    with patch("study.running.workflow.local_pool", in_this_process):
        return study.compare(*arguments, **{"repeats": 1, "folds": 2, "verbose": False} | keys)


def awkward(task):
    """Missing cells, categories, a level and a class that are rare, and a constant column."""
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1, 2], [50, 38, 2]) if task == "multiclass" else np.repeat([0, 1], [65, 25])
    X = pd.DataFrame(
        {
            "signal": np.where(rng.random(90) < 0.1, np.nan, 4 * y + rng.normal(size=90)),
            "noise": rng.normal(size=90),
            "kind": ["lone", *rng.choice(np.array(["a", "b", "c", None]), 89)],
            "constant": 1.0,
        }
    )
    target = pd.Series(y + rng.normal(0, 0.1, 90) if task == "regression" else y)
    return make_dataset(task, X, target, regression=task == "regression")


def cut_down(name):
    if members := LEARNERS[name].members:
        few = [cut_down(own.name) for own in members if own.name in ("rf", "logistic", "knn")]
        return replace(LEARNERS[name], members=(*few, members[-1]))
    shipped = LEARNERS[name]
    params = {k: 12 for k, v in shipped.params.items() if k in ("n_estimators", "ntree") and v > 12}
    grid = {"n_estimators": [10, 20]} if "n_estimators" in shipped.grid else {}
    grid |= ONE_TREE_SHAPE.get(name, {})
    grid |= {"epochs": [5, 20]} if "epochs" in shipped.grid else {}
    return learner(name, **SMALL.get(name) or {"params": params, "grid": grid})
