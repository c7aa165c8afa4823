"""`analyse` stops when a metric's name contradicts the direction that it is given."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import study
from study.data.scores.direction import lower_is_better_for
from study.metrics.registry import METRICS

SCORES = np.random.default_rng(0).uniform(0.1, 0.4, (8, 3)).round(3)
WIDE = pd.DataFrame(SCORES, pd.Index(list("abcdefgh"), name="dataset"), ["svm", "knn", "tree"])
LONG = WIDE.reset_index().melt("dataset", var_name="learner", value_name="score")


def test_our_own_metrics_are_known_by_name_and_by_label():
    for metric in METRICS.values():
        assert lower_is_better_for(metric.name) is metric.lower_is_better
        assert lower_is_better_for(metric.label) is metric.lower_is_better


def test_scikit_learns_scorers_are_never_taken_as_lower_is_better():
    from sklearn.metrics import get_scorer_names

    assert not [name for name in get_scorer_names() if lower_is_better_for(name)]


@pytest.mark.parametrize(
    ("names", "is_lower"),
    [
        (["Test error (%)", "LogLoss", "1 - AUC", "false negative rate", "fit_time"], True),
        (["negative log likelihood", "misclassification rate", "valRMSE"], True),
        (["neg_log_loss", "1-error", "negative predictive value", "true negative rate"], False),
        (["score", "error reduction", "Brier skill score", "accuracy loss", "terror"], None),
    ],
)
def test_what_a_name_says(names, is_lower):
    assert [lower_is_better_for(name) for name in names] == [is_lower] * len(names)


def saved(table, file="t.csv", title=""):
    Path(file).write_text(title + table.to_csv(index=table.index.name is not None), "utf-8")
    return file


SOURCES = {
    "option": lambda name: (WIDE, {"metric": name}),
    "heading": lambda name: (LONG.rename(columns={"score": name}), {}),
    "heading under a label": lambda name: (LONG.rename(columns={"score": name}), {"metric": "x"}),
    "column of metrics": lambda name: (LONG.assign(metric=name), {}),
    "learners' headings": lambda name: (WIDE.add_suffix(f"_{name}"), {}),
    "corner": lambda name: (saved(WIDE.rename_axis(name)), {}),
    "title": lambda name: (saved(WIDE, title=f"Table 2: {name} of three learners\n"), {}),
    "file": lambda name: (saved(WIDE, f"test_{name}.csv"), {}),
}


@pytest.mark.parametrize("source", SOURCES)
@pytest.mark.parametrize(
    ("name", "right", "wrong"), [("error", "lower", "higher"), ("AUC", "higher", "lower")]
)
def test_a_contradiction_stops_wherever_the_name_stands(here, source, name, right, wrong):
    table, options = SOURCES[source](name)
    with pytest.raises(study.StudyError, match=f"Pass {right}_is_better=True.*as_written=True"):
        study.analyse(table, **options, **{f"{wrong}_is_better": True})
    assert study.analyse(table, **options, **{f"{right}_is_better": True}).findings


def test_a_user_who_is_right_gets_through(here):
    losses = WIDE.set_axis(["hinge loss", "log loss", "focal loss"], axis=1)
    for table, options in [
        (WIDE, {"metric": "error", "as_written": True}),
        (-WIDE, {"metric": "RMSE"}),
        (saved(WIDE, "errors.csv"), {"metric": "accuracy"}),
        (saved(WIDE, "credit_loss.csv"), {}),
        (losses, {}),
    ]:
        assert study.analyse(table, higher_is_better=True, **options).findings
