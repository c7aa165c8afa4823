"""Selection of columns: what the ranking finds, and that no scored row has a say in it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import ColumnTransformer
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import compared

from study.core.errors import StudyError
from study.evaluation.column_ranking import ColumnRanker


def best(X, y, count, categorical=(), rows=None, weights=None):
    mask = np.isin(np.arange(X.shape[1]), categorical)
    rows = np.arange(len(y)) if rows is None else rows
    return ColumnRanker(X, y, mask, y.dtype.kind in "ib").best(count, rows, weights).tolist()


def noise(rows=200, columns=300):
    return np.random.default_rng(0).normal(size=(rows, columns))


def test_linear_effects_are_those_of_scikit_learns_forward_selection():
    X = noise(300, 8)
    y = X[:, [1, 4, 6]] @ [3, 2, 1] + np.random.default_rng(1).normal(size=300)
    theirs = SequentialFeatureSelector(LinearRegression(), n_features_to_select=3, cv=2).fit(X, y)
    assert best(X, y, 3) == [1, 4, 6] == theirs.get_support(indices=True).tolist()


@pytest.mark.parametrize(
    "score",
    [
        lambda a, b: a * b,
        lambda a, b: a + 2 * a * b,
        lambda a, b: a**2 + b**2 - 1.4,
        lambda a, b: a - b,
    ],
)
def test_products_and_bends_are_found(score):
    X = noise()
    assert sorted(best(X, score(X[:, 7], X[:, 90]) > 0, 2)) == [7, 90]


def test_near_duplicates_do_not_fill_the_places():
    X = noise()
    y = 2 * X[:, 0] + X[:, 100] + X[:, 200] > 0
    X[:, 1:20] = X[:, [0]] + 0.05 * X[:, 1:20]
    first, *others = best(X, y, 3)
    assert first < 20 and sorted(others) == [100, 200]


def test_levels_and_blank_cells_count_and_noisy_categories_do_not():
    X, rng = noise(), np.random.default_rng(2)
    X[:, :20] = rng.integers(25, size=(200, 20))
    X[:, 3] = rng.integers(6, size=200)
    X[rng.random(200) < 0.3, 50] = np.nan
    y = 2.0 * np.isin(X[:, 3], [0, 2, 5]) + 2 * np.isnan(X[:, 50]) + X[:, 60]
    assert sorted(best(X, y, 3, categorical=range(20))) == [3, 50, 60]


def test_a_column_of_ticks_and_blanks_is_found():
    X, y = noise(), np.arange(200) % 2
    X[:, 9] = np.where(y, 0, np.nan)
    assert best(X, y, 1) == best(X, y, 1, categorical=[9]) == [9]


def test_a_rare_class_of_a_long_table_keeps_all_its_rows():
    X, y = noise(200_000, 8), np.arange(200_000) < 40
    X[:40, :3] += 1
    assert sorted(best(X, y, 3)) == [0, 1, 2]


def test_the_added_value_of_a_column_that_may_not_be_selected_is_refused():
    with pytest.raises(StudyError, match="may leave out the very columns"):
        compared(table(2).iloc[:, -9:], target="y", select=2, added_value="kind")


def test_weights_decide_whose_effects_count():
    X, is_first = noise(), np.arange(200) < 100
    y = np.where(is_first, X[:, 1], X[:, 2])
    assert best(X, y, 1, weights=np.where(is_first, 1, 0.01)) == [1]
    assert best(X, y, 1, weights=np.where(is_first, 0.01, 1)) == [2]


def test_the_targets_of_other_rows_have_no_say():
    X, y = noise(), np.arange(200) % 3
    changed = np.where(np.arange(200) < 150, y, X[:, 5] > 0)
    assert best(X, y, 10, rows=np.arange(150)) == best(X, changed, 10, rows=np.arange(150))


@pytest.mark.parametrize("rows", [3, 12])
def test_every_column_gets_a_place_and_a_constant_one_the_last(rows):
    X = noise(rows, 30)
    X[:, 4], X[:, 5], X[:, 6] = 1, X[:, 0], np.nan
    found = best(X, X[:, 0], 100)
    assert sorted(found) == list(range(30)) and sorted(found[-2:]) == [4, 6]


def table(real, task="classification"):
    X = noise(120, 400).round(3)
    score = X[:, :real].sum(axis=1) + np.random.default_rng(1).normal(0, 0.3, 120)
    frame = pd.DataFrame(X).add_prefix("g").assign(kind=list("abc") * 40)
    return frame.assign(y=score if task == "regression" else score > 0)


def selections(result):
    return [r.details["selection"] for r in result._run.records.values() if r.rows]


@pytest.mark.slow
def test_noise_scores_no_better_than_chance_in_tuning_or_testing():
    result = compared(table(0), target="y", learners="logistic", select=10, folds=5)
    assert result.scores.test_score.mean() < 0.62 and result.scores.cv_score.mean() < 0.62


@pytest.mark.slow
@pytest.mark.parametrize(("task", "learner"), [("classification", "svm"), ("regression", "knn")])
def test_auto_keeps_the_real_columns_and_few_others(task, learner):
    keys = {"select": "auto", "folds": 3, "outer_folds": 2, "task": task}
    for found in selections(compared(table(2, task), target="y", learners=learner, **keys)):
        assert sorted(found["kept"][:2]) == [0, 1] and len(found["kept"]) <= 3
        assert len(found["sizes"]) == len(found["cv"]) == len(found["test"])


@pytest.mark.slow
def test_a_users_pipeline_may_name_columns_that_were_not_kept():
    scaled = ColumnTransformer([("numbers", StandardScaler(), ["g0", "g1", "g2", "g3"])])
    learners = {"own": make_pipeline(scaled, LogisticRegression()), "bare": LogisticRegression()}
    result = compared(table(2).iloc[:, np.r_[:9, -2, -1]], target="y", learners=learners, select=2)
    assert (result.scores.groupby("learner").test_score.mean() > 0.9).all()


@pytest.mark.parametrize("given", [0, "some", 2.5, True])
def test_a_bad_number_of_columns_gets_a_message(given):
    with pytest.raises(StudyError, match="auto, or a number of columns"):
        compared(table(0), target="y", select=given)
