"""Importance on wide tables, and the report on selected columns."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from support import blobs, compared, learner, trial_on

from study.analysis.selection import Selection
from study.evaluation.treatments import make_split
from study.running import wide_importance as wide
from study.running.fitting import tune_and_fit

QUICK = {"repeats": 1, "folds": 2, "task": "regression"}


def planted(columns, rows=100):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(rows, columns)).round(3)).add_prefix("x")
    return table.assign(y=3 * table.x7 - 3 * table.x20 + rng.normal(size=rows))


@pytest.mark.slow
def test_real_columns_of_a_wide_table_come_first_and_the_table_says_what_was_measured(here):
    grids = {"elastic-net": {"alpha": [0.1], "l1_ratio": [1]}, "knn": {"n_neighbors": [5]}}
    result = compared(planted(250), "y", learners=list(grids), grids=grids, **QUICK)
    table = result.tables["generalisation-importance"].set_index("Column")
    assert set(table.index[:2]) == {"x7", "x20"} and len(table) == 30
    assert table.iloc[2:, 0].abs().max() < 0.05 * table.iloc[:2, 0].min()
    measured = table.filter(like="Measured")
    assert (measured.iloc[:, 0] == 100).all() and (measured.iloc[:2, 1] == 100).all()
    assert result.selection.empty and list(result.selection) == ["learner", "column", "share"]


@pytest.mark.parametrize("steps", [(), (PCA(5),)])
def test_wide_importance_is_that_of_plain_shuffling_and_no_scored_label_picks_the_columns(
    steps, monkeypatch
):
    dataset = blobs((30, 30), columns=210, shift=0.2)
    trial = trial_on(dataset, metric="auc")
    split = make_split(dataset, trial)
    fitted = tune_and_fit(trial, dataset, replace(learner("logistic"), steps=steps), split)
    monkeypatch.setattr(wide, "MOST_CELLS", 20_000)
    monkeypatch.setattr(wide, "shuffled_column", lambda column, *_: column[::-1])
    found = wide.wide_importance(fitted, dataset, split, 0)["wide_importance"]
    X, truth = dataset.X[split.test], dataset.y[split.test] == dataset.positive

    def auc(rows):
        scores = fitted.respond(rows, "score")
        return np.mean(scores[truth, None] > scores[~truth])

    places = np.arange(210)
    expected = [auc(X) - auc(np.where(places == c, X[::-1], X)) for c in found["columns"]]
    assert len(expected) == 20 and any(expected)
    np.testing.assert_allclose(found["rises"], expected, atol=1e-6)
    y = dataset.y.copy()
    y[split.test] = 1 - y[split.test]
    again = wide.wide_importance(fitted, replace(dataset, y=y), split, 0)["wide_importance"]
    assert again["columns"] == found["columns"]


def test_stability_at_a_fixed_size_is_kunchevas_mean_overlap_beyond_chance():
    rng = np.random.default_rng(0)
    sets = [rng.choice(9, 4, replace=False).tolist() for _ in range(7)]
    overlap = np.mean([len({*a} & {*b}) for a, b in combinations(sets, 2)])
    expected = (overlap - 4 * 4 / 30) / (4 - 4 * 4 / 30)
    assert Selection([{"kept": kept} for kept in sets], 30).stability == pytest.approx(expected)
    assert Selection([{"kept": [0, 1]}] * 3, 2).stability is None
    assert Selection([{"kept": [0]}], 2).stability is None


@pytest.mark.slow
def test_the_report_gives_each_columns_share_and_the_score_by_size(here):
    grids = {"knn": {"n_neighbors": [5]}}
    result = compared(planted(25), "y", learners=["knn"], grids=grids, select="auto", **QUICK)
    shares = result.selection.set_index("column").share
    assert shares[["x7", "x20"]].tolist() == [1, 1]
    table = result.tables["generalisation-selection"].set_index("Column").iloc[:, 0]
    assert table.to_dict() == pytest.approx((100 * shares).to_dict())
    assert "x7 and x20 in at least 80% of the splits" in " ".join(result.findings)
    held_out = result.figures["generalisation-columns"].axes[0].lines[0]
    assert held_out.get_xdata().tolist() == [1, 2, 3, 5, 8, 15, 25]
    assert held_out.get_ydata().argmin() == 1
