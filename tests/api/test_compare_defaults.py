"""Missing cells, units and rare classes under the defaults of `compare`."""

import numpy as np
import pandas as pd
import pytest
from support import compared, has_check

RNG = np.random.default_rng(0)


@pytest.mark.parametrize(
    "blank_among", [RNG.choice(list("AB"), 200), RNG.integers(5, size=200) * 1.0]
)
def test_a_blank_keeps_its_signal(blank_among):
    y = RNG.random(200) < 0.5
    table = pd.DataFrame(
        {"noise": RNG.normal(size=200), "x": pd.Series(blank_among).mask(y), "y": y}
    )
    scores = compared(table, keep=["x"], learners=["rf", "svm", "logistic"], metric="error").scores
    assert scores.test_score.max() == 0


@pytest.mark.slow
@pytest.mark.parametrize(("feature", "target"), [(1, 1e-9), (1e-9, 1), (1e15, 1e15)])
def test_scores_do_not_depend_on_units(feature, target):
    X = np.random.default_rng(1).normal(size=(120, 3))
    keys = {"task": "regression", "learners": ["rf", "svm", "tree", "gbdt"]}
    keys["grids"] = {"gbdt": {"n_estimators": [30]}, "rf": {"ntree": 50}, "svm": {"cost": [1, 4]}}

    def scores(feature, target):
        table = pd.DataFrame(X[:, :2] * feature).assign(y=(X[:, 0] + 0.3 * X[:, 2] + 10) * target)
        return (
            compared(table, **keys).scores.groupby("learner")[["cv_score", "test_score"]].mean()
            / target
        )

    # Rounding can break a tie between two splits otherwise.
    pd.testing.assert_frame_equal(scores(feature, target), scores(1, 1), rtol=0.03)


@pytest.mark.parametrize(
    ("counts", "chosen", "metric"),
    [
        ((180, 20), None, "auc"),
        ((112, 88), None, "auc"),
        ((100, 100), None, "auc"),
        ((100, 60, 40), None, "error"),
        ((180, 10, 10), None, "balanced-accuracy"),
        ((150, 48, 2), None, "log-loss"),
        ((180, 20), "error", "error"),
    ],
)
def test_the_default_metric_sees_a_rare_class(counts, chosen, metric):
    y = np.repeat(list("abc")[: len(counts)], counts)
    result = compared(
        pd.DataFrame({"x": RNG.normal(size=200), "y": y}), learners="naive-bayes", metric=chosen
    )
    assert set(result.scores.metric) == {metric}
    assert has_check(result, "default-metric", metric=metric, uneven_dataset="data") == (
        metric != "error" and max(counts) > 110
    )
